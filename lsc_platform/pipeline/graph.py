"""A study's assets and partitions, and which of them are current."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal, Self

from lsc_platform.errors import UserError
from lsc_platform.pipeline.settings import narrow
from lsc_platform.pipeline.stage import Place, Stage
from lsc_platform.pipeline.stages import STAGES
from lsc_platform.pipeline.store import Store
from lsc_platform.runtime.artefacts import Artefact, Artefacts, Node
from lsc_platform.runtime.code import function_version
from lsc_platform.runtime.files import digest
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import load_study
from lsc_platform.study.schema import Study


@dataclass(frozen=True)
class Status:
    state: Literal["current", "stale", "missing"]
    artefact: Artefact | None = None  # set when current
    obstacle: str | None = None  # why it cannot be built now


class Graph:
    """Looks at users' files once, so make a new one for each run."""

    def __init__(self, study: Study, folder: DataFolder) -> None:
        self.study = study
        self.folder = folder
        self.store = Store(folder)
        self.stages: dict[str, Stage] = {stage.name: stage for stage in STAGES if stage.when(study)}
        self._watched: dict[tuple[str, str | None], Any] = {}

    @classmethod
    def load(cls, name: str, folder: DataFolder) -> Self:
        return cls(load_study(name, folder), folder)

    def require(self, node: Node) -> None:
        if node not in self.all_nodes():
            raise UserError(f"{self.study.name} no longer has {node}. Reload the definitions.")

    def needs(self, asset: str) -> list[str]:
        return [name for name in self.stages[asset].needs if name in self.stages]

    def nodes(self, asset: str) -> list[Node]:
        by = self.stages[asset].by
        languages = [None] if by == "study" else list(self.study.languages)
        periods = self.study.periods if by == "period" else [None]
        return [Node(asset, language, period) for language in languages for period in periods]

    def all_nodes(self) -> list[Node]:
        return [node for asset in self.stages for node in self.nodes(asset)]

    def targets(self, until: str | None = None) -> list[Node]:
        """One asset's partitions, or all but those that run only on request."""
        if until is None:
            return [node for node in self.all_nodes() if not self.stages[node.asset].on_request]
        if until not in self.stages:
            close = get_close_matches(until, self.stages, n=1) or list(self.stages)
            raise UserError(f'The study {self.study.name} has no asset "{until}". Try: {", ".join(close)}')
        return self.nodes(until)

    def upstream(self, node: Node) -> list[Node]:
        return [
            other
            for asset in self.needs(node.asset)
            for other in self.nodes(asset)
            if all(None in pair or pair[0] == pair[1] for pair in zip(node[1:], other[1:], strict=True))
        ]

    def plan(self, targets: Iterable[Node]) -> list[Node]:
        """The targets and all they stand on, inputs first."""
        wanted = set(targets)
        for node in reversed(self.all_nodes()):
            if node in wanted:
                wanted.update(self.upstream(node))
        return [node for node in self.all_nodes() if node in wanted]

    def place(self, node: Node) -> Place:
        return Place(self.study, self.folder, node.language or "")

    def watched(self, node: Node) -> Any:
        key, watches = (node.asset, node.language), self.stages[node.asset].watches
        if watches and key not in self._watched:
            self._watched[key] = watches(self.place(node))
        return self._watched.get(key)

    def look_again(self, node: Node) -> None:
        self._watched.pop((node.asset, node.language), None)

    def own_fingerprint(self, node: Node) -> str:
        """Of the stage's code, its settings and the files it watches."""
        stage = self.stages[node.asset]
        _, settings = narrow(self.study, stage.reads, node.language)
        return digest(node, function_version(stage.build), settings, self.watched(node))

    def fingerprint(self, node: Node, inputs: Artefacts) -> str:
        return digest(self.own_fingerprint(node), [(item.node, item.record.version) for item in inputs])

    def statuses(self, plan: Iterable[Node]) -> dict[Node, Status]:
        found: dict[Node, Status] = {}
        for node in plan:
            found[node] = self._status(node, [found[other].artefact for other in self.upstream(node)])
        return found

    def _status(self, node: Node, inputs: list[Artefact | None]) -> Status:
        latest = self.store.latest_fingerprint(self.study.name, node)
        outdated: Literal["stale", "missing"] = "stale" if latest else "missing"
        try:
            self.watched(node)
        except UserError as error:
            return Status(outdated, obstacle=str(error))
        current_inputs = Artefacts(tuple(filter(None, inputs)))
        if latest and None not in inputs and latest == self.fingerprint(node, current_inputs):
            artefact = self.store.find(self.study.name, node, latest)
            return Status("current" if artefact else "stale", artefact)
        return Status(outdated)

    def latest(self) -> Artefacts:
        """The last good artefact of every partition that has one."""
        found = (self.store.latest(self.study.name, node) for node in self.all_nodes())
        return Artefacts(tuple(filter(None, found)))
