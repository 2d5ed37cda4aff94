"""Bring assets up to date: every partition whose inputs are ready runs at once, on one pool of workers."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue

from lsc_platform.errors import UserError
from lsc_platform.pipeline.building import build
from lsc_platform.pipeline.graph import Graph
from lsc_platform.pipeline.publishing import publish
from lsc_platform.runtime.artefacts import Artefact, Artefacts, Node
from lsc_platform.runtime.turns import taking_turn
from lsc_platform.runtime.workers import Progress, Workers

# Stages mostly wait for workers, but each holds a shard or a table in memory meanwhile.
_MIN_STAGES_AT_ONCE = 6


@dataclass(frozen=True)
class Working:
    node: Node
    progress: Progress


@dataclass(frozen=True)
class Ready:
    artefact: Artefact
    computed: bool


@dataclass(frozen=True)
class Failed:
    node: Node
    error: BaseException


Event = Working | Ready | Failed


def refresh(graph: Graph, targets: Iterable[Node], workers: Workers) -> Iterator[Event]:
    """Build what is not current. After a failure, all that does not depend on it still finishes."""
    with graph.store.in_use():
        plan = graph.plan(targets)
        _prepare(graph, plan, workers)
        errors = []
        for event in _Run(graph, plan, workers).events():
            if isinstance(event, Failed):
                errors.append(event.error)
            yield event
        _raise_if_any(errors)


def _prepare(graph: Graph, plan: list[Node], workers: Workers) -> None:
    """Report every missing corpus, pipeline, model and device before any long work."""
    statuses = graph.statuses(plan)
    _raise_if_any([UserError(status.obstacle) for status in statuses.values() if status.obstacle])
    outdated = {node.asset: node for node, status in statuses.items() if status.state != "current"}
    for asset, node in outdated.items():
        if prepares := graph.stages[asset].prepares:
            prepares(graph.place(node), workers)


def _raise_if_any(errors: list[BaseException] | list[UserError]) -> None:
    for error in errors:
        if not isinstance(error, UserError):
            raise error
    if errors:
        raise UserError("\n".join(dict.fromkeys(map(str, errors))))


class _Run:
    def __init__(self, graph: Graph, plan: list[Node], workers: Workers) -> None:
        self._graph, self._workers = graph, workers
        self._waiting = {node: graph.upstream(node) for node in plan}
        self._running: set[Node] = set()
        self._ready: dict[Node, Artefact] = {}
        self._queue: SimpleQueue[Event] = SimpleQueue()
        self._controlled: set[Node] = set()
        for node, upstream in self._waiting.items():
            if graph.stages[node.asset].is_control or self._controlled.intersection(upstream):
                self._controlled.add(node)

    def events(self) -> Iterator[Event]:
        self._start_what_can_run()
        while self._running:
            event = self._queue.get()
            if not isinstance(event, Working):
                node = event.node if isinstance(event, Failed) else event.artefact.node
                self._running.remove(node)
                if isinstance(event, Ready):
                    self._ready[node] = event.artefact
                self._start_what_can_run()
            yield event

    def _start_what_can_run(self) -> None:
        startable = [node for node, inputs in self._waiting.items() if all(each in self._ready for each in inputs)]
        raw = [node for node in startable if node not in self._controlled]
        # Raw tables never wait for the controls: those start when nothing raw is left.
        chosen = raw if raw or self._running - self._controlled else startable
        room = max(_MIN_STAGES_AT_ONCE, 2 * self._workers.processes) - len(self._running)
        for node in chosen if self._workers.cluster else chosen[:room]:
            inputs = Artefacts(tuple(self._ready[each] for each in self._waiting.pop(node)))
            self._running.add(node)
            threading.Thread(target=self._build, args=(node, inputs), daemon=True).start()

    def _build(self, node: Node, inputs: Artefacts) -> None:
        try:
            with taking_turn():
                artefact, computed = build(
                    self._graph,
                    node,
                    inputs,
                    self._workers,
                    lambda progress: self._queue.put(Working(node, progress)),
                )
                publish(self._graph, node.asset)
            self._queue.put(Ready(artefact, computed))
        except OSError as error:
            remedy = "Free disk space or mend the permissions, and run again; earlier results are whole."
            self._queue.put(Failed(node, UserError(f"{node} could not be stored: {error}. {remedy}")))
        except BaseException as error:
            self._queue.put(Failed(node, error))
