"""Keep `results/<study>/` equal to the study's edition, and say there what is outdated."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from lsc_platform.files.digests import digest
from lsc_platform.files.spreadsheets import write_csv
from lsc_platform.files.writing import atomic
from lsc_platform.store.artefacts import RESULT_FILES, Artefacts, Node
from lsc_platform.store.editions import next_edition, read_edition, write_edition
from lsc_platform.store.results_folder import WITHDRAWN, ResultFile, ResultsFolder
from lsc_platform.store.store import Store

NOTE = "OUTDATED.txt"


def publish(store: Store, study: str, nodes: Sequence[Node], find_current: Callable[[], Artefacts]) -> None:
    """Withdraw first and write afterwards, so that old and new files never lie side by side."""
    with store.lock(study, "results"):
        current, before = find_current(), read_edition(store, study, nodes)
        edition = next_edition(before, current)
        folder = ResultsFolder(store.folder.results(study), store.studies / study / "published.json")
        shown = {item.node for item in edition}
        assets = dict.fromkeys(node.asset for node in nodes)
        incomplete = {node.asset for node in nodes if node not in shown}
        versions = {asset: _version(edition, asset) for asset in assets}
        changed = [asset for asset in assets if not folder.shows(asset, versions[asset])]
        if changed:
            _write_note(folder.path, [f"This folder is being rewritten. If no run is going on, run: lsc run {study}"])
        for asset in changed:
            if not folder.has_version(asset, versions[asset]) and not _only_grows(asset, before, edition, folder):
                folder.withdraw(asset)
        for asset in folder.assets() - assets.keys():
            folder.remove(asset)
            folder.remove_withdrawn(asset)
        write_edition(store, study, edition)
        for asset in changed:
            folder.write(asset, versions[asset], _files(edition, asset))
        for asset in assets.keys() - incomplete:
            folder.remove_withdrawn(asset)
        _write_note(folder.path, _note(study, nodes, edition, current, folder))


def _version(edition: Artefacts, asset: str) -> str | None:
    artefacts = edition.all(asset)
    if not any(item.has_results for item in artefacts):
        return None
    ceded = {name for item in artefacts for name in item.record.results} - set(_tables(edition, asset))
    return digest([(item.node, item.record.version) for item in artefacts], *sorted(ceded))


def _tables(edition: Artefacts, asset: str) -> list[str]:
    return [name for name, maker in edition.results().items() if maker == asset]


def _only_grows(asset: str, before: Artefacts, edition: Artefacts, folder: ResultsFolder) -> bool:
    """Whether the asset has gained partitions, and those in the folder are all still right."""
    old, new = ({(item.node, item.record.version) for item in each.all(asset)} for each in (before, edition))
    keeps_its_tables = set(_tables(before, asset)) <= set(_tables(edition, asset))
    return old <= new and keeps_its_tables and folder.has_version(asset, _version(before, asset))


def _files(edition: Artefacts, asset: str) -> Iterator[ResultFile]:
    artefacts, version = edition.all(asset), _version(edition, asset)
    for name in _tables(edition, asset):
        table = pl.concat((item.table(name) for item in artefacts if name in item.record.results), how="diagonal")
        yield ResultFile(f"{name}.parquet", version, table.write_parquet)
        yield ResultFile(f"{name}.csv", version, partial(write_csv, table))
    for item in artefacts:
        for name in item.result_files:
            yield ResultFile(name, item.record.version, partial(shutil.copyfile, item.path / RESULT_FILES / name))


def outdated_assets(edition: Artefacts, current: Artefacts) -> list[str]:
    """The assets whose results in the edition are not what a run would give now."""
    versions = {item.node: item.record.version for item in current}
    stale = (item for item in edition if item.has_results and versions.get(item.node) != item.record.version)
    return list(dict.fromkeys(item.node.asset for item in stale))


def _note(
    study: str, nodes: Sequence[Node], edition: Artefacts, current: Artefacts, folder: ResultsFolder
) -> list[str]:
    shown, with_results = {item.node for item in edition}, {item.node.asset for item in edition if item.has_results}
    sections = {
        "Outdated, as the study's files, settings or code have changed since:": [
            name for asset in outdated_assets(edition, current) for name in folder.files(asset)
        ],
        f"Withdrawn to {WITHDRAWN}/, as they do not belong with the newer files here:": folder.withdrawn_files(),
        "Missing from the files here:": [
            str(node) for node in nodes if node.asset in with_results and node not in shown
        ],
    }
    parts = ["\n  ".join([title, *names]) for title, names in sections.items() if names]
    advice = f"These results are not up to date. Run: lsc run {study}\nTo see why: lsc status {study}"
    return [advice, *parts] if parts else []


def _write_note(folder: Path, paragraphs: list[str]) -> None:
    path, text = folder / NOTE, "\n\n".join(paragraphs) + "\n"
    if not paragraphs:
        path.unlink(missing_ok=True)
    elif not path.is_file() or path.read_bytes() != text.encode():
        with atomic(path) as partial_note:
            partial_note.write_bytes(text.encode())
