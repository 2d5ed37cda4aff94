"""The files that we put in a results folder. Nothing else there is touched, and no edit of the user's is lost."""

import filecmp
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from lsc_platform.files.digests import file_digest
from lsc_platform.files.writing import put_in_place, read_json, scratch, write_json

WITHDRAWN = "outdated"
_EDITED = ".edited-"


class ResultFile(NamedTuple):
    name: str
    version: str | None  # of the artefacts that it is made from
    write: Callable[[Path], object]


class _Noted(NamedTuple):
    """A file as we wrote it. The first release noted only its size and time."""

    size: int
    time: int
    digest: str | None = None
    version: str | None = None


def edited_copies(results: Path) -> list[Path]:
    return sorted(results.rglob(f"*{_EDITED}*"))


class ResultsFolder:
    """Its ledger has each asset's version, and the size, time, digest and version of each file as we wrote it."""

    def __init__(self, path: Path, ledger_path: Path) -> None:
        self.path = path
        self._ledger_path = ledger_path
        self._ledger: dict[str, dict[str, Any]] = read_json(ledger_path) or {}

    def assets(self) -> set[str]:
        return {entry.removeprefix(f"{WITHDRAWN}/") for entry in self._ledger}

    def files(self, asset: str) -> dict[str, _Noted]:
        return {name: _Noted(*noted) for name, noted in self._ledger.get(asset, {}).get("files", {}).items()}

    def withdrawn_files(self) -> list[str]:
        names = (name for asset in self.assets() for name in self.files(f"{WITHDRAWN}/{asset}"))
        return sorted(name.removeprefix(f"{WITHDRAWN}/") for name in names)

    def has_version(self, asset: str, version: str | None) -> bool:
        return bool(self._ledger.get(asset, {}).get("version") == version)

    def shows(self, asset: str, version: str | None) -> bool:
        """Whether the asset's files are of this version, and all are as we wrote them."""
        return self.has_version(asset, version) and all(self._is_ours(*each) for each in self.files(asset).items())

    def write(self, asset: str, version: str | None, files: Iterable[ResultFile]) -> None:
        before, written = self.files(asset), {}
        for file in files:
            path, noted = self.path / file.name, before.get(file.name)
            if noted and noted.version == file.version and self._is_ours(file.name, noted):
                written[file.name] = noted
                continue
            with scratch(path.parent, path.suffix) as partial:
                file.write(partial)
                if path.is_file() and not filecmp.cmp(path, partial, shallow=False):
                    self._set_aside_if_edited(file.name, noted)
                put_in_place(partial, path)
            written[file.name] = _Noted(*_size_and_time(path), file_digest(path), file.version)
        self._record(asset, {"version": version, "files": written} if version else None)

    def withdraw(self, asset: str) -> None:
        """Move its files to `outdated/`, unless the fuller ones of an earlier edition are there."""
        entry = f"{WITHDRAWN}/{asset}"
        if self.files(asset) and entry not in self._ledger:
            moved, there = {}, self.withdrawn_files()  # two assets may take turns in giving one table
            for name, noted in self.files(asset).items():
                if self._is_ours(name, noted) and name not in there:
                    target = f"{WITHDRAWN}/{name}"
                    self._set_aside_if_edited(target, None)
                    (self.path / target).parent.mkdir(parents=True, exist_ok=True)
                    (self.path / name).replace(self.path / target)
                    moved[target] = noted
            self._record(entry, {"version": None, "files": moved})
        self.remove(asset)

    def remove(self, asset: str) -> None:
        for name, noted in self.files(asset).items():
            self._set_aside_if_edited(name, noted)
            (self.path / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                if (self.path / parent).is_dir() and not any((self.path / parent).iterdir()):
                    (self.path / parent).rmdir()
        self._record(asset, None)

    def remove_withdrawn(self, asset: str) -> None:
        self.remove(f"{WITHDRAWN}/{asset}")

    def _is_ours(self, name: str, noted: _Noted | None) -> bool:
        path = self.path / name
        if noted is None or not path.is_file():
            return False
        return (noted.size, noted.time) == _size_and_time(path) or noted.digest == file_digest(path)

    def _set_aside_if_edited(self, name: str, noted: _Noted | None) -> None:
        """People fill in a sheet or mark up a table where they find it, instead of saving a copy."""
        path = self.path / name
        if path.is_file() and not self._is_ours(name, noted):
            path.replace(path.with_stem(f"{path.stem}{_EDITED}{file_digest(path)[:6]}"))

    def _record(self, name: str, entry: dict[str, Any] | None) -> None:
        if entry != self._ledger.get(name):
            self._ledger = {key: value for key, value in (self._ledger | {name: entry}).items() if value}
            write_json(self._ledger_path, self._ledger)


def _size_and_time(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
