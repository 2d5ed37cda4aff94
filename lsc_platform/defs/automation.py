"""Each study's nightly schedule and its sensor, and the one sensor that observes the sources of all."""

import time

import dagster as dg

from lsc_platform.defs.driver.history import History, new_observations
from lsc_platform.defs.driver.liveness import close_dead_runs
from lsc_platform.defs.keys import identifier
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.refresh_job import RefreshConfig, renewable, run_config
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.store.artefacts import Node
from lsc_platform.store.runs import is_busy
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

_SECONDS_BETWEEN_REACTIONS = 60
_SECONDS_BETWEEN_OBSERVATIONS = 10
_REST_FOR_EACH_SECOND, _LONGEST_REST_SECONDS = 10, 300
_STATE_TAG = "lsc/study_state"
_REPORT = Node("report")


def _request(planner: Planner) -> dg.RunRequest | dg.SkipReason:
    """A run for the outdated partitions among those built before, tagged with the state that it is to build."""
    name, statuses = planner.study.name, planner.statuses()
    built = [node for node in planner.lineage.targets() if statuses[node].state != "missing"]
    if not built:
        return dg.SkipReason("This study has not been run yet.")
    outdated = [node for node in built if statuses[node].state != "current" or statuses[node].failure]
    if not outdated:
        return dg.SkipReason("Everything is current.")
    if not set(outdated).intersection(renewable(planner, built)):
        return dg.SkipReason(f"What is outdated needs partitions that were never built. Run once: lsc run {name}")
    sources = [observation.version for observation in planner.observations.values()]
    state = digest(name, sources, [planner.lineage.version(asset) for asset in planner.lineage.assets])
    return dg.RunRequest(run_config=run_config(name, RefreshConfig(only_built=True)), tags={_STATE_TAG: state})


def nightly_schedule(study: Study, folder: DataFolder, job: dg.JobDefinition, has_data: bool) -> dg.ScheduleDefinition:
    try:
        return dg.ScheduleDefinition(
            name=f"{identifier(study.name)}_nightly",
            job=job,
            cron_schedule=study.schedule,
            execution_fn=lambda _: _request(Planner.load(study.name, folder)),
            default_status=dg.DefaultScheduleStatus.RUNNING if has_data else dg.DefaultScheduleStatus.STOPPED,
            description="Recompute what a changed file, setting or release has made stale.",
        )
    except dg.DagsterInvalidDefinitionError:
        raise UserError(
            f'schedule: "{study.schedule}" is no cron expression. Write five fields, like "0 3 * * *", or "" for none.'
        ) from None


def change_sensor(study: Study, folder: DataFolder, job: dg.JobDefinition) -> dg.SensorDefinition:
    @dg.sensor(
        name=f"{identifier(study.name)}_on_change",
        job=job,
        minimum_interval_seconds=_SECONDS_BETWEEN_REACTIONS,
        description="Switch on to recompute within a minute of a change, instead of at night.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if is_busy(Store(folder)):
            return dg.SkipReason("A run is using the store.")
        request = _request(Planner.load(study.name, folder))
        if isinstance(request, dg.SkipReason):
            return request
        last = next(iter(context.instance.get_runs(dg.RunsFilter(job_name=job.name), limit=1)), None)
        if last is None or last.is_success or last.tags.get(_STATE_TAG) != request.tags[_STATE_TAG]:
            return request
        if not last.is_finished:
            return dg.SkipReason(f"The run {last.run_id[:8]} for this change has not ended yet.")
        outcome = "failed; see its log" if last.status == dg.DagsterRunStatus.FAILURE else "was stopped"
        return dg.SkipReason(f"The run {last.run_id[:8]} for this change {outcome}. The next change starts another.")

    return sensor


def observing_sensor(folder: DataFolder, studies: list[str]) -> dg.SensorDefinition:
    @dg.sensor(
        minimum_interval_seconds=_SECONDS_BETWEEN_OBSERVATIONS,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Observes the sources of the studies that have been run, and closes dead runs. It starts none.",
    )
    def observe_sources(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        close_dead_runs(context.instance, Store(folder))
        started = time.time()
        if started < float(context.cursor or 0):
            return dg.SensorResult(skip_reason="The corpora are large, so they are looked at less often.")
        observations, problems = [], []
        for name in studies:
            try:
                observations += _observe(context.instance, Planner.load(name, folder))
            except UserError as error:
                problems.append(str(error))
        rest = min(_REST_FOR_EACH_SECOND * (time.time() - started), _LONGEST_REST_SECONDS)
        nothing = None if observations else "\n".join(problems) or "No source has changed."
        return dg.SensorResult(asset_events=list(observations), skip_reason=nothing, cursor=str(time.time() + rest))

    return observe_sources


def _observe(instance: dg.DagsterInstance, planner: Planner) -> list[dg.AssetObservation]:
    has_report = History(instance, planner).last(_REPORT) is not None
    if not has_report and not any(planner.store.built_nodes(planner.study.name)):
        return []  # its corpus may be huge, and nothing stands on it yet
    is_outdated = has_report and not is_busy(planner.store) and planner.statuses()[_REPORT].state != "current"
    return new_observations(instance, planner, is_outdated)
