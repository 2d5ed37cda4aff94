"""The driver: launch runs for the partitions that are outdated, until all are current or cannot be."""

import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from queue import Empty, SimpleQueue
from time import monotonic

import dagster as dg

from lsc_platform.compute.events import Event, Launched, Listener, Planned
from lsc_platform.compute.workers import KILLED, Workers
from lsc_platform.contextual.settling import settle_study
from lsc_platform.defs.driver.batching import next_runs
from lsc_platform.defs.driver.history import History, new_observations
from lsc_platform.defs.driver.liveness import close_as_stopped, close_dead_runs
from lsc_platform.defs.driver.orders import Order, Runner
from lsc_platform.defs.driver.runners import OwnRunner, Runners
from lsc_platform.defs.planner import Planner, Status
from lsc_platform.defs.recipes import GPU_POOL
from lsc_platform.defs.sources import encoder
from lsc_platform.errors import ChangedMeanwhileError, UserError
from lsc_platform.files.faults import as_user_error
from lsc_platform.store.artefacts import Artefacts, Node
from lsc_platform.store.code import require_same_code
from lsc_platform.store.runs import in_use
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

# A round is repeated if the user's files changed during it, or another run got in its way.
_MOST_ROUNDS = 3
_SECONDS_BETWEEN_INSPECTIONS = 3


def prepare(planner: Planner, nodes: list[Node], settle_encoder: Callable[[], object]) -> None:
    """Report every missing corpus, pipeline, model and device before any long work."""
    if obstacles := planner.obstacles(nodes):
        raise UserError("\n".join(obstacles))
    statuses = planner.statuses()
    if any(encoder.name in planner.lineage.deps(node.asset) and not statuses[node].artefact for node in nodes):
        settle_encoder()
        planner.look_again()


def _settle_in(runner: Runner, study: Study, folder: DataFolder) -> None:
    settle_study(study, folder, runner.workers, runner.listener)


