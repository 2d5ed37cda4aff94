"""Build one partition of one asset and store it."""

import time
from collections.abc import Callable
from pathlib import Path

from lsc_platform.pipeline.graph import Graph
from lsc_platform.pipeline.settings import narrow
from lsc_platform.pipeline.stage import Job, Output
from lsc_platform.pipeline.store import CHART, RECORD
from lsc_platform.runtime.artefacts import Artefact, Artefacts, Node, Record
from lsc_platform.runtime.files import atomic, digest, file_digest, files_under
from lsc_platform.runtime.turns import holding
from lsc_platform.runtime.workers import Progress, Workers


def build(
    graph: Graph, node: Node, inputs: Artefacts, workers: Workers, report: Callable[[Progress], None]
) -> tuple[Artefact, bool]:
    """The node's current artefact, and whether it had to be computed."""
    name, store, stage = graph.study.name, graph.store, graph.stages[node.asset]
    with holding(store.lock(name, *filter(None, node))):  # a second run waits here, then finds the work done
        if store.find(name, node, graph.fingerprint(node, inputs)) is None:
            graph.look_again(node)  # the user may have edited a file since the run began
        fingerprint = graph.fingerprint(node, inputs)
        artefact = store.find(name, node, fingerprint)
        computed = artefact is None
        if artefact is None:
            path = store.partition(name, node) / fingerprint
            with atomic(path) as out:
                out.mkdir()
                study, _ = narrow(graph.study, stage.reads, node.language)
                language, period, watched = node.language or "", node.period or "", graph.watched(node)
                job = Job(study, graph.folder, language, period, inputs, watched, out, workers, report)
                started = time.monotonic()
                output = stage.build(job)
                output.metadata["seconds"] = round(time.monotonic() - started, 1)
                assert tuple(check.name for check in output.checks) == stage.checks, node
                record = _save(output, job, fingerprint)
            artefact = Artefact(node, path, record)
        if store.latest_fingerprint(name, node) != fingerprint:
            store.make_latest(name, artefact)
    return artefact, computed


def _save(output: Output, job: Job, fingerprint: str) -> Record:
    def relative(path: Path, base: Path = job.out) -> str:
        return path.relative_to(base).as_posix()

    for name, table in (output.results | output.tables).items():
        table.rechunk().write_parquet(job.out / f"{name}.parquet")
    contents = {relative(path): file_digest(path) for path in files_under(job.out)}
    if output.chart is not None:
        from lsc_platform.report.rendering import to_png

        (job.out / CHART).write_bytes(to_png(output.chart, scale=1))
    record = Record(
        fingerprint=fingerprint,
        version=digest(contents, [check.model_dump() for check in output.checks if not check.passed]),
        sizes={relative(path): path.stat().st_size for path in files_under(job.out)},
        results=list(output.results),
        metadata=output.metadata,
        checks=output.checks,
        cached=sorted(relative(path, job.folder.store) for path in job.cached),
    )
    (job.out / RECORD).write_text(record.model_dump_json(), encoding="utf-8")
    return record
