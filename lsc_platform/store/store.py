"""The store: one folder for each artefact, named by its fingerprint and written whole or not at all."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from lsc_platform.errors import UserError
from lsc_platform.files.writing import read_json, write_json
from lsc_platform.store.artefacts import Artefact, Node
from lsc_platform.store.sealing import whole_record
from lsc_platform.study.folder import DataFolder

FORMAT_VERSION = 1
LATEST = "latest.json"
_UNPARTITIONED = "all"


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

    def state_format(self) -> None:
        if read_json(self._format_file) is None:
            write_json(self._format_file, {"format": FORMAT_VERSION})

    @property
    def studies(self) -> Path:
        return self.folder.store / "studies"

    @property
    def locks(self) -> Path:
        return self.folder.store / "locks"

    def partition(self, study: str, node: Node) -> Path:
        return self.studies / study / node.asset / (".".join(node.partition) or _UNPARTITIONED)

    def built_nodes(self, study: str) -> Iterator[Node]:
        """Every partition that was ever built, whether or not the study still has it."""
        for pointer in (self.studies / study).glob(f"*/*/{LATEST}"):
            asset, partition = pointer.parts[-3:-1]
            yield Node(asset) if partition == _UNPARTITIONED else Node(asset, *partition.split(".", 1))

    def find(self, study: str, node: Node, fingerprint: str) -> Artefact | None:
        """The artefact with this fingerprint, if it is there and whole."""
        path = self.partition(study, node) / fingerprint
        record = whole_record(path)
        return Artefact(node, path, record) if record else None

    def latest_fingerprint(self, study: str, node: Node) -> str | None:
        fingerprint: str | None = read_json(self.partition(study, node) / LATEST)
        return fingerprint

    def latest(self, study: str, node: Node) -> Artefact | None:
        """The last good artefact, current or not."""
        fingerprint = self.latest_fingerprint(study, node)
        return self.find(study, node, fingerprint) if fingerprint else None

    def require_latest(self, study: str, node: Node) -> Artefact:
        if artefact := self.latest(study, node):
            return artefact
        raise UserError(f"{node} is not built, or is damaged. Run: lsc run {study} --until {node.asset}")

    def make_latest(self, study: str, artefact: Artefact) -> None:
        if self.latest_fingerprint(study, artefact.node) != artefact.record.fingerprint:
            write_json(self.partition(study, artefact.node) / LATEST, artefact.record.fingerprint)

    def lock(self, *names: str) -> BaseFileLock:
        """A lock across threads and processes, which a killed holder gives up."""
        self.locks.mkdir(parents=True, exist_ok=True)
        return FileLock(self.locks / f"{'.'.join(names)}.lock")
