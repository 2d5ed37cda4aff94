"""Share encoding out in tasks, and give each process that takes them a GPU of its own."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from math import ceil

from filelock import BaseFileLock, Timeout

from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Device
from lsc_platform.store.store import Store

type Encode[T] = Callable[[Sequence[T], str, int], None]  # of some items, on a device, with so many threads

_GPU_TASK_FACTOR = 16
_held_locks: list[BaseFileLock] = []


def gpu_names() -> list[str]:
    """Of the CUDA devices that this process sees. A name is the same in every process, and no other GPU has it."""
    import torch

    return [str(torch.cuda.get_device_properties(number).uuid) for number in range(torch.cuda.device_count())]


@cache
def claim_gpu(names: tuple[str, ...], store: Store) -> int:
    """The number of a GPU that no other process has claimed, if there is one. It is ours for as long as we live."""
    for number, name in enumerate(names):
        lock = store.lock("gpu", name)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            continue
        _held_locks.append(lock)
        return number
    return os.getpid() % len(names)


def _on_own_device[T](encode: Encode[T], items: Sequence[T], asked: Device, threads: int, store: Store) -> None:
    from lsc_platform.contextual.devices import choose_device

    device = choose_device(asked)
    encode(items, f"cuda:{claim_gpu(tuple(gpu_names()), store)}" if device == "cuda" else device, threads)


def encode_in_tasks[T](
    work: Work, encode: Encode[T], items: Sequence[T], weights: Sequence[int], per_task: int
) -> None:
    """`per_task` items make a task for a processor. `weights` tell what each item costs."""
    if not items:
        return
    from lsc_platform.contextual.devices import choose_device

    workers = work.workers
    device = workers.device if workers.cluster else choose_device(workers.device)
    gpus = len(gpu_names()) if device == "cuda" and not workers.cluster else 1
    size = per_task if device == "cpu" else min(per_task * _GPU_TASK_FACTOR, ceil(len(items) / gpus))
    parts = [slice(first, first + size) for first in range(0, len(items), size)]
    threads, store = 1 if workers.cluster else workers.processes, Store(work.folder)
    calls = [partial(_on_own_device, encode, items[part], workers.device, threads, store) for part in parts]
    work.map("encoding", calls, [sum(weights[part]) for part in parts], encoder=True, gpus=gpus)
