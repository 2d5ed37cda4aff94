"""Free what no study needs. Only the store is touched."""

from collections.abc import Callable
from pathlib import Path

from lsc_platform.files.writing import files_under, remove
from lsc_platform.store.artefacts import Artefact, Node
from lsc_platform.store.cache import KINDS
from lsc_platform.store.editions import read_edition
from lsc_platform.store.runs import ATTEMPT, exclusive
from lsc_platform.store.sealing import whole_record
from lsc_platform.store.store import LATEST, Store

IsWanted = Callable[[str, Node], bool]


def _kept_artefacts(store: Store, is_wanted: IsWanted) -> list[Artefact]:
    kept: list[Artefact] = []
    for study in (path.name for path in store.studies.glob("*")):
        nodes = [node for node in store.built_nodes(study) if is_wanted(study, node)]
        kept += filter(None, (store.latest(study, node) for node in nodes))
        kept += read_edition(store, study, nodes)
    return kept


def _unneeded(store: Store, is_wanted: IsWanted) -> list[Path]:
    """All but the wanted partitions' latest and published artefacts, and the caches behind them."""
    kept = _kept_artefacts(store, is_wanted)
    needed = {item.path for item in kept} | {item.path.with_name(LATEST) for item in kept}
    needed |= {store.folder.store / name for item in kept for name in item.record.cached}
    candidates = [*store.studies.glob("*/*/*/*"), *(store.folder.store / "cache").glob("*/*/*")]
    return [path for path in candidates if path not in needed and path.name != ATTEMPT]


def _superseded(store: Store) -> list[Path]:
    """A renamed study or a moved boundary wants its annotation back, and an unfinished step all that it has cached."""
    records = filter(None, map(whole_record, store.studies.glob("*/*/*/[!.]*/")))
    once_used = {store.folder.store / name for record in records for name in record.cached}
    spared = {
        pack
        for kind in KINDS
        for pack in (store.folder.store / "cache" / kind.name).glob(f"{kind.release()}-*/[!.]*")
        if kind.is_precious or pack not in once_used
    }
    return [path for path in _unneeded(store, lambda study, node: True) if path not in spared]


def _size(paths: list[Path]) -> int:
    return sum(file.stat().st_size for path in paths for file in (files_under(path) or [path]) if file.is_file())


def clean(store: Store, is_wanted: IsWanted, everything: bool = False, dry_run: bool = False) -> tuple[int, int]:
    """The bytes freed, and those that only `everything` would free besides."""
    with exclusive(store):
        unneeded = _unneeded(store, is_wanted)
        paths = unneeded if everything else _superseded(store)
        freed, most = _size(paths), _size(unneeded)
        if not dry_run:
            for path in paths:
                remove(path)
    return freed, most - freed
