"""Lend one pool of workers to several processes, so that runs side by side never ask for more than the machine has."""

import os
import pickle
import sys
import threading
import traceback
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing import AuthenticationError, connection
from typing import Any

from lsc_platform.compute.events import Event, Listener
from lsc_platform.compute.workers import Device, Workers


@dataclass(frozen=True)
class Loan:
    """What another process needs to use the lender's workers, and to tell it of events."""

    address: Any  # of a local socket
    key: bytes  # without which it does not answer
    processes: int
    cluster: str | None
    device: Device

    def workers(self) -> Workers:
        return Workers(self.processes, self.cluster, self.device, borrowed=_BorrowedPool(self))

    def tell(self, event: Event) -> None:
        self.ask(event)

    def ask(self, request: Event | bytes) -> Any:
        with connection.Client(self.address, authkey=self.key) as line:
            line.send(request)
            return line.recv()


class _BorrowedPool(ThreadPoolExecutor):
    """Has only a few calls out at once, so that borrowers take turns."""

    def __init__(self, loan: Loan) -> None:
        super().__init__(loan.processes + 1)
        self._loan = loan

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        return super().submit(self._run_remotely, partial(call, *arguments, **options))

    def _run_remotely(self, call: Callable[[], Any]) -> Any:
        answer = self._loan.ask(pickle.dumps(call))
        if isinstance(answer, Exception):
            raise answer
        return pickle.loads(answer)


def _run_pickled(call: bytes) -> bytes:
    """The lender passes calls and results on unopened, so it never imports what they need."""
    return pickle.dumps(pickle.loads(call)())


def _answer(line: connection.Connection[Any, Any], workers: Workers, listener: Listener) -> None:
    with line, suppress(EOFError, OSError):  # the borrower was killed
        request = line.recv()
        if not isinstance(request, bytes):
            listener(request)
            line.send(None)
            return
        answer: bytes | Exception
        try:
            (answer,) = workers.map("", [partial(_run_pickled, request)])
        except Exception as error:
            error.add_note("".join(traceback.format_exception(error)))  # pickling drops the traceback
            answer = error
        line.send(answer)


@contextmanager
def lend(workers: Workers, listener: Listener) -> Iterator[Loan]:
    """`listener` hears the borrowers' events, on other threads."""
    key, ended = os.urandom(32), threading.Event()

    def serve() -> None:
        while not ended.is_set():
            with suppress(EOFError, OSError, AuthenticationError):
                threading.Thread(target=_answer, args=(server.accept(), workers, listener), daemon=True).start()

    # A name in place of a path, which a long TMPDIR would push past the system's limit.
    address = f"\0lsc-{uuid.uuid4().hex}" if sys.platform == "linux" else None
    with connection.Listener(address, backlog=128, authkey=key) as server:
        serving = threading.Thread(target=serve, daemon=True)
        serving.start()
        try:
            yield Loan(server.address, key, workers.processes, workers.cluster, workers.device)
        finally:
            ended.set()
            connection.Client(server.address).close()  # wakes it from waiting for a borrower
            serving.join()
