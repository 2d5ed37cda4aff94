"""Execute a job in this process as a run of our code location.

`execute_in_process` would do, but it gives the run no location, and the UI's timeline leaves such runs out.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from lsc_platform.defs.driver.liveness import LOCK_TAG
from lsc_platform.defs.keys import CODE_LOCATION
from lsc_platform.defs.unexported import InMemoryJob, execute_run, job_origin
from lsc_platform.store.runs import in_use
from lsc_platform.store.store import Store

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}  # the run's own log stays whole


def execute(
    job: dg.JobDefinition,
    instance: dg.DagsterInstance,
    store: Store,
    run_id: str,
    *,
    config: Mapping[str, Any] | None = None,
    assets: Sequence[dg.AssetKey] = (),
    partition: str | None = None,
    tags: Mapping[str, str] | None = None,
    raise_on_error: bool = False,
) -> dg.JobExecutionResult:
    partition_tags = job.get_tags_for_partition_key(partition, assets) if partition else {}
    with in_use(store, run_id):
        run = instance.create_run_for_job(
            job,
            run_id=run_id,
            run_config={**(config or {}), **_QUIET},
            asset_selection=frozenset(assets) or None,
            tags={**partition_tags, **(tags or {}), LOCK_TAG: run_id},
            remote_job_origin=job_origin(CODE_LOCATION, job.name),
        )
        return execute_run(InMemoryJob(job), run, instance, raise_on_error)
