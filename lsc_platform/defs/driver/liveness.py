"""Close the runs whose process has died. Dagster's launcher cannot tell, but the store's run locks can."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from lsc_platform.store.runs import forget_attempts, in_use, is_alive
from lsc_platform.store.store import Store

# The prefix hides it in the UI. Its value is the run's own id, so that a copy on a re-execution means nothing.
LOCK_TAG = ".dagster/lsc_locked_run"
REFRESH_OP_SUFFIX = "_refresh_assets"
_OPEN = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
_SECONDS_TO_TAKE_THE_LOCK = 60


@contextmanager
def marked_alive(instance: dg.DagsterInstance, store: Store, run_id: str) -> Iterator[None]:
    """For a run that has begun. Its steps end a moment before it does, so the tag goes before the lock."""
    with in_use(store, run_id):
        instance.add_run_tags(run_id, {LOCK_TAG: run_id})
        try:
            yield
        finally:
            instance.add_run_tags(run_id, {LOCK_TAG: "released"})


def close_dead_runs(instance: dg.DagsterInstance, store: Store) -> None:
    for run in instance.get_runs(dg.RunsFilter(statuses=_OPEN)):
        if is_alive(store, run.run_id):
            continue
        record = instance.get_run_record_by_id(run.run_id)  # afresh, as it may have ended just now
        if record and not record.dagster_run.is_finished and _should_hold_a_lock(record):
            if record.dagster_run.status == dg.DagsterRunStatus.CANCELING:
                close_as_stopped(instance, store, run.run_id)
            else:
                instance.report_run_failed(run, "The run's process has died. Finished work is kept; run it again.")
                _free_pool_slots(instance, run.run_id)


def _should_hold_a_lock(record: dg.RunRecord) -> bool:
    run = record.dagster_run
    if run.tags.get(LOCK_TAG) == run.run_id:
        return True
    is_refresh = any(key.endswith(REFRESH_OP_SUFFIX) for key in run.step_keys_to_execute or [])
    return is_refresh and time.time() - (record.start_time or time.time()) > _SECONDS_TO_TAKE_THE_LOCK


def close_as_stopped(instance: dg.DagsterInstance, store: Store, run_id: str) -> None:
    run = instance.get_run_by_id(run_id)
    if run and not run.is_finished:
        instance.report_run_canceled(run, "The run was stopped. Finished work is kept.")
        forget_attempts(store, run_id)
        _free_pool_slots(instance, run_id)


def _free_pool_slots(instance: dg.DagsterInstance, run_id: str) -> None:
    if instance.event_log_storage.supports_global_concurrency_limits:
        instance.event_log_storage.free_concurrency_slots_for_run(run_id)
