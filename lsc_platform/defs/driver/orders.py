"""One run that the driver asks for, and how a runner carries it out."""

from collections.abc import Iterator
from dataclasses import dataclass

import dagster as dg

from lsc_platform.compute.events import Built, Event, Failed, Listener, Reused
from lsc_platform.compute.workers import Workers
from lsc_platform.defs.driver.launching import execute
from lsc_platform.defs.factory import study_assets
from lsc_platform.defs.io_manager import IO_MANAGER, StoreIOManager
from lsc_platform.defs.jobs import asset_jobs
from lsc_platform.defs.keys import asset_job_name, asset_key, partition_key
from lsc_platform.defs.planner import Observation, Planner
from lsc_platform.defs.session import SESSION, Session
from lsc_platform.files.faults import as_user_error
from lsc_platform.store.artefacts import Node
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study


@dataclass(frozen=True)
class Order:
    """It carries the driver's settings and observations, so that all runs of a refresh see the same ones."""

    run_id: str
    nodes: list[Node]
    study: Study
    folder: DataFolder
    observations: dict[Node, Observation]
    parent_run_id: str | None

    @property
    def tags(self) -> dict[str, str]:
        """For the UI's list of runs, which names only the job."""
        parent = {"lsc/launched_by": self.parent_run_id[:8]} if self.parent_run_id else {}
        return {"lsc/assets": " ".join(node.asset for node in self.nodes), **parent}


class Runner:
    """Executes runs one after another, and keeps the study's definitions and planner in between."""

    def __init__(self, instance: dg.DagsterInstance, workers: Workers, listener: Listener) -> None:
        self.workers, self.listener = workers, listener
        self._instance = instance
        self._definitions: dg.Definitions | None = None
        self._planner: Planner | None = None
        self._session: Session
        self._heard: list[Event] = []

    def carry_out(self, order: Order) -> list[Exception]:
        """The errors of the run, other than failed blocking checks."""
        study = order.study
        if self._planner is None or self._planner.observations != order.observations:
            self._planner = Planner(study, order.folder, order.observations)
        planner = self._planner
        self._session = Session(order.folder, self.workers, self._hear, has_driver=True, planners={study.name: planner})
        self._definitions, self._heard = self._definitions or self._define(planner), []
        first = order.nodes[0]
        result = execute(
            self._definitions.resolve_job_def(asset_job_name(study, planner.lineage.assets[first.asset])),
            self._instance,
            planner.store,
            order.run_id,
            assets=[asset_key(study, node.asset) for node in order.nodes],
            partition=partition_key(first),
            tags=order.tags,
        )
        errors = [event.error for event in self._heard if isinstance(event, Failed)]
        if errors:
            self._planner = None  # what it has sighted may be the cause
        return errors or self._errors_outside_steps(result, study)

    def _hear(self, event: Event) -> None:
        self._heard.append(event)
        self.listener(event)

    def _define(self, planner: Planner) -> dg.Definitions:
        @dg.resource
        def session(context: dg.InitResourceContext) -> Iterator[Session]:
            assert context.run
            planned = self._session.planned_nodes(self._instance, context.run.run_id, [planner.study.name])
            with self._session.attempting(self._instance, context.run.run_id, planned):
                yield self._session

        return dg.Definitions(
            assets=study_assets(planner.lineage, planner.folder),
            jobs=asset_jobs(planner.lineage),
            resources={SESSION: session, IO_MANAGER: StoreIOManager(planner.folder, [planner.lineage])},
            executor=dg.in_process_executor,
        )

    def _errors_outside_steps(self, result: dg.JobExecutionResult, study: Study) -> list[Exception]:
        """Those of the IO manager or of Dagster's own storage. A step that ended well and failed was blocked."""
        ended = (event.node for event in self._heard if isinstance(event, Built | Reused))
        blocked = {asset_key(study, node.asset).to_python_identifier() for node in ended}
        failures = [event for event in result.all_events if event.is_failure]
        errors: list[Exception] = []
        for event in [event for event in failures if event.step_key] or failures:
            error = getattr(event.event_specific_data, "error", None)
            if error and event.step_key not in blocked:
                innermost = error
                while innermost.cause:
                    innermost = innermost.cause
                errors.append(as_user_error(RuntimeError(innermost.message)) or RuntimeError(error.to_string()))
        return errors
