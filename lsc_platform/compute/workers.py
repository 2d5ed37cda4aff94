"""Map work over shards, replicas and batches: in local processes, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from contextlib import ExitStack
from typing import Any, Literal, Self, cast, get_args

import loky

from lsc_platform.compute.events import Progress
from lsc_platform.compute.processes import kill_processes, start_processes
from lsc_platform.errors import UserError

Device = Literal["auto", "cuda", "mps", "cpu"]

KILLED = "A process was killed, most likely for lack of memory. Run again with fewer --workers; finished work is kept."
# Each process gets one core, so libraries must not start threads of their own.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def device_of_the_environment() -> str:
    return os.environ.get("LSC_DEVICE") or "auto"


def known_device(name: str) -> Device:
    if name not in get_args(Device):
        raise UserError(f'"{name}" is no device. Use one of: {", ".join(get_args(Device))}.')
    return cast(Device, name)


class Workers:
    """One pool that all steps share. It starts when the first task comes, unless another process lends it."""

    def __init__(
        self,
        processes: int | None = None,
        cluster: str | None = None,
        device: Device = "auto",
        borrowed: Executor | None = None,
    ) -> None:
        self.processes: int = processes or loky.cpu_count()
        self.cluster = cluster
        self.device = device
        self._pool = borrowed
        self._gpu_pool: Executor | None = None
        self._client: Any = None
        self._closing = ExitStack()
        self._closed = False
        self._starting = threading.Lock()

    @classmethod
    def from_environment(cls) -> Self:
        """For work outside a run, which is small enough for this machine. LSC_DEVICE still counts."""
        return cls(device=known_device(device_of_the_environment()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._closed = True
            self._closing.close()

    def map[T](
        self,
        task: str,
        calls: Sequence[Callable[[], T]],
        report: Callable[[Progress], None] | None = None,
        weights: Sequence[float] | None = None,
        encoder: bool = False,
        gpus: int = 1,
    ) -> list[T]:
        """Each call's result, in order.

        Encoder calls go to a cluster's GPU workers, or to a process for each of several `gpus`, or run right here.
        """
        if not calls:
            return []
        weights = [max(weight, 1) for weight in weights or [1] * len(calls)]
        results: dict[int, T] = {}
        done, total = 0.0, sum(weights)
        first_result: tuple[float, float] | None = None  # its time, and the work done by then
        if report:
            report(Progress(task, 0, total, waiting_for=self._missing_worker(encoder)))
        if encoder and not self.cluster and gpus == 1:
            finished: Iterator[tuple[int, T]] = enumerate(call() for call in calls)
        else:
            finished = self._as_finished(self._executor(encoder, gpus), calls)
        for number, result in finished:
            results[number] = result
            done += weights[number]
            # The pace is taken from the first result on: before it, we may have queued behind other steps.
            first_result = first_result or (time.monotonic(), done)
            since, done_before = first_result
            pace = (time.monotonic() - since) / (done - done_before) if done > done_before else None
            if report:
                report(Progress(task, done, total, None if pace is None else pace * (total - done)))
        return [results[number] for number in range(len(calls))]

    def _executor(self, encoder: bool, gpus: int) -> Executor:
        with self._starting:
            if self._closed:
                raise UserError("The run was stopped.")
            if self.cluster:
                resources = {"GPU": 1} if self._needs_gpu_worker(encoder) else None
                executor: Executor = self._connected().get_executor(pure=False, resources=resources)
                return executor
            if encoder:
                self._gpu_pool = self._gpu_pool or self._start(gpus)
                return self._gpu_pool
            self._pool = self._pool or self._start(self.processes, _ONE_THREAD)
            return self._pool

    def _start(self, count: int, environment: dict[str, str] | None = None) -> Executor:
        pool = start_processes(count, environment)
        self._closing.callback(kill_processes, pool)
        return pool

    def _needs_gpu_worker(self, encoder: bool) -> bool:
        return bool(self.cluster and encoder and self.device != "cpu")

    def _missing_worker(self, encoder: bool) -> str | None:
        """Dask holds a call until a worker fits it, as when GPU jobs are still queued. The user should know why."""
        if not self._needs_gpu_worker(encoder):
            return None
        with self._starting:
            workers = self._connected().scheduler_info(n_workers=-1)["workers"].values()
        if any(worker["resources"].get("GPU") for worker in workers):
            return None
        return (
            f"a worker at {self.cluster} that declares a GPU. If none is queued, start one with --resources GPU=1, "
            "or stop and encode on the cluster's processors with --device cpu."
        )

    def _connected(self) -> Any:
        if self._client is None:
            self._client = self._connect()
            self._closing.callback(self._client.close)
        return self._client

    def _connect(self) -> Any:
        try:
            from distributed import Client

            return Client(self.cluster, set_as_default=False, timeout=20)
        except ImportError:
            command = 'pip install -c constraints.txt -e ".[cluster]"'
            raise UserError(f"A cluster needs Dask. In the checkout, run: {command}") from None
        except OSError:
            raise UserError(f"No Dask scheduler answers at {self.cluster}. Start it, or mend the address.") from None

    def _as_finished[T](self, executor: Executor, calls: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
        futures: dict[Future[T], int] = {}
        try:
            futures = {executor.submit(call): number for number, call in enumerate(calls)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BrokenExecutor:
            self._forget(executor)
            raise UserError(KILLED) from None
        except Exception:  # an interrupt needs none of this, as it ends the whole pool
            for future in futures:
                future.cancel()
            raise

    def _forget(self, broken: Executor) -> None:
        """So that the next task starts a new pool."""
        with self._starting:
            if self._pool is broken:
                self._pool = None
            if self._gpu_pool is broken:
                self._gpu_pool = None