class Driver:
    def __init__(
        self,
        planner: Planner,
        instance: dg.DagsterInstance,
        workers: Workers,
        listener: Listener,
        run_id: str | None = None,
    ) -> None:
        """`run_id` is that of the run which this driver works in."""
        self._planner, self._instance, self._workers = planner, instance, workers
        self._listener, self._run_id = listener, run_id
        self._history = History(instance, planner)
        self._news: SimpleQueue[Event | Future[list[Exception]]] = SimpleQueue()
        self._running: dict[Future[list[Exception]], Order] = {}

    def has_work(self, targets: Iterable[Node]) -> bool:
        statuses = self._planner.statuses()
        return not all(self._is_in_sync(statuses[node]) for node in self._planner.lineage.with_upstream(targets))

    def refresh(self, targets: Iterable[Node]) -> None:
        """After a failure, all that does not depend on it still finishes."""
        planner, nodes = self._planner, self._planner.lineage.with_upstream(targets)
        with in_use(planner.store):
            close_dead_runs(self._instance, planner.store)
            self._observe_and_publish()
            errors = self._build(nodes) if self.has_work(nodes) else []
        errors += self._blocks(nodes)
        for error in errors:
            if not isinstance(error, UserError):
                raise error
        if errors:
            raise UserError("\n".join(dict.fromkeys(map(str, errors))))
        if not set(nodes) <= {item.node for item in planner.current()}:
            raise UserError(
                f"The files of {planner.study.name} kept changing during the run. Run again once they rest."
            )

    def _blocks(self, nodes: list[Node]) -> list[UserError]:
        """The failed blocking checks that kept one of the nodes from being built."""
        needed = {each for node in nodes for each in self._planner.lineage.upstream(node)}
        inputs = Artefacts(tuple(item for item in self._planner.current() if item.node in needed))
        return [UserError(finding) for finding in inputs.blocks()]

    def _observe_and_publish(self) -> None:
        for observation in new_observations(self._instance, self._planner):
            self._instance.report_runless_asset_event(observation)
        self._history.forget(self._planner.lineage.source_nodes)
        self._planner.publish()

    def _build(self, nodes: list[Node]) -> list[Exception]:
        planner = self._planner
        try:
            with self._open_runners() as runners:
                for _ in range(_MOST_ROUNDS):
                    prepare(planner, nodes, partial(self._settle_encoder, runners))
                    self._observe_and_publish()
                    errors = self._round(nodes, runners)
                    was_disturbed = any(isinstance(error, ChangedMeanwhileError) for error in errors)
                    has_changed = planner.look_again() or was_disturbed
                    self._observe_and_publish()
                    if not has_changed and (errors or self._blocks(nodes) or not self.has_work(nodes)):
                        break
        finally:
            for order in self._running.values():  # whose runners have just been killed
                close_as_stopped(self._instance, planner.store, order.run_id)
        return errors

    def _open_runners(self) -> Runners | OwnRunner:
        if self._instance.is_ephemeral:
            return OwnRunner(self._instance, self._workers, self._listener)
        return Runners(self._instance, self._workers, self._news.put)

    def _settle_encoder(self, runners: Runners | OwnRunner) -> None:
        settling = runners.submit(partial(_settle_in, study=self._planner.study, folder=self._planner.folder), GPU_POOL)
        assert settling
        runners.warm_up(len(self._planner.lineage.nodes("corpus")))
        try:
            settling.result()
        except BrokenExecutor:
            raise UserError(KILLED) from None

    def _round(self, nodes: list[Node], runners: Runners | OwnRunner) -> list[Exception]:
        """Each partition is launched at most once."""
        launched: set[Node] = set()
        errors: list[Exception] = []
        while True:
            require_same_code()
            statuses = self._planner.statuses()
            running = {node for order in self._running.values() for node in order.nodes}
            in_sync = [node for node in nodes if node not in running and self._is_in_sync(statuses[node])]
            taken = launched.union(in_sync)
            waiting = [node for node in nodes if node not in taken]
            if not launched:
                self._listener(Planned(in_sync, waiting))
            for batch in next_runs(self._planner.lineage, waiting, running, self._sound(in_sync, statuses)):
                if self._launch(batch, runners):
                    launched.update(batch)
            if not self._running:
                return errors
            errors += self._wait_for_a_run()

    def _is_in_sync(self, status: Status) -> bool:
        """Current in the store, and shown as such by Dagster."""
        return status.artefact is not None and status.failure is None and self._history.has(status.artefact)

    def _sound(self, in_sync: list[Node], statuses: dict[Node, Status]) -> set[Node]:
        """Those that may be built on. A blocking check holds within one run only, so we honour it here."""
        sound: set[Node] = set()
        for node in in_sync:
            artefact = statuses[node].artefact
            if artefact and not artefact.is_blocked and sound.issuperset(self._planner.lineage.upstream(node)):
                sound.add(node)
        return sound

    def _launch(self, nodes: list[Node], runners: Runners | OwnRunner) -> bool:
        planner = self._planner
        order = Order(str(uuid.uuid4()), nodes, planner.study, planner.folder, planner.observations, self._run_id)
        future = runners.submit(partial(Runner.carry_out, order=order), planner.lineage.pool(nodes[0].asset))
        if future:
            self._running[future] = order
            self._listener(Launched(order.run_id, nodes))
            future.add_done_callback(self._news.put)
        return future is not None

    def _wait_for_a_run(self) -> list[Exception]:
        """Pass on the runners' events until a run ends, and give its errors."""
        inspected = monotonic()
        while True:
            if monotonic() - inspected > _SECONDS_BETWEEN_INSPECTIONS:
                self._inspect_runs()
                inspected = monotonic()
            try:
                news = self._news.get(timeout=_SECONDS_BETWEEN_INSPECTIONS)
            except Empty:
                continue
            if isinstance(news, Future):
                return self._outcome(news)
            self._listener(news)

    def _inspect_runs(self) -> None:
        """A dead run may hold the pool that one of ours waits for, and the UI cannot signal our processes to stop."""
        close_dead_runs(self._instance, self._planner.store)
        ours = [order.run_id for order in self._running.values()] + ([self._run_id] if self._run_id else [])
        stopping = [dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED]
        if self._instance.get_runs_count(dg.RunsFilter(run_ids=ours, statuses=stopping)):
            raise dg.DagsterExecutionInterruptedError

    def _outcome(self, future: Future[list[Exception]]) -> list[Exception]:
        self._history.forget(self._running.pop(future).nodes)
        try:
            return future.result()
        except Exception as error:
            close_dead_runs(self._instance, self._planner.store)
            return [UserError(KILLED) if isinstance(error, BrokenExecutor) else as_user_error(error) or error]
