"""`lsc status`."""

from collections import Counter

from lsc_platform.cli.printing import print_table, say
from lsc_platform.cli.summary import print_failed_checks
from lsc_platform.errors import UserError
from lsc_platform.pipeline.graph import Graph
from lsc_platform.runtime.artefacts import Artefacts
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import study_files

_STATES = ("current", "stale", "missing")


def print_studies(folder: DataFolder) -> None:
    rows: list[tuple[object, ...]] = []
    notes = []
    for name in study_files(folder):
        try:
            graph = Graph.load(name, folder)
        except UserError as error:
            rows.append((name, *[None] * len(_STATES)))
            notes.append(f"{name} is broken: {error}")
            continue
        statuses = graph.statuses(graph.targets()).values()
        counts = Counter[str](status.state for status in statuses)
        rows.append((name, *(counts[state] for state in _STATES)))
        notes += [f"{name} cannot run yet: {status.obstacle}" for status in statuses if status.obstacle][:1]
    print_table(f"Partitions of each study in {folder.root}", ["study", *_STATES], rows)
    for note in [*notes, "For one study's assets: lsc status STUDY"]:
        say(f"\n{note}")


def print_assets(name: str, folder: DataFolder) -> None:
    graph = Graph.load(name, folder)
    statuses, rows = graph.statuses(graph.all_nodes()), []
    for asset, stage in graph.stages.items():
        by_state = {state: [node for node in graph.nodes(asset) if statuses[node].state == state] for state in _STATES}
        found = {state: nodes for state, nodes in by_state.items() if nodes}
        parts = [
            state if len(found) == 1 else f"{state}: {', '.join(' '.join(filter(None, node[1:])) for node in nodes)}"
            for state, nodes in found.items()
        ]
        rows.append((asset, "\n".join(parts) + (f" (runs with --until {asset})" if stage.on_request else "")))
    print_table(name, ["asset", "state"], rows)
    print_failed_checks(Artefacts(tuple(status.artefact for status in statuses.values() if status.artefact)))
    for obstacle in dict.fromkeys(status.obstacle for status in statuses.values() if status.obstacle):
        say(f"\n{obstacle}")
