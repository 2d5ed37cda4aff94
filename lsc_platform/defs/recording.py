"""Run the engine inside a Dagster step, and record what it does."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import dagster as dg

from lsc_platform.defs.keys import asset_key, partition_key
from lsc_platform.defs.metadata import describe, plain_markdown
from lsc_platform.errors import UserError
from lsc_platform.pipeline.engine import Event, Failed, Ready, Working, refresh
from lsc_platform.pipeline.graph import Graph
from lsc_platform.runtime.artefacts import Artefact, Node
from lsc_platform.runtime.workers import Workers

FINGERPRINT_TAG = "lsc/fingerprint"
_SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def plain_failures() -> Iterator[None]:
    """Show a user's mistake as its message, at the top of the step's error."""
    try:
        yield
    except UserError as error:
        raise dg.Failure(str(error), allow_retries=False) from error


def is_recorded(instance: dg.DagsterInstance, graph: Graph, artefact: Artefact) -> bool:
    key = partition_key(artefact.node)
    wanted = dg.AssetRecordsFilter(asset_key(graph, artefact.node.asset), asset_partitions=[key] if key else None)
    events = [record.asset_materialization for record in instance.fetch_materializations(wanted, limit=1).records]
    return any(event and (event.tags or {}).get(FINGERPRINT_TAG) == artefact.record.fingerprint for event in events)


def check_results(artefact: Artefact) -> list[dg.AssetCheckResult]:
    """Failed checks warn: a broken invariant raises before anything is stored."""
    return [
        dg.AssetCheckResult(
            check_name=check.name,
            passed=check.passed,
            severity=dg.AssetCheckSeverity.WARN,
            description=plain_markdown(check.finding, limit=None),
            metadata={"finding": check.finding},
        )
        for check in artefact.record.checks
    ]


def _record(context: dg.OpExecutionContext, graph: Graph, artefact: Artefact) -> None:
    key, partition = asset_key(graph, artefact.node.asset), partition_key(artefact.node)
    tags = {FINGERPRINT_TAG: artefact.record.fingerprint, "dagster/data_version": artefact.record.version}
    context.log_event(dg.AssetMaterialization(key, metadata=describe(artefact), partition=partition, tags=tags))
    for result in check_results(artefact):
        context.log_event(
            dg.AssetCheckEvaluation(  # type: ignore[arg-type]  # log_event takes it, though its annotation omits it
                key,
                result.check_name or "",
                result.passed,
                result.metadata,
                severity=result.severity,
                description=result.description,
                partition=partition,
            )
        )


def run_and_record(
    context: dg.OpExecutionContext,
    graph: Graph,
    targets: Iterable[Node],
    workers: Workers,
    listener: Callable[[Event], None] | None = None,
    own: Node | None = None,
) -> dict[Node, Artefact]:
    """Bring the targets up to date, and record each artefact that Dagster lacks, but for the step's `own`."""
    ready: dict[Node, Artefact] = {}
    logged: dict[tuple[Node, str], float] = {}
    for event in refresh(graph, targets, workers):
        if listener:
            listener(event)
        match event:
            case Working(node, progress):
                if time.monotonic() - logged.get((node, progress.task), -1e9) > _SECONDS_BETWEEN_LOG_LINES:
                    logged[node, progress.task] = time.monotonic()
                    context.log.info(f"{node}: {progress}")
            case Failed(node, error):
                context.log.error(f"{node}: {error}")
            case Ready(artefact, computed):
                ready[artefact.node] = artefact
                if artefact.node != own and (computed or not is_recorded(context.instance, graph, artefact)):
                    _record(context, graph, artefact)
    return ready
