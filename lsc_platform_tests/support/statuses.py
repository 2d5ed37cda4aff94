"""Each partition's status as Dagster's UI works it out, and as the store has it."""

import json
import sys

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from lsc_platform.defs.instance import open_instance
from lsc_platform.defs.keys import asset_key, partition_key, partitions
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.studies import build_definitions
from lsc_platform.study.folder import DataFolder

# Dagster marks only the first asset after a change.
_IN_DAGSTER = {"current": "FRESH", "stale upstream": "FRESH", "stale": "STALE", "missing": "MISSING"}


def materialise(site, *assets, partition=None):
    """As the UI's button does, with definitions loaded afresh."""
    job = build_definitions(site.folder).resolve_implicit_global_asset_job_def()
    keys = [dg.AssetKey(["study", asset]) for asset in assets]
    return job.execute_in_process(
        instance=site.instance, asset_selection=keys, partition_key=partition, raise_on_error=False
    )


def observe(definitions, instance):
    """One tick of the sensor that is always on."""
    context = dg.build_sensor_context(instance, definitions=definitions)
    for event in definitions.resolve_sensor_def("observe_sources").evaluate_tick(context).asset_events:
        instance.report_runless_asset_event(event)


def stale_resolver(definitions, instance):
    return CachingStaleStatusResolver(instance, definitions.resolve_asset_graph(), LoadingContextForTest(instance))


def _has_failed(instance, planner, node):
    key, partition = asset_key(planner.study, node.asset), partition_key(node)
    if partition:
        defined = partitions(planner.study, planner.lineage.assets[node.asset].by)
        status = (instance.get_status_by_partition(key, [partition], defined) or {}).get(partition)
        return status is not None and status.value == "FAILED"
    planned = instance.get_latest_planned_materialization_info(key)
    event = instance.get_latest_materialization_event(key)
    has_failed = planned and instance.get_run_by_id(planned.run_id).status == dg.DagsterRunStatus.FAILURE
    return bool(has_failed and (event is None or event.run_id != planned.run_id))


def _failed_checks(instance, planner, node):
    """Those whose latest evaluation failed, and is of the partition's latest materialisation."""
    key, partition = asset_key(planner.study, node.asset), partition_key(node)
    wanted = dg.AssetRecordsFilter(key, asset_partitions=[partition] if partition else None)
    failed = []
    for record in instance.fetch_materializations(wanted, limit=1).records:
        for check in planner.lineage.assets[node.asset].checks:
            history = instance.event_log_storage.get_asset_check_execution_history(
                dg.AssetCheckKey(key, check.name), 99
            )
            last = next(each for each in history if each.partition == partition)
            if last.status.value != "PLANNED":  # else its run ended before it
                assert last.evaluation.target_materialization_data.storage_id == record.storage_id
                failed += [] if last.evaluation.passed else [check.name]
    return failed


def compared(folder, instance, study="study"):
    """What `lsc status` says of each partition, once it is shown that Dagster says the same."""
    definitions, planner = build_definitions(folder), Planner.load(study, folder)
    observe(definitions, instance)
    resolver = stale_resolver(definitions, instance)
    checks, shown = planner.checked().failed_checks(), {}
    for node, status in planner.statuses().items():
        ours = _IN_DAGSTER[status.state], bool(status.failure), [check.name for at, check in checks if at == node]
        theirs = (
            resolver.get_status(asset_key(planner.study, node.asset), partition_key(node)).value,
            _has_failed(instance, planner, node),
            _failed_checks(instance, planner, node),
        )
        assert ours == theirs, (node, ours, theirs)
        shown[str(node)] = "failed" if status.failure else status.state
    return shown


def having(state, shown):
    return {node for node, found in shown.items() if found == state}


if __name__ == "__main__":  # for a copy of the package with other code
    data = DataFolder.locate(sys.argv[1])
    with open_instance(data) as opened:
        print(json.dumps(compared(data, opened)))
