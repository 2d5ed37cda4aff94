"""Which runs are using the store, and which partitions a run set out to build and did not."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lsc_platform.errors import UserError
from lsc_platform.files.writing import read_json, write_json
from lsc_platform.store.artefacts import Node
from lsc_platform.store.store import Store

ATTEMPT = "attempt.json"
NOT_REACHED = "Its run ended before this was built: the run was killed, or an input failed."


@contextmanager
def in_use(store: Store, run_id: str | None = None) -> Iterator[None]:
    """Held by every run. The system lets go for one that is killed, which is how we can tell."""
    mark = store.lock("run", run_id or uuid.uuid4().hex)
    with store.lock("gate"):
        mark.acquire()
    try:
        store.state_format()
        yield
    finally:
        mark.release()
        Path(mark.lock_file).unlink(missing_ok=True)


@contextmanager
def exclusive(store: Store) -> Iterator[None]:
    """Keeps all runs out."""
    with store.lock("gate"):
        for mark in store.locks.glob("run.*.lock"):
            if _is_held(mark):
                raise UserError("A run is using the store. Try again when it has ended.")
            mark.unlink(missing_ok=True)
        yield


def is_busy(store: Store) -> bool:
    return any(_is_held(mark) for mark in store.locks.glob("run.*.lock"))


def is_alive(store: Store, run_id: str) -> bool:
    return _is_held(store.locks / f"run.{run_id}.lock")


def _is_held(mark: Path) -> bool:
    if not mark.exists():
        return False
    try:
        with FileLock(mark, timeout=0):
            return False
    except Timeout:
        return True


def note_attempt(store: Store, study: str, node: Node, run_id: str, error: str | None = None) -> None:
    """Written before the work and removed after it, so that even a kill leaves the failure on record."""
    write_json(store.partition(study, node) / ATTEMPT, {"run": run_id, "error": error})


def note_success(store: Store, study: str, node: Node) -> None:
    (store.partition(study, node) / ATTEMPT).unlink(missing_ok=True)


def forget_attempts(store: Store, run_id: str) -> None:
    """A run that the user stopped has not failed."""
    for path in store.studies.glob(f"*/*/*/{ATTEMPT}"):
        if (read_json(path) or {}).get("run") == run_id:
            path.unlink(missing_ok=True)


def failure(store: Store, study: str, node: Node) -> str | None:
    """Why the last attempt at this partition came to nothing, if it did."""
    attempt = read_json(store.partition(study, node) / ATTEMPT)
    if attempt is None:
        return None
    error: str | None = attempt["error"]
    return error or (None if is_alive(store, attempt["run"]) else NOT_REACHED)
