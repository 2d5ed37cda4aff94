"""Stages run in threads, but take turns: one runs its own code while the others wait for workers.

Libraries that are imported lazily break when two threads import them at once, and this way
only one stage at a time holds its tables in memory.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import BaseFileLock

_TURN = threading.Lock()
_THREAD = threading.local()


@contextmanager
def taking_turn() -> Iterator[None]:
    with _TURN:
        _THREAD.has_turn = True
        try:
            yield
        finally:
            _THREAD.has_turn = False


@contextmanager
def waiting() -> Iterator[None]:
    """Let other stages run meanwhile."""
    if not getattr(_THREAD, "has_turn", False):
        yield
        return
    _TURN.release()
    try:
        yield
    finally:
        _TURN.acquire()


@contextmanager
def holding(lock: BaseFileLock) -> Iterator[None]:
    """Hold a lock whose present holder may need a turn before it can let go."""
    with ExitStack() as stack:
        with waiting():
            stack.enter_context(lock)
        yield
