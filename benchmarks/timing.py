"""Time a command and watch the memory of all its processes."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    peak_gb: float  # of the largest process
    peak_total_gb: float
    output: str


def measure(*command, env=None):
    started = time.perf_counter()
    process = psutil.Popen([str(part) for part in command], stdout=subprocess.PIPE, text=True, env=env)
    largest = total = 0
    while True:
        with suppress(psutil.Error):
            sizes = [each.memory_info().rss for each in (process, *process.children(recursive=True))]
            largest, total = max(largest, *sizes), max(total, sum(sizes))
        with suppress(subprocess.TimeoutExpired):
            output, _ = process.communicate(timeout=0.2)
            break
    if process.returncode:
        sys.exit(f"{command} failed")
    return Measured(time.perf_counter() - started, largest / 1e9, total / 1e9, output)


def lsc(*arguments, env=None):
    return measure(sys.executable, "-m", "lsc_platform", *arguments, env=env)


def seconds_of(work):
    """Of a function or a command. Its output is read, as grep stops at the first match when nobody does."""
    started = time.perf_counter()
    work() if callable(work) else subprocess.run(work, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - started
