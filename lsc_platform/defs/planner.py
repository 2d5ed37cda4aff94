"""Which of a study's partitions are outdated. Dagster's staleness is not transitive, and its resolver is private."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from lsc_platform.defs.lineage import Lineage
from lsc_platform.defs.recipes import Place, Sighting
from lsc_platform.errors import ChangedMeanwhileError, UserError
from lsc_platform.files.digests import digest
from lsc_platform.store.artefacts import Artefact, Artefacts, Node
from lsc_platform.store.editions import read_edition
from lsc_platform.store.publishing import publish
from lsc_platform.store.runs import failure
from lsc_platform.store.store import Store
from lsc_platform.store.watching import require_untouched
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import load_study
from lsc_platform.study.schema import Study

# "stale" is what Dagster calls unsynced. "stale upstream" is as it was, but stands on something that is not current.
State = Literal["current", "stale", "stale upstream", "missing"]


@dataclass(frozen=True)
class Status:
    state: State
    artefact: Artefact | None  # set when current
    failure: str | None  # why the last attempt came to nothing


@dataclass(frozen=True)
class Observation:
    version: str
    files: int = 0
    annotations: frozenset[Path] = frozenset()  # those of its files that lie in `annotations/`
    obstacle: str | None = None  # why the source cannot be used


class Planner:
    """Observes the sources once, and holds to what it saw until told to `look_again`."""

    def __init__(self, study: Study, folder: DataFolder, observations: dict[Node, Observation] | None = None) -> None:
        self.study = study
        self.folder = folder
        self.store = Store(folder)
        self.lineage = Lineage(study)
        self._observations = observations
        self._sightings: dict[Node, Sighting] = {}

    @classmethod
    def load(cls, name: str, folder: DataFolder) -> Self:
        return cls(load_study(name, folder), folder)

    def afresh(self) -> Planner:
        """Itself, unless the study file has since been edited into another study."""
        try:
            study = load_study(self.study.name, self.folder)
        except UserError:  # half-way through an edit, or a study that never had a file
            return self
        return self if study == self.study else Planner(study, self.folder)

    def _look_at(self, source: Node) -> Sighting:
        return self.lineage.sources[source.asset].look(Place(self.study, self.folder, source.language or ""))

    @property
    def observations(self) -> dict[Node, Observation]:
        if self._observations is None:
            seen = {node: self._observe(node) for node in self.lineage.source_nodes}
            whole = Observation(digest([each.version for each in seen.values()]))
            covering = [node for node in seen if self.lineage.sources[node.asset].covers_study]
            self._observations = seen | dict.fromkeys(covering, whole)
        return self._observations

    def _observe(self, source: Node) -> Observation:
        try:
            sighting = self._look_at(source)
        except UserError as error:
            return Observation(digest(str(error)), obstacle=str(error))
        inside = str(self.folder.annotations(""))
        annotations = frozenset(path for path in sighting.files if str(path).startswith(inside))
        return Observation(digest(sighting.content), len(sighting.files), annotations)

    def sighting(self, source: Node) -> Sighting:
        """The source in full, as it was observed. Listing a large corpus takes seconds, so this is kept."""
        if source not in self._sightings:
            sighting = self._look_at(source)
            if digest(sighting.content) != self.observations[source].version:
                raise ChangedMeanwhileError(f"The source {source}")
            self._sightings[source] = sighting
        return self._sightings[source]

    def require_unchanged_sources(self, node: Node) -> None:
        """For the end of a step, which must have read what its fingerprint says."""
        for source in self.lineage.sources_of(node):
            if sighting := self._sightings.pop(source, None):
                require_untouched(sighting.files)
                if source.language:  # steps read no file of these but those sighted, so a new one can wait
                    self._sightings[source] = sighting
                else:
                    self.sighting(source)

    def look_again(self) -> bool:
        """Whether any source has changed."""
        self._sightings.clear()
        before, self._observations = self._observations, None
        return self.observations != before

    def obstacles(self, nodes: list[Node]) -> list[str]:
        """Why some of these partitions cannot be built now."""
        found = (self.observations[source].obstacle for node in nodes for source in self.lineage.sources_of(node))
        return list(dict.fromkeys(filter(None, found)))

    def fingerprint(self, node: Node, inputs: Artefacts) -> str:
        """Of all that goes into a partition: code, settings, sources and the content of its inputs."""
        sources = [self.observations[source].version for source in self.lineage.sources_of(node)]
        versions = sorted((str(item.node), item.record.version) for item in inputs)
        return digest(node, self.lineage.version(node.asset, node.language), sources, versions)

    def statuses(self) -> dict[Node, Status]:
        latest = {item.node: item for item in self.latest()}
        found: dict[Node, Status] = {}
        for node in self.lineage.all_nodes:
            state = self._state(node, latest, found)
            artefact = latest[node] if state == "current" else None
            found[node] = Status(state, artefact, failure(self.store, self.study.name, node))
        return found

    def _state(self, node: Node, latest: dict[Node, Artefact], earlier: dict[Node, Status]) -> State:
        if node not in latest:  # never built, or damaged
            return "stale" if self.store.latest_fingerprint(self.study.name, node) else "missing"
        upstream = self.lineage.upstream(node)
        inputs = Artefacts(tuple(latest[each] for each in upstream if each in latest))
        if latest[node].record.fingerprint != self.fingerprint(node, inputs):
            return "stale"
        if all(earlier[each].state == "current" for each in upstream):
            return "current"
        return "stale" if self.lineage.assets[node.asset].covers_study else "stale upstream"

    def latest(self) -> Artefacts:
        """The last good artefact of every partition that has one."""
        found = (self.store.latest(self.study.name, node) for node in self.lineage.all_nodes)
        return Artefacts(tuple(filter(None, found)))

    def current(self) -> Artefacts:
        return Artefacts(tuple(status.artefact for status in self.statuses().values() if status.artefact))

    def has_outdated_periods(self, node: Node) -> bool:
        """Whether its asset is not current in some period of its language."""
        if node.period is None:
            return False
        current = self.current().of(str(node.language)).by_period(node.asset)
        return len(current) < len(self.study.periods)

    def checked(self) -> Artefacts:
        """The latest artefacts whose checks stand. As in Dagster, a failed attempt voids a partition's checks."""
        return Artefacts(tuple(item for item in self.latest() if not failure(self.store, self.study.name, item.node)))

    def edition(self) -> Artefacts:
        """What the results folder shows."""
        return read_edition(self.store, self.study.name, self.lineage.all_nodes)

    def publish(self) -> None:
        """By the study file as it is now, so that a long run never passes off old settings' results as current."""
        now = self.afresh()
        publish(self.store, self.study.name, now.lineage.all_nodes, now.current)
