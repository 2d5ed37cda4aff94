"""Map work over shards, replicas and batches: in local processes, or on a Dask cluster."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from contextlib import ExitStack
from typing import Any, Literal, Self, TypeVar

import loky

from lsc_platform.compute.events import Progress
from lsc_platform.compute.processes import kill_processes, start_processes
from lsc_platform.errors import UserError

T = TypeVar("T")
Device = Literal["auto", "cuda", "mps", "cpu"]

KILLED = "A process was killed, most likely for lack of memory. Run again with fewer --workers; finished work is kept."
# Each process gets one core, so libraries must not start threads of their own.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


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
        self._client: Any = None
        self._closing = ExitStack()
        self._closed = False
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._closed = True
            self._closing.close()

    def map(
        self,
        task: str,
        calls: Sequence[Callable[[], T]],
        report: Callable[[Progress], None] | None = None,
        weights: Sequence[float] | None = None,
        encoder: bool = False,
    ) -> list[T]:
        """Each call's result, in order. Encoder calls go to a GPU worker, or run one by one right here."""
        if not calls:
            return []
        weights = [max(weight, 1) for weight in weights or [1] * len(calls)]
        results: dict[int, T] = {}
        done, total = 0.0, sum(weights)
        marks: list[tuple[float, float]] = []
        if report:
            report(Progress(task, 0, total))
        is_here = encoder and not self.cluster
        for number, result in enumerate(call() for call in calls) if is_here else self._pooled(calls, encoder):
            results[number] = result
            done += weights[number]
            # The pace is taken from the first result on: before it, we may have queued behind other steps.
            marks = [*marks[:1], (time.monotonic(), done)]
            seconds, work = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
            if report:
                report(Progress(task, done, total, seconds / work * (total - done) if work else None))
        return [results[number] for number in range(len(calls))]

    def _pooled(self, calls: Sequence[Callable[[], T]], encoder: bool) -> Iterator[tuple[int, T]]:
        executor = self._executor(encoder)
        futures: dict[Future[T], int] = {}
        try:
            futures = {executor.submit(call): number for number, call in enumerate(calls)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BrokenExecutor:
            raise UserError(KILLED) from None
        except Exception:  # an interrupt needs none of this, as it ends the whole pool
            for future in futures:
                future.cancel()
            raise

    def _executor(self, encoder: bool) -> Executor:
        with self._starting:
            if self._closed:
                raise UserError("The run was stopped.")
            if self.cluster:
                return self._cluster_executor(encoder)
            if self._pool is None:
                self._pool = start_processes(self.processes, _ONE_THREAD)
                self._closing.callback(kill_processes, self._pool)
            return self._pool

    def _cluster_executor(self, encoder: bool) -> Executor:
        if self._client is None:
            self._client = self._connect()
            self._closing.callback(self._client.close)
        resources = {"GPU": 1} if encoder and self.device != "cpu" else None
        if resources:
            workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
            if not any(worker["resources"].get("GPU") for worker in workers):
                raise UserError(
                    f"No worker at {self.cluster} declares a GPU. Start one with --resources GPU=1, "
                    "or encode on the cluster's processors with --device cpu."
                )
        executor: Executor = self._client.get_executor(pure=False, resources=resources)
        return executor

    def _connect(self) -> Any:
        try:
            from distributed import Client

            return Client(self.cluster, set_as_default=False, timeout=20)
        except ImportError:
            raise UserError('A cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None
        except OSError:
            raise UserError(f"No Dask scheduler answers at {self.cluster}. Start it, or mend the address.") from None
