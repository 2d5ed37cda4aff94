"""Free what no study's latest artefacts need. Only the store is touched."""

from pathlib import Path

from lsc_platform.errors import UserError
from lsc_platform.pipeline.graph import Graph
from lsc_platform.pipeline.store import Store
from lsc_platform.runtime.artefacts import Artefact, Node
from lsc_platform.runtime.files import files_under, remove
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import study_files


def _latest_artefacts(store: Store, study: str) -> list[Artefact]:
    try:
        return list(Graph.load(study, store.folder).latest())
    except UserError:  # its file cannot say what it needs now, so all that it last had stays
        pointers = (store.studies / study).glob("*/*/latest.json")
        nodes = (
            Node(path.parts[-3], *(path.parts[-2].split(".") if path.parts[-2] != "all" else ())) for path in pointers
        )
        return list(filter(None, (store.latest(study, node) for node in nodes)))


def superseded(store: Store) -> list[Path]:
    kept = [item for study in study_files(store.folder) for item in _latest_artefacts(store, study)]
    needed = {item.path for item in kept} | {item.path.with_name("latest.json") for item in kept}
    needed |= {store.folder.store / name for item in kept for name in item.record.cached}
    candidates = [*store.studies.glob("*/*/*/*"), *(store.folder.store / "cache").glob("*/*/*")]
    return [path for path in candidates if path not in needed]


def clean(folder: DataFolder, dry_run: bool = False) -> int:
    """The number of bytes freed."""
    store = Store(folder)
    with store.exclusive():
        paths = superseded(store)
        size = sum(file.stat().st_size for path in paths for file in (files_under(path) or [path]) if file.is_file())
        for path in () if dry_run else paths:
            remove(path)
    return size
