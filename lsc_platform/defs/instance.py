"""The Dagster instance in the data folder, which `lsc run` and the UI share."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import dagster as dg

from lsc_platform.defs.automation import refresh_job, run_config
from lsc_platform.defs.recording import is_recorded
from lsc_platform.defs.resources import machine_resources
from lsc_platform.errors import UserError
from lsc_platform.pipeline.graph import Graph
from lsc_platform.pipeline.progress import shown_progress
from lsc_platform.pipeline.publishing import publish
from lsc_platform.pipeline.store import Store
from lsc_platform.runtime.files import atomic
from lsc_platform.study.folder import DataFolder

# What Dagster says of its own internals at every start.
_OWN_WARNINGS = "ignore:Function `dev_command` is superseded,ignore:Parameter `owners`"
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}  # the run's own log stays whole


@contextmanager
def open_instance(folder: DataFolder) -> Iterator[dg.DagsterInstance]:
    settings = folder.dagster_home / "dagster.yaml"
    with Store(folder).lock("dagster"):  # two first runs would both create its tables
        if not settings.exists():
            with atomic(settings) as partial:
                shutil.copyfile(Path(__file__).with_name("dagster.yaml"), partial)
        instance = dg.DagsterInstance.from_config(str(folder.dagster_home))
        instance.get_asset_keys(limit=1)
    with instance:
        yield instance


def run_in_process(
    graph: Graph, until: str | None, device: str | None, workers: int | None, cluster: str | None
) -> None:
    """Bring a study up to date as one Dagster run, with no daemon. If all is current, no run is made."""
    statuses = graph.statuses(graph.plan(graph.targets(until)))
    with open_instance(graph.folder) as instance:
        if all(status.artefact and is_recorded(instance, graph, status.artefact) for status in statuses.values()):
            for asset in dict.fromkeys(node.asset for node in statuses):
                publish(graph, asset)
            return
        config = run_config(graph.study.name, [until] if until else []).to_config_dict()
        try:
            with shown_progress() as listener:
                refresh_job(graph.study.name, lambda: graph, listener).execute_in_process(
                    config | _QUIET, instance=instance, resources=machine_resources(device, workers, cluster)
                )
        except dg.Failure as failure:
            raise UserError(failure.description) from None
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None


def serve_ui(folder: DataFolder, port: int) -> NoReturn:
    """Become `dagster dev`, on loopback, with this data folder's instance."""
    with open_instance(folder):
        pass
    workspace = folder.dagster_home / "workspace.yaml"
    workspace.write_text(
        "load_from:\n  - python_module: {module_name: lsc_platform.definitions, location_name: lsc_platform}\n"
    )
    environment = os.environ | {"DAGSTER_HOME": str(folder.dagster_home), "LSC_DATA": str(folder.root)}
    environment.setdefault("PYTHONWARNINGS", _OWN_WARNINGS)
    arguments = [
        "-m",
        "dagster",
        "dev",
        "-w",
        str(workspace),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--log-level",
        "warning",
    ]
    os.execve(sys.executable, [sys.executable, *arguments], environment)
