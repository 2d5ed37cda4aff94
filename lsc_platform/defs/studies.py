"""The definitions of every study in a data folder."""

import os
import re

import dagster as dg

from lsc_platform.corpus.manifest import absent_data
from lsc_platform.defs.automation import change_sensor, nightly_schedule, observing_sensor
from lsc_platform.defs.factory import study_assets
from lsc_platform.defs.io_manager import IO_MANAGER, StoreIOManager
from lsc_platform.defs.jobs import asset_jobs
from lsc_platform.defs.keys import identifier
from lsc_platform.defs.lineage import Lineage
from lsc_platform.defs.metadata import quoted
from lsc_platform.defs.refresh_job import refresh_job
from lsc_platform.defs.resources import machine_resources, session_resource
from lsc_platform.defs.session import SESSION
from lsc_platform.errors import UserError
from lsc_platform.report.server import ADDRESS_VARIABLE, report_address
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import load_study, study_files


def build_definitions(folder: DataFolder) -> dg.Definitions:
    Store(folder)  # refuses a store of a later format
    parts, lineages, broken = [], dict[str, Lineage](), dict[str, str]()
    for name, path in study_files(folder).items():
        try:
            if twin := lineages.get(identifier(name)):
                raise UserError(f"Dagster cannot tell this name from {twin.study.name}. Rename the file.")
            lineage = Lineage(load_study(name, folder))
            parts.append(_study_definitions(lineage, folder))
            lineages[identifier(name)] = lineage
        except UserError as error:
            broken[name] = str(error) if str(path) in str(error) else f"{path}: {error}"
    taken = set(lineages)
    for name, problem in broken.items():
        prefix = re.sub(r"[^A-Za-z0-9_]", "_", name)
        while prefix in taken:
            prefix += "_broken"
        taken.add(prefix)
        parts.append(_broken_study(prefix, problem))
    names = [lineage.study.name for lineage in lineages.values()]
    shared = dg.Definitions(
        resources={
            **machine_resources(),
            SESSION: session_resource(folder, names),
            IO_MANAGER: StoreIOManager(folder, list(lineages.values())),
        },
        sensors=[observing_sensor(folder, names)],
        executor=dg.in_process_executor,  # the workers do the heavy work, so a process a step only costs time
    )
    return dg.Definitions.merge(shared, *parts)


def _study_definitions(lineage: Lineage, folder: DataFolder) -> dg.Definitions:
    study, absent = lineage.study, absent_data(lineage.study, folder)
    no_data = f"**No data yet.** {quoted(absent)}" if absent else ""
    job = refresh_job(study.name, no_data)

    def with_notes(spec: dg.AssetSpec) -> dg.AssetSpec:
        name = spec.key.path[-1]
        if no_data and name in ("texts", "report"):
            # Of all this, only the kind is in sight on the graph.
            return spec.replace_attributes(description=f"{no_data}\n\n{spec.description}", kinds={"no_data"})
        if name == "report" and (server := os.environ.get(ADDRESS_VARIABLE)):
            address = report_address(server, study.name)
            linked = spec.replace_attributes(description=f"[Open the report]({address})\n\n{spec.description}")
            return linked.merge_attributes(metadata={"open": dg.MetadataValue.url(address)})
        return spec

    return dg.Definitions(
        assets=dg.map_asset_specs(with_notes, study_assets(lineage, folder)),
        jobs=[job, *asset_jobs(lineage)],
        schedules=[nightly_schedule(study, folder, job, has_data=not absent)] if study.schedule else [],
        sensors=[change_sensor(study, folder, job)],
    )


def _broken_study(prefix: str, problem: str) -> dg.Definitions:
    """Stands where the study's group and job were, so that the UI shows why they are gone and the others stay."""
    description = f"**The study file has an error.** {quoted(problem)}"

    @dg.asset(key=[prefix, "error_in_study_file"], group_name=prefix, description=description, kinds={"toml"})
    def error_in_study_file() -> None:
        raise dg.Failure(problem, allow_retries=False)

    job = dg.define_asset_job(f"{prefix}_refresh", selection=[error_in_study_file], description=description)
    return dg.Definitions(assets=[error_in_study_file], jobs=[job])
