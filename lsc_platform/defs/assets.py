"""A Dagster asset for each stage of a study."""

import warnings
from collections.abc import Iterator

import dagster as dg

from lsc_platform.defs.keys import asset_key, identifier, node_of, partitions
from lsc_platform.defs.metadata import describe, plain_markdown
from lsc_platform.defs.recording import FINGERPRINT_TAG, check_results, plain_failures, run_and_record
from lsc_platform.defs.resources import ComputeResource, GpuResource
from lsc_platform.pipeline.graph import Graph


def stage_asset(defined: Graph, name: str) -> dg.AssetsDefinition:
    """Materialising it reuses what is current, and first brings its inputs up to date."""
    stage, key, partitioned = defined.stages[name], asset_key(defined, name), partitions(defined, name)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*partitions_def.*", dg.PreviewWarning)
        checks = [dg.AssetCheckSpec(check, asset=key, partitions_def=partitioned) for check in stage.checks]

    @dg.asset(
        key=key,
        group_name=identifier(defined.study.name) + ("_on_request" if stage.on_request else ""),
        description=stage.description,
        deps=[asset_key(defined, each) for each in defined.needs(name)],
        partitions_def=partitioned,
        check_specs=checks,
        pool="gpu" if stage.uses_encoder else None,
    )
    def materialise(
        context: dg.AssetExecutionContext, compute: ComputeResource, gpu: GpuResource
    ) -> Iterator[dg.MaterializeResult[None]]:
        node = node_of(name, context.partition_key if partitioned else None)
        with plain_failures(), compute.open(gpu) as workers:
            graph = Graph.load(defined.study.name, defined.folder)
            graph.require(node)
            artefact = run_and_record(context.op_execution_context, graph, [node], workers, own=node)[node]
        yield dg.MaterializeResult(
            metadata=describe(artefact),
            data_version=dg.DataVersion(artefact.record.version),
            tags={FINGERPRINT_TAG: artefact.record.fingerprint},
            check_results=check_results(artefact),
        )

    return materialise


def broken_study_asset(name: str, problem: str) -> dg.AssetsDefinition:
    """Stands in for a study that cannot be loaded, so that the UI shows why and the other studies stay."""
    group = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in name)

    @dg.asset(
        key=[f"{group}_broken", "study_file"],
        group_name=f"{group}_broken",
        description=plain_markdown(problem, limit=None),
    )
    def study_file() -> None:
        raise dg.Failure(f"{problem}\nThen reload the definitions.", allow_retries=False)

    return study_file
