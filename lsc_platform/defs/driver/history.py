"""What Dagster has on record for a study, so that its statuses can be brought to equal the store's."""

from collections.abc import Iterable, Mapping

import dagster as dg

from lsc_platform.defs.keys import FINGERPRINT_TAG, asset_key, partition_key
from lsc_platform.defs.metadata import observation_metadata
from lsc_platform.defs.planner import Planner
from lsc_platform.store.artefacts import Artefact, Node

_DATA_VERSION_TAG = "dagster/data_version"
_CODE_VERSION_TAG = "dagster/code_version"
_POINTER_TAG = "dagster/input_event_pointer"


def _tags(record: dg.EventLogRecord | None) -> Mapping[str, str]:
    return (record.event_log_entry.tags if record else None) or {}


def new_observations(
    instance: dg.DagsterInstance, planner: Planner, is_outdated: bool = False
) -> list[dg.AssetObservation]:
    """One for each source that is not as Dagster last saw it.

    Dagster cannot see a damaged store. `is_outdated` changes the whole study's version, which marks the report.
    """
    found, history = [], History(instance, planner)
    for node, seen in planner.observations.items():
        is_marked = is_outdated and planner.lineage.sources[node.asset].covers_study
        version = f"{seen.version}-outdated" if is_marked else seen.version
        if _tags(history.last(node)).get(_DATA_VERSION_TAG) != version:
            key, tags = asset_key(planner.study, node.asset), {_DATA_VERSION_TAG: version}
            metadata = observation_metadata(seen)
            found.append(dg.AssetObservation(key, metadata=metadata, partition=partition_key(node), tags=tags))
    return found


class History:
    """Asks Dagster once for each partition, and again after `forget`."""

    def __init__(self, instance: dg.DagsterInstance, planner: Planner) -> None:
        self._instance, self._lineage = instance, planner.lineage
        self._records: dict[tuple[Node, int | None], dg.EventLogRecord | None] = {}

    def has(self, artefact: Artefact) -> bool:
        """Whether its last materialisation is this artefact, and one that Dagster shows as synced."""
        node, tags = artefact.node, _tags(self.last(artefact.node))
        recorded = tags.get(FINGERPRINT_TAG), tags.get(_CODE_VERSION_TAG)
        if recorded != (artefact.record.fingerprint, self._lineage.version(node.asset)):
            return False
        drawn = self._lineage.drawn_inputs(node.asset)
        parents = [each for each in self._lineage.upstream(node) if each.asset in drawn]
        return all(self._is_as_it_was(parent, tags) for parent in parents + self._lineage.sources_of(node))

    def _is_as_it_was(self, parent: Node, provenance: Mapping[str, str]) -> bool:
        """Whether Dagster has the same data version for the parent as when the child's step started."""
        pointer = provenance.get(f"{_POINTER_TAG}/{asset_key(self._lineage.study, parent.asset).to_user_string()}", "")
        seen_until, now = int(pointer) if pointer.isdecimal() else 0, self.last(parent)
        if now is None or now.storage_id <= seen_until:
            return True
        return _tags(self.last(parent, before=seen_until + 1)).get(_DATA_VERSION_TAG) == _tags(now).get(
            _DATA_VERSION_TAG
        )

    def last(self, node: Node, before: int | None = None) -> dg.EventLogRecord | None:
        """Its last materialisation or, for a source, observation."""
        if (node, before) not in self._records:
            key, is_source = partition_key(node), node.asset in self._lineage.sources
            wanted = dg.AssetRecordsFilter(
                asset_key(self._lineage.study, node.asset),
                asset_partitions=[key] if key else None,
                before_storage_id=before,
            )
            fetch = self._instance.fetch_observations if is_source else self._instance.fetch_materializations
            self._records[node, before] = next(iter(fetch(wanted, limit=1).records), None)
        return self._records[node, before]

    def forget(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._records.pop((node, None), None)
