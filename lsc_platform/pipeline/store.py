"""The store: one folder for each artefact, named by its fingerprint and written whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import ValidationError

from lsc_platform.errors import UserError
from lsc_platform.runtime.artefacts import Artefact, Node, Record
from lsc_platform.runtime.files import read_json, write_json
from lsc_platform.study.folder import DataFolder

FORMAT_VERSION = 1
RECORD = "record.json"
CHART = "chart.png"


@dataclass(frozen=True)
class Store:
    folder: DataFolder

    def __post_init__(self) -> None:
        found = read_json(self._format_file)
        if found is not None and found != {"format": FORMAT_VERSION}:
            raise UserError(
                f"{self.folder.store} has format {found.get('format')}, and this lsc-platform reads format "
                f"{FORMAT_VERSION}. Upgrade lsc-platform; nothing was changed."
            )

    @property
    def _format_file(self) -> Path:
        return self.folder.store / "format.json"

    @property
    def studies(self) -> Path:
        return self.folder.store / "studies"

    def partition(self, study: str, node: Node) -> Path:
        return self.studies / study / node.asset / (".".join(filter(None, node[1:])) or "all")

    def find(self, study: str, node: Node, fingerprint: str) -> Artefact | None:
        """The artefact with this fingerprint, unless one of its files is gone or cut off."""
        path = self.partition(study, node) / fingerprint
        try:
            record = Record.model_validate_json((path / RECORD).read_bytes())
            is_whole = all((path / name).stat().st_size == size for name, size in record.sizes.items())
        except (FileNotFoundError, ValidationError):
            return None
        return Artefact(node, path, record) if is_whole else None

    def latest_fingerprint(self, study: str, node: Node) -> str | None:
        fingerprint: str | None = read_json(self.partition(study, node) / "latest.json")
        return fingerprint

    def latest(self, study: str, node: Node) -> Artefact | None:
        """The last good artefact, current or not."""
        fingerprint = self.latest_fingerprint(study, node)
        return self.find(study, node, fingerprint) if fingerprint else None

    def make_latest(self, study: str, artefact: Artefact) -> None:
        write_json(self.partition(study, artefact.node) / "latest.json", artefact.record.fingerprint)

    def lock(self, *names: str) -> BaseFileLock:
        """A lock across threads and processes, which a killed holder gives up."""
        folder = self.folder.store / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / f"{'.'.join(names)}.lock")

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Held by every run. Runs share the store with each other, but not with `exclusive`."""
        mark = self.lock("run", uuid.uuid4().hex)
        with self.lock("gate"):
            mark.acquire()
            if read_json(self._format_file) is None:
                write_json(self._format_file, {"format": FORMAT_VERSION})
        try:
            yield
        finally:
            mark.release()
            Path(mark.lock_file).unlink(missing_ok=True)

    def is_busy(self) -> bool:
        with self.lock("gate"):
            return self._has_runs()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self.lock("gate"):
            if self._has_runs():
                raise UserError("A run is using the store. Try again when it has ended.")
            yield

    def _has_runs(self) -> bool:
        for mark in (self.folder.store / "locks").glob("run.*.lock"):
            try:
                with FileLock(mark, timeout=0):
                    mark.unlink(missing_ok=True)  # left by a killed run
            except Timeout:
                return True
        return False
