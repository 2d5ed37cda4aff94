"""What Dagster has on record for a study, so that its statuses can be brought to equal the store's."""

import dagster as dg

from lsc_platform.defs.keys import FINGERPRINT_TAG, asset_key, partition_key
from lsc_platform.defs.metadata import observation_metadata
from lsc_platform.defs.planner import Planner
from lsc_platform.store.artefacts import Artefact, Node
from lsc_platform.study.schema import Study

_DATA_VERSION_TAG = "dagster/data_version"
_CODE_VERSION_TAG = "dagster/code_version"


def _filter(study: Study, node: Node) -> dg.AssetRecordsFilter:
    key = partition_key(node)
    return dg.AssetRecordsFilter(asset_key(study, node.asset), asset_partitions=[key] if key else None)


def new_observations(instance: dg.DagsterInstance, planner: Planner) -> list[dg.AssetObservation]:
    """One for each source that is not as Dagster last saw it."""
    found = []
    for node, seen in planner.observations.items():
        records = instance.fetch_observations(_filter(planner.study, node), limit=1).records
        if not records or (records[0].event_log_entry.tags or {}).get(_DATA_VERSION_TAG) != seen.version:
            key, tags = asset_key(planner.study, node.asset), {_DATA_VERSION_TAG: seen.version}
            metadata = observation_metadata(seen)
            found.append(dg.AssetObservation(key, metadata=metadata, partition=partition_key(node), tags=tags))
    return found


class History:
    """Asks Dagster once for each partition, and again after `forget`."""

    def __init__(self, instance: dg.DagsterInstance, planner: Planner) -> None:
        self._instance, self._lineage = instance, planner.lineage
        self._tags: dict[Node, dict[str, str]] = {}

    def has(self, artefact: Artefact) -> bool:
        """Whether its last materialisation is this artefact, by today's code version."""
        tags = self._last_tags(artefact.node)
        recorded = tags.get(FINGERPRINT_TAG), tags.get(_CODE_VERSION_TAG)
        return recorded == (artefact.record.fingerprint, self._lineage.version(artefact.node.asset))

    def forget(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._tags.pop(node, None)

    def _last_tags(self, node: Node) -> dict[str, str]:
        if node not in self._tags:
            records = self._instance.fetch_materializations(_filter(self._lineage.study, node), limit=1).records
            self._tags[node] = dict(records[0].event_log_entry.tags or {}) if records else {}
        return self._tags[node]
