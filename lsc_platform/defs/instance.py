"""The Dagster instance in the data folder, which `lsc run` and the UI share, and running a study in it."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from lsc_platform.compute.progress import shown_progress
from lsc_platform.defs.driver import Driver
from lsc_platform.defs.driver.launching import execute
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.refresh_job import RefreshConfig, refresh_job, run_config
from lsc_platform.defs.resources import machine_resources
from lsc_platform.defs.session import SESSION, Session
from lsc_platform.defs.unexported import InstanceRef
from lsc_platform.errors import UserError
from lsc_platform.files.faults import as_user_error
from lsc_platform.files.writing import atomic
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder

# Steps print nothing, and capturing would put four more processes between each run and the terminal.
_NO_CAPTURE = {
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
}


@contextmanager
def open_instance(folder: DataFolder) -> Iterator[dg.DagsterInstance]:
    settings = folder.dagster_home / "dagster.yaml"
    with Store(folder).lock("dagster"):  # two first runs would both create its tables
        if not settings.exists():
            with atomic(settings) as partial:
                shutil.copyfile(Path(__file__).with_name("dagster.yaml"), partial)
        instance = dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(folder.dagster_home), overrides=_NO_CAPTURE))
        instance.get_asset_keys(limit=1)
    with instance:
        yield instance


def run_now(planner: Planner, until: str | None, device: str | None, workers: int | None, cluster: str | None) -> None:
    """Run the study's refresh job here, with no daemon. If all is current, no run is made."""
    name, targets, machine = (
        planner.study.name,
        planner.lineage.targets(until),
        machine_resources(device, workers, cluster),
    )
    try:
        with (
            open_instance(planner.folder) as instance,
            machine["compute"].open(machine["gpu"]) as pool,
            shown_progress() as listener,
        ):
            driver = Driver(planner, instance, pool, listener)
            if not driver.has_work(targets):
                driver.refresh(targets)
                return
            session = dg.ResourceDefinition.hardcoded_resource(
                Session(planner.folder, pool, listener, planners={name: planner})
            )
            job = refresh_job(name).with_top_level_resources({SESSION: session})
            config = run_config(name, RefreshConfig(assets=[until] if until else [])).to_config_dict()
            execute(job, instance, planner.store, str(uuid.uuid4()), config=config, raise_on_error=True)
    except dg.Failure as failure:
        raise UserError(failure.description) from None
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except Exception as error:
        if explained := as_user_error(error):
            raise explained from None
        raise
