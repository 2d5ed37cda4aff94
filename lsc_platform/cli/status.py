"""`lsc status`."""

from collections import Counter, defaultdict

from lsc_platform.cli.printing import print_table, say
from lsc_platform.cli.summary import print_failed_checks
from lsc_platform.defs.notices import notices
from lsc_platform.defs.planner import Planner, Status
from lsc_platform.errors import UserError
from lsc_platform.store.artefacts import Node
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import study_files

_COLUMNS = ("current", "stale", "missing", "failed")


def _shown_state(status: Status) -> str:
    return "failed" if status.failure else status.state


def print_studies(folder: DataFolder) -> None:
    rows: list[tuple[object, ...]] = []
    notes = []
    for name in study_files(folder):
        try:
            planner = Planner.load(name, folder)
        except UserError as error:
            rows.append((name, *[None] * len(_COLUMNS)))
            notes.append(f"{name} is broken: {error}")
            continue
        statuses, targets = planner.statuses(), planner.lineage.targets()
        counts = Counter(_shown_state(statuses[node]).removesuffix(" upstream") for node in targets)
        rows.append((name, *(counts[state] for state in _COLUMNS)))
        notes += [f"{name} cannot run yet: {obstacle}" for obstacle in planner.obstacles(targets)[:1]]
    print_table(f"Partitions of each study in {folder.root}", ["study", *_COLUMNS], rows)
    for note in [*notes, "For one study's assets: lsc status STUDY"]:
        say(f"\n{note}")


def print_assets(name: str, folder: DataFolder) -> None:
    planner = Planner.load(name, folder)
    lineage, statuses, rows = planner.lineage, planner.statuses(), []
    for asset, recipe in lineage.assets.items():
        request = f" (runs with --until {asset})" if recipe.group == "on_request" else ""
        rows.append((asset, _states({node: statuses[node] for node in lineage.nodes(asset)}) + request))
    print_table(name, ["asset", "state"], rows)
    if any(status.state == "stale upstream" for status in statuses.values()):
        say("\nStale upstream: it is built again if its inputs come out differently.", "dim")
    print_table(
        "Failures", ["asset", "cause"], [(str(node), each.failure) for node, each in statuses.items() if each.failure]
    )
    print_failed_checks(planner.checked())
    for note in [*planner.obstacles(lineage.all_nodes), *notices(planner)]:
        say(f"\n{note}")


def _states(statuses: dict[Node, Status]) -> str:
    partitions = defaultdict(list)
    for node, status in statuses.items():
        partitions[_shown_state(status)].append(" ".join(node.partition))
    if len(partitions) == 1:
        return next(iter(partitions))
    return "\n".join(f"{state}: {', '.join(own)}" for state, own in partitions.items())
