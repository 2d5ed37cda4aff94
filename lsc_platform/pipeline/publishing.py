"""Keep `results/<study>/` equal to the latest artefacts. Only files that we put there are ever removed."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from lsc_platform.pipeline.graph import Graph
from lsc_platform.pipeline.stage import RESULT_FILES
from lsc_platform.runtime.artefacts import Artefact
from lsc_platform.runtime.files import atomic, digest, file_digest, files_under, read_json, write_json
from lsc_platform.runtime.spreadsheets import write_csv

SHEETS = "sheets/"


def publish(graph: Graph, asset: str) -> None:
    """Write one asset's results if they differ, and withdraw those of assets that the study has lost."""
    name = graph.study.name
    folder, ledger_path = graph.folder.results(name), graph.store.studies / name / "published.json"
    with graph.store.lock(name, "results"):
        before: dict[str, Any] = read_json(ledger_path) or {}
        ledger = {each: entry for each, entry in before.items() if each in graph.stages}
        stamps = {file: stamp for entry in before.values() for file, stamp in entry["files"].items()}
        artefacts = list(filter(None, (graph.store.latest(name, node) for node in graph.nodes(asset))))
        version = digest([(item.node, item.record.version) for item in artefacts])
        entry = ledger.get(asset, {"version": None, "files": {}})
        if entry["version"] != version or any(_stamp(folder / file) != stamps[file] for file in entry["files"]):
            written = _write(artefacts, folder, stamps)
            ledger[asset] = {"version": version, "files": {file: _stamp(folder / file) for file in written}}
        for file in stamps.keys() - {file for entry in ledger.values() for file in entry["files"]}:
            _set_aside_if_filled(folder, file, stamps)
            _remove_with_empty_parents(folder, file)
        if ledger != before:
            write_json(ledger_path, ledger)


def _stamp(path: Path) -> list[int] | None:
    return [(status := path.stat()).st_size, status.st_mtime_ns] if path.is_file() else None


def _write(artefacts: list[Artefact], folder: Path, stamps: dict[str, Any]) -> Iterator[str]:
    for name in dict.fromkeys(name for item in artefacts for name in item.record.results):
        table = pl.concat(item.table(name) for item in artefacts if name in item.record.results)
        with atomic(folder / f"{name}.parquet") as partial:
            table.write_parquet(partial)
        with atomic(folder / f"{name}.csv") as partial:
            write_csv(table, partial)
        yield from (f"{name}.parquet", f"{name}.csv")
    for item in artefacts:
        for path in files_under(item.path / RESULT_FILES):
            file = path.relative_to(item.path / RESULT_FILES).as_posix()
            _set_aside_if_filled(folder, file, stamps, unless_equal_to=path)
            with atomic(folder / file) as partial:
                shutil.copyfile(path, partial)
            yield file


def _set_aside_if_filled(folder: Path, file: str, stamps: dict[str, Any], unless_equal_to: Path | None = None) -> None:
    """People fill in a sheet where they find it, instead of saving a copy. Their work must survive."""
    path = folder / file
    if file.startswith(SHEETS) and _stamp(path) not in (None, stamps.get(file)):
        content = file_digest(path)
        if unless_equal_to is None or content != file_digest(unless_equal_to):
            path.replace(path.with_stem(f"{path.stem}.edited-{content[:6]}"))


def _remove_with_empty_parents(folder: Path, file: str) -> None:
    (folder / file).unlink(missing_ok=True)
    for parent in Path(file).parents[:-1]:
        if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
            (folder / parent).rmdir()
