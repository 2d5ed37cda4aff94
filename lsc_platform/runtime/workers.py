"""Map work over shards, replicas and batches: in local processes, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar

import loky

from lsc_platform.errors import UserError
from lsc_platform.runtime.turns import waiting

T = TypeVar("T")
Device = Literal["auto", "cuda", "mps", "cpu"]

# Each process gets one core, so libraries must not start threads of their own.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
# loky replaces a worker that has grown by this much. Its default is less than one spaCy pipeline.
_WORKER_GROWTH = {"LOKY_MAX_MEMORY_LEAK_SIZE": "3e9"}


@dataclass(frozen=True)
class Progress:
    task: str
    done: float
    total: float
    seconds_left: float | None = None

    def __str__(self) -> str:
        text = f"{self.task}: {self.done / self.total:.0%}"
        if not self.seconds_left:
            return text
        minutes, seconds = divmod(round(self.seconds_left), 60)
        return f"{text}, ETA {minutes}:{seconds:02}"


def _exit_with_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Workers:
    """One pool that every stage of a run shares. It starts when the first task comes."""

    def __init__(self, processes: int | None = None, cluster: str | None = None, device: Device = "auto"):
        self.processes: int = processes or loky.cpu_count()
        self.cluster = cluster
        self.device = device
        self._pool: Any = None
        self._closed = False
        self._starting = threading.Lock()
        self._encoding = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._closed = True
            if self._pool is not None:
                self._pool.close() if self.cluster else self._pool.shutdown(kill_workers=True)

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
        is_here = encoder and not self.cluster
        with self._starting:
            self._require_open()
            if self._pool is None and not is_here:
                self._pool = self._start()
        weights = [max(weight, 1) for weight in weights or [1] * len(calls)]
        results: dict[int, T] = {}
        done, total = 0.0, sum(weights)
        marks: list[tuple[float, float]] = []
        if report:
            report(Progress(task, 0, total))
        finished = self._here(calls) if is_here else self._pooled(calls, encoder)
        with waiting():
            for number, result in finished:
                results[number] = result
                done += weights[number]
                # The pace is taken from the first result on: before it, we may have queued behind other stages.
                marks = [*marks[:1], (time.monotonic(), done)]
                seconds, work = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
                if report:
                    report(Progress(task, done, total, seconds / work * (total - done) if work else None))
        return [results[number] for number in range(len(calls))]

    def _here(self, calls: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
        for number, call in enumerate(calls):
            with self._encoding:
                self._require_open()
                yield number, call()

    def _pooled(self, calls: Sequence[Callable[[], T]], encoder: bool) -> Iterator[tuple[int, T]]:
        executor = self._cluster_executor(encoder) if self.cluster else self._pool
        futures: dict[Future[T], int] = {}
        try:
            futures = {executor.submit(call): number for number, call in enumerate(calls)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except loky.BrokenProcessPool as error:
            raise UserError(
                "A worker process was killed, most likely for lack of memory. "
                "Run again with fewer --workers; finished work is kept."
            ) from error
        finally:
            if not self._closed:
                for future in futures:
                    future.cancel()

    def _require_open(self) -> None:
        if self._closed:
            raise UserError("The run was stopped.")

    def _start(self) -> Any:
        if not self.cluster:
            return loky.ProcessPoolExecutor(
                self.processes,
                initializer=_exit_with_parent,
                initargs=(os.getpid(),),
                env=_ONE_THREAD | _WORKER_GROWTH,
            )
        try:
            from distributed import Client

            return Client(self.cluster, set_as_default=False, timeout=20)
        except ImportError:
            raise UserError('A cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None
        except OSError:
            raise UserError(f"No Dask scheduler answers at {self.cluster}. Start it, or mend the address.") from None

    def _cluster_executor(self, encoder: bool) -> Any:
        if not encoder or self.device == "cpu":
            return self._pool.get_executor(pure=False)
        workers = self._pool.scheduler_info(n_workers=-1)["workers"].values()
        if not any(worker["resources"].get("GPU") for worker in workers):
            raise UserError(
                f"No worker at {self.cluster} declares a GPU. Start one with --resources GPU=1, "
                "or encode on the cluster's processors with --device cpu."
            )
        return self._pool.get_executor(pure=False, resources={"GPU": 1})
