"""Choose the partitions that can start now, and group them into runs."""

from collections.abc import Collection

from lsc_platform.defs.keys import asset_job_name
from lsc_platform.defs.lineage import Lineage
from lsc_platform.store.artefacts import Node


def next_runs(
    lineage: Lineage, waiting: list[Node], running: Collection[Node], done: Collection[Node]
) -> list[list[Node]]:
    """Raw tables never wait for the controls: those start when nothing raw is left."""
    controlled: set[Node] = set()
    for node in lineage.all_nodes:
        is_open = node not in done
        if is_open and (lineage.assets[node.asset].can_wait or controlled.intersection(lineage.upstream(node))):
            controlled.add(node)
    raw = _runs(lineage, [node for node in waiting if node not in controlled], done)
    return raw if raw or set(running) - controlled else _runs(lineage, waiting, done)


def _runs(lineage: Lineage, waiting: list[Node], done: Collection[Node]) -> list[list[Node]]:
    """A run has one job and one partition, and its steps take turns.

    So training, indexing and steps that queue for a pool get runs of their own, in which they hold up nothing else.
    """
    runs: dict[object, list[Node]] = {}
    for node in waiting:
        recipe = lineage.assets[node.asset]
        lane = lineage.pool(node.asset) or (recipe.group if recipe.group in ("sgns", "concordance") else None)
        run = runs.setdefault((asset_job_name(lineage.study, recipe), node.partition, lane), [])
        if all(each in done or each in run for each in lineage.upstream(node)):
            run.append(node)
    return [run for run in runs.values() if run]
