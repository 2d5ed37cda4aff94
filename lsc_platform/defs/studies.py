"""The definitions of every study in a data folder."""

from functools import partial

import dagster as dg

from lsc_platform.defs.assets import broken_study_asset, stage_asset
from lsc_platform.defs.automation import change_sensor, nightly_schedule, refresh_job
from lsc_platform.defs.keys import identifier
from lsc_platform.defs.resources import machine_resources
from lsc_platform.errors import UserError
from lsc_platform.pipeline.graph import Graph
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import study_files


def _study_definitions(name: str, folder: DataFolder) -> dg.Definitions:
    load = partial(Graph.load, name, folder)  # ticks and runs read the study file afresh
    graph, job = load(), refresh_job(name, load)
    return dg.Definitions(
        assets=[stage_asset(graph, asset) for asset in graph.stages],
        jobs=[job],
        schedules=[nightly_schedule(job, graph.study.schedule, load)] if graph.study.schedule else [],
        sensors=[change_sensor(job, load)],
    )


def build_definitions(folder: DataFolder) -> dg.Definitions:
    parts, taken, broken = [], dict[str, str](), {}
    for name, path in study_files(folder).items():
        try:
            if taken.setdefault(identifier(name), name) != name:
                raise UserError(f"Dagster cannot tell this name from {taken[identifier(name)]}. Rename the file.")
            parts.append(_study_definitions(name, folder))
        except UserError as error:
            asset = broken_study_asset(name, str(error) if str(path) in str(error) else f"{path}: {error}")
            broken[asset.key] = asset
    # The engine has its own workers, so a process for each step would only add start-up time.
    shared = dg.Definitions(
        assets=list(broken.values()), resources=machine_resources(), executor=dg.in_process_executor
    )
    return dg.Definitions.merge(shared, *parts)
