"""Dagster's names for a study's assets and partitions."""

import dagster as dg

from lsc_platform.pipeline.graph import Graph
from lsc_platform.runtime.artefacts import Node


def identifier(study: str) -> str:
    return study.replace("-", "_")


def asset_key(graph: Graph, asset: str) -> dg.AssetKey:
    return dg.AssetKey([identifier(graph.study.name), asset])


def partitions(graph: Graph, asset: str) -> dg.PartitionsDefinition[str] | None:
    by, languages = graph.stages[asset].by, dg.StaticPartitionsDefinition(list(graph.study.languages))
    if by == "period":
        return dg.MultiPartitionsDefinition(
            {"language": languages, "period": dg.StaticPartitionsDefinition(graph.study.periods)}
        )
    return languages if by == "language" else None


def partition_key(node: Node) -> str | None:
    if node.language and node.period:
        return dg.MultiPartitionKey({"language": node.language, "period": node.period})
    return node.language


def node_of(asset: str, key: str | None) -> Node:
    return Node(asset, *(key.split("|") if key else ()))
