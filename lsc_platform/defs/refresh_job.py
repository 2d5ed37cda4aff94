"""The job `<study>_refresh`: the driver as a run, whose log links to the asset runs that it launches."""

import dagster as dg
from pydantic import Field

from lsc_platform.defs.driver import Driver
from lsc_platform.defs.driver.liveness import REFRESH_OP_SUFFIX
from lsc_platform.defs.keys import identifier
from lsc_platform.defs.notices import notices
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.session import SESSION, Session, plain_failures
from lsc_platform.store.artefacts import Node


class RefreshConfig(dg.Config):
    assets: list[str] = Field(default=[], description="Build only these and their inputs.")
    only_built: bool = Field(default=False, description="Leave alone the partitions that were never built.")


def refresh_job(study: str, note: str = "") -> dg.JobDefinition:
    @dg.op(name=identifier(study) + REFRESH_OP_SUFFIX, required_resource_keys={SESSION})
    def refresh_assets(context: dg.OpExecutionContext, config: RefreshConfig) -> None:
        session: Session = getattr(context.resources, SESSION)
        instance, run = context.instance, context.run
        with plain_failures():
            planner = session.planner(study)
            listener = session.listener_for(instance, run, context.op.name)
            try:
                Driver(planner, instance, session.workers, listener, run.run_id).refresh(_targets(planner, config))
            except KeyboardInterrupt, dg.DagsterExecutionInterruptedError:
                instance.report_run_canceling(run)  # or Dagster would take Ctrl-C for a failure
                raise
            for notice in notices(planner):
                context.log.warning(notice)

    @dg.job(
        name=f"{identifier(study)}_refresh",
        description=note or f"Bring {study} up to date, reusing all that is current.",
        executor_def=dg.in_process_executor,
    )
    def job() -> None:
        refresh_assets()

    return job


def run_config(study: str, config: RefreshConfig) -> dg.RunConfig:
    return dg.RunConfig(ops={identifier(study) + REFRESH_OP_SUFFIX: config})


def _targets(planner: Planner, config: RefreshConfig) -> list[Node]:
    asked = [node for asset in config.assets for node in planner.lineage.targets(asset)] or planner.lineage.targets()
    return renewable(planner, asked) if config.only_built else asked


def renewable(planner: Planner, nodes: list[Node]) -> list[Node]:
    """Those that were built before, and can be again without building anything for the first time.

    A language that has gained a period or a route is left whole, as a part of it would withdraw the rest's results.
    """
    lineage, built = planner.lineage, set(planner.store.built_nodes(planner.study.name))
    known = [node for node in nodes if node in built]
    grown = {node.language for node in known if node.language and not built.issuperset(lineage.upstream(node))}
    usable = {node for node in built if node.language not in grown}
    return [node for node in known if usable.issuperset(lineage.with_upstream([node]))]
