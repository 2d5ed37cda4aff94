"""Writes that leave either the old file or the whole new one, even after a power cut."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PARTIAL_PREFIX = ".partial-"


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _sync(path: Path) -> None:
    if os.name != "posix":  # Windows syncs neither folders nor files that are open for reading
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def scratch(folder: Path, suffix: str = "") -> Iterator[Path]:
    """A hidden path in `folder` to write a file or folder at. What is still there at the end is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:12]}{suffix}"
    try:
        yield partial
    finally:
        remove(partial)


def put_in_place(partial: Path, path: Path) -> None:
    """Rename a finished file or folder, once its content is on the disk."""
    for written in (*partial.rglob("*"), partial):
        _sync(written)
    if partial.is_dir():
        remove(path)
    partial.replace(path)
    _sync(path.parent)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A path to write a file or folder at. It becomes `path` only if the block ends well."""
    with scratch(path.parent, path.suffix) as partial:
        yield partial
        put_in_place(partial, path)


def write_json(path: Path, value: Any) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(value), encoding="utf-8")


def read_json(path: Path) -> Any:
    """One of our own JSON files, or None if it is gone or cut off, which means: make it again."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError, ValueError:
        return None
