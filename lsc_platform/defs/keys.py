"""Dagster's names for a study's assets, partitions and jobs."""

import dagster as dg

from lsc_platform.defs.recipes import AssetRecipe, Partitioning
from lsc_platform.store.artefacts import Node
from lsc_platform.study.schema import Study

CODE_LOCATION = "lsc_platform"
FINGERPRINT_TAG = "lsc/fingerprint"
_JOB_SUFFIXES = {"period": "by_period", "language": "by_language", "study": "whole"}


def identifier(study: str) -> str:
    return study.replace("-", "_")


def asset_key(study: Study, name: str) -> dg.AssetKey:
    return dg.AssetKey([identifier(study.name), name])


def asset_job_name(study: Study, asset: AssetRecipe) -> str:
    return f"{identifier(study.name)}_{'on_request' if asset.group == 'on_request' else _JOB_SUFFIXES[asset.by]}"


def partitions(study: Study, by: Partitioning) -> dg.PartitionsDefinition[str] | None:
    languages = dg.StaticPartitionsDefinition(list(study.languages))
    if by == "period":
        return dg.MultiPartitionsDefinition(
            {"language": languages, "period": dg.StaticPartitionsDefinition(study.periods)}
        )
    return languages if by == "language" else None


def partition_key(node: Node) -> str | None:
    if node.language and node.period:
        return dg.MultiPartitionKey({"language": node.language, "period": node.period})
    return node.language


def node_of(asset: str, key: str | None) -> Node:
    return Node(asset, *(key.split("|") if key else ()))
