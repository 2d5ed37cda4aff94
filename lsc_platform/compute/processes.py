"""Start processes that end with their parent, however it ends."""

import ctypes
import gc
import os
import platform
import signal
import sys
import threading
import time
from concurrent.futures import Executor

import loky

# loky replaces a worker that has grown by this much. Its default is less than one spaCy pipeline.
_WORKER_GROWTH = {"LOKY_MAX_MEMORY_LEAK_SIZE": "8e9"}
# After Ctrl-C, loky's tracker frees what the killed processes held, and would tell the user so.
_QUIET_TRACKER = "ignore:resource_tracker:UserWarning"


def follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, which stops us, and exit if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Dagster sets a handler of its own during a run, but leaves the mask alone
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    threading.Thread(target=watch, daemon=True).start()


def collect_garbage_seldom() -> None:
    """With Python's default, over a quarter of the time spent importing Dagster or PyTorch goes to collecting."""
    gc.set_threshold(100_000, 50, 100)


def release_free_memory() -> None:
    """glibc seldom reuses the gaps that tensors of changing shapes leave, and would hold gigabytes of them."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _begin(parent: int) -> None:
    follow_parent(parent)
    collect_garbage_seldom()


def start_processes(count: int, environment: dict[str, str] | None = None) -> Executor:
    if _QUIET_TRACKER not in sys.warnoptions:  # the options that loky starts its tracker with
        sys.warnoptions.append(_QUIET_TRACKER)
    pool: Executor = loky.ProcessPoolExecutor(
        count, initializer=_begin, initargs=(os.getpid(),), env=_WORKER_GROWTH | (environment or {})
    )
    return pool


def kill_processes(pool: Executor) -> None:
    assert isinstance(pool, loky.ProcessPoolExecutor)
    pool.shutdown(kill_workers=True)
