"""Recompute exactly what changed: a job for each study, its nightly schedule, and a sensor.

No Dagster job spans two partitions definitions, and its staleness knows nothing of settings or users'
files. So one step runs the engine over the whole study, and records each asset that it builds.
"""

from collections.abc import Callable

import dagster as dg
from pydantic import Field

from lsc_platform.defs.keys import identifier
from lsc_platform.defs.recording import plain_failures, run_and_record
from lsc_platform.defs.resources import ComputeResource, GpuResource
from lsc_platform.errors import UserError
from lsc_platform.pipeline.engine import Event
from lsc_platform.pipeline.graph import Graph
from lsc_platform.runtime.files import digest

_SENSOR_SECONDS = 60


class RefreshConfig(dg.Config):
    assets: list[str] = Field(default=[])  # none means all but those that run only on request


def refresh_job(
    name: str, load: Callable[[], Graph], listener: Callable[[Event], None] | None = None
) -> dg.JobDefinition:
    @dg.op(name=f"{identifier(name)}_refresh_assets")
    def refresh_assets(
        context: dg.OpExecutionContext, config: RefreshConfig, compute: ComputeResource, gpu: GpuResource
    ) -> None:
        with plain_failures(), compute.open(gpu) as workers:
            graph = load()
            targets = [node for asset in config.assets for node in graph.targets(asset)] or graph.targets()
            run_and_record(context, graph, targets, workers, listener)

    @dg.job(
        name=f"{identifier(name)}_refresh",
        description=f"Bring {name} up to date, reusing all that is current.",
    )
    def job() -> None:
        refresh_assets()

    return job


def run_config(name: str, assets: list[str]) -> dg.RunConfig:
    return dg.RunConfig(ops={f"{identifier(name)}_refresh_assets": RefreshConfig(assets=assets)})


def _request(load: Callable[[], Graph]) -> tuple[dg.RunConfig, str] | dg.SkipReason:
    """A run for the outdated assets among those built before, and a key for this state of the study."""
    graph = load()
    built = {node.asset for node in graph.targets() if graph.store.latest_fingerprint(graph.study.name, node)}
    if not built:
        return dg.SkipReason("This study has not been run yet.")
    statuses = graph.statuses(graph.plan(node for asset in built for node in graph.nodes(asset)))
    outdated = [node for node, status in statuses.items() if status.state != "current"]
    if not outdated:
        return dg.SkipReason("Everything is current.")
    assets = list(dict.fromkeys(node.asset for node in outdated))
    state = [
        (
            node,
            statuses[node].obstacle or graph.own_fingerprint(node),
            graph.store.latest_fingerprint(graph.study.name, node),
        )
        for node in outdated
    ]
    return run_config(graph.study.name, assets), digest(state)


def nightly_schedule(job: dg.JobDefinition, cron: str, load: Callable[[], Graph]) -> dg.ScheduleDefinition:
    def tick() -> dg.RunRequest | dg.SkipReason:
        found = _request(load)
        return found if isinstance(found, dg.SkipReason) else dg.RunRequest(run_config=found[0])

    try:
        return dg.ScheduleDefinition(
            name=job.name.removesuffix("_refresh") + "_nightly",
            job=job,
            cron_schedule=cron,
            execution_fn=lambda _: tick(),
            default_status=dg.DefaultScheduleStatus.RUNNING,
            description="Recompute what a changed file, setting or stage has made stale.",
        )
    except dg.DagsterInvalidDefinitionError:
        raise UserError(
            f'schedule: "{cron}" is no cron expression. Write five fields, like "0 3 * * *", or "" for none.'
        ) from None


def change_sensor(job: dg.JobDefinition, load: Callable[[], Graph]) -> dg.SensorDefinition:
    @dg.sensor(
        name=job.name.removesuffix("_refresh") + "_on_change",
        job=job,
        minimum_interval_seconds=_SENSOR_SECONDS,
        description="Switch on to recompute within a minute of a change, instead of at night.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if load().store.is_busy():
            return dg.SkipReason("A run is using the store.")
        found = _request(load)
        if isinstance(found, dg.SkipReason):
            return found
        if found[1] == context.cursor:
            return dg.SkipReason("The last run for this state failed; see its log.")
        context.update_cursor(found[1])
        return dg.RunRequest(run_config=found[0])

    return sensor
