"""What the steps of one run share: each study's planner, the workers, and whoever is listening."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import dagster as dg

from lsc_platform.compute.events import Event, Failed, Listener
from lsc_platform.compute.workers import Workers
from lsc_platform.defs.keys import identifier, node_of
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.run_log import RunLog
from lsc_platform.errors import UserError
from lsc_platform.files.faults import as_user_error
from lsc_platform.store.artefacts import Node
from lsc_platform.store.runs import forget_attempts, note_attempt
from lsc_platform.study.folder import DataFolder

SESSION = "session"


@contextmanager
def plain_failures() -> Iterator[None]:
    """Show what the user can mend as its message, at the top of the step's error."""
    try:
        yield
    except Exception as error:
        if explained := as_user_error(error):
            raise dg.Failure(str(explained), allow_retries=False) from None
        raise


@dataclass
class Session:
    folder: DataFolder
    workers: Workers
    listener: Listener = lambda event: None
    has_driver: bool = False
    planners: dict[str, Planner] = field(default_factory=dict)

    def planner(self, study: str) -> Planner:
        """A run reads the study file and observes the sources once."""
        if study not in self.planners:
            self.planners[study] = Planner.load(study, self.folder)
        return self.planners[study]

    def listener_for(self, instance: dg.DagsterInstance, run: dg.DagsterRun, step_key: str | None = None) -> Listener:
        """Tells both the run's log and the session's own listener."""
        log = RunLog(instance, run, step_key)

        def tell(event: Event) -> None:
            self.listener(event)
            log(event)

        return tell

    @contextmanager
    def step(self, context: dg.AssetExecutionContext, study: str, node: Node) -> Iterator[tuple[Planner, Listener]]:
        """Puts a step's failure on record in the store."""
        planner, step_key = self.planner(study), context.op_execution_context.op.name
        with plain_failures():
            try:
                yield planner, self.listener_for(context.instance, context.run, step_key)
            except Exception as error:
                self.listener(Failed(node, _in_words(error, node)))
                if planner.statuses()[node].artefact is None:
                    with suppress(OSError):  # on a full disk, the attempt without its message still counts
                        note_attempt(planner.store, study, node, context.run.run_id, str(as_user_error(error) or error))
                raise

    def planned_nodes(self, instance: dg.DagsterInstance, run_id: str, studies: list[str]) -> dict[str, list[Node]]:
        """The partitions of these studies that a run is to materialise."""
        names, planned = {identifier(name): name for name in studies}, dict[str, list[Node]]()
        for entry in instance.all_logs(run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED):
            data = entry.get_dagster_event().asset_materialization_planned_data
            prefix, asset = data.asset_key.path[0], data.asset_key.path[-1]
            if prefix in names and asset in (lineage := self.planner(names[prefix]).lineage).assets:
                node = node_of(asset, data.partition if lineage.assets[asset].by != "study" else None)
                if node not in lineage.all_nodes:
                    raise UserError(f"{names[prefix]} no longer has {node}. Reload the definitions.")
                planned.setdefault(names[prefix], []).append(node)
        return planned

    @contextmanager
    def attempting(self, instance: dg.DagsterInstance, run_id: str, planned: dict[str, list[Node]]) -> Iterator[None]:
        """As in Dagster, a planned partition has failed if its run ends without it, unless the user stopped the run."""
        for study, nodes in planned.items():
            for node in nodes:
                note_attempt(self.planner(study).store, study, node, run_id)
        try:
            yield
        finally:
            run = instance.get_run_by_id(run_id)
            if run and run.status in (dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED):
                for study in planned:
                    forget_attempts(self.planner(study).store, run_id)


def _in_words(error: Exception, node: Node) -> Exception:
    """The error in a form that another process can receive and show."""
    if isinstance(error, UserError):
        return error
    if explained := as_user_error(error):
        return UserError(f"{node} could not be stored: {explained}")
    return RuntimeError(f"{node} failed.\n{''.join(traceback.format_exception(error))}")
