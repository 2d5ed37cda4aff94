"""The processes that the driver's runs take place in. They share one pool of workers."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from typing import Any, Self

import dagster as dg

from lsc_platform.compute.events import Listener
from lsc_platform.compute.processes import kill_processes, start_processes
from lsc_platform.compute.sharing import Loan, lend
from lsc_platform.compute.workers import Workers
from lsc_platform.defs.driver.orders import Runner
from lsc_platform.defs.unexported import InstanceRef

# A run mostly waits for workers, but it holds Dagster and a table or two in memory meanwhile.
_MOST_RUNNERS = 12
_runner_of_this_process: Runner | None = None


def _in_runner[T](task: Callable[[Runner], T], instance: InstanceRef, loan: Loan) -> T:
    global _runner_of_this_process
    if _runner_of_this_process is None:
        _runner_of_this_process = Runner(dg.DagsterInstance.from_ref(instance), loan.workers(), loan.tell)
    return task(_runner_of_this_process)


class Runners:
    """Each is started when first needed and used again, since importing costs more than most steps do.

    A pool has a runner of its own, so the encoder is loaded once. `listener` is called on other threads.
    """

    def __init__(self, instance: dg.DagsterInstance, workers: Workers, listener: Listener) -> None:
        self._instance, self._workers, self._listener = instance, workers, listener
        self._count = _MOST_RUNNERS if workers.cluster else min(workers.processes + 1, _MOST_RUNNERS)
        self._processes: dict[str | int, Executor] = {}
        self._tasks: dict[str | int, Future[Any]] = {}
        self._loan: Loan | None = None
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            kill_processes(process)
        self._closing.close()

    def warm_up(self, count: int) -> None:
        """Start runners that will be needed, while something else is being waited for."""
        for name in set(range(min(count, self._count))) - self._processes.keys():
            self._processes[name] = start_processes(1)
            self._send(name, lambda runner: None)

    def submit[T](self, task: Callable[[Runner], T], pool: str | None) -> Future[T] | None:
        """None if no runner is free for it."""
        names: list[str | int] = [pool] if pool else list(range(self._count))
        name = next((name for name in names if name not in self._tasks or self._tasks[name].done()), None)
        if name is None:
            return None
        has_died = name in self._tasks and isinstance(self._tasks[name].exception(), BrokenExecutor)
        if has_died or name not in self._processes:
            self._processes[name] = start_processes(1)
        self._tasks[name] = self._send(name, task)
        return self._tasks[name]

    def _send[T](self, name: str | int, task: Callable[[Runner], T]) -> Future[T]:
        self._loan = self._loan or self._closing.enter_context(lend(self._workers, self._listener))
        return self._processes[name].submit(_in_runner, task, self._instance.get_ref(), self._loan)


class OwnRunner:
    """Other processes cannot reach an instance that lives in memory, so its runs take place here, one by one."""

    def __init__(self, instance: dg.DagsterInstance, workers: Workers, listener: Listener) -> None:
        self._runner = Runner(instance, workers, listener)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def warm_up(self, count: int) -> None:
        pass

    def submit[T](self, task: Callable[[Runner], T], pool: str | None) -> Future[T]:
        done: Future[T] = Future()
        done.set_result(task(self._runner))
        return done
