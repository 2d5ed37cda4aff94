"""The body of every asset's step: reuse the artefact with this fingerprint, or build and store it."""

import time
from collections.abc import Callable

from lsc_platform.compute.events import Progress
from lsc_platform.compute.workers import Workers
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.recipes import Sighting, SourceRecipe, Step
from lsc_platform.errors import UserError
from lsc_platform.files.writing import PARTIAL_PREFIX, atomic, remove
from lsc_platform.store.artefacts import CHART, Artefact, Artefacts, Node
from lsc_platform.store.code import require_same_code
from lsc_platform.store.sealing import seal
from lsc_platform.study.narrowing import narrow


def reuse_or_build(
    planner: Planner, node: Node, inputs: Artefacts, workers: Workers, report: Callable[[Progress], None]
) -> tuple[Artefact, bool]:
    """The partition's artefact, and whether it had to be built."""
    if blocks := inputs.blocks():  # Dagster's own blocking holds only within the run that made the check
        raise UserError("\n".join(blocks))
    store, name, recipe = planner.store, planner.study.name, planner.lineage.assets[node.asset]
    fingerprint, partition = planner.fingerprint(node, inputs), store.partition(name, node)
    with store.lock(name, node.asset, *node.partition):  # a second run waits here, then finds the work done
        if stored := store.find(name, node, fingerprint):
            return stored, False
        for left_by_a_kill in partition.glob(f"{PARTIAL_PREFIX}*/"):
            remove(left_by_a_kill)
        with atomic(partition / fingerprint) as out:
            out.mkdir()
            step = Step(
                planner.folder,
                workers,
                report,
                study=narrow(planner.study, recipe.settings, node.language)[0],
                language=node.language or "",
                period=node.period or "",
                inputs=inputs,
                sightings=_sightings(planner, node),
                out=out,
            )
            started = time.monotonic()
            try:
                output = recipe.build(step)
            finally:  # an error may be no more than the sign of an edit
                require_same_code()
                planner.require_unchanged_sources(node)
            declared = recipe.checks_in(planner.study)
            assert [check.name for check in output.checks] == [check.name for check in declared], node
            output.metadata["seconds"] = round(time.monotonic() - started, 1)
            if output.chart is not None:
                from lsc_platform.report.rendering import to_png

                (out / CHART).write_bytes(to_png(output.chart, scale=1))
            cached = sorted(pack.relative_to(planner.folder.store).as_posix() for pack in step.used_packs)
            record = seal(out, output, fingerprint, cached)
    return Artefact(node, partition / fingerprint, record), True


def _sightings(planner: Planner, node: Node) -> dict[SourceRecipe, Sighting]:
    recipes = planner.lineage.sources
    own = (source for source in planner.lineage.sources_of(node) if not recipes[source.asset].covers_study)
    return {recipes[source.asset]: planner.sighting(source) for source in own}
