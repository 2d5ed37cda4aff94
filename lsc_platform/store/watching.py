"""Tell whether files have changed: by their stamps, and by their content where a stamp differs."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsc_platform.errors import ChangedMeanwhileError, UserError
from lsc_platform.files.digests import digest, file_digest
from lsc_platform.files.finding import visible_files
from lsc_platform.files.writing import read_json, write_json
from lsc_platform.study.folder import DataFolder

# A file written again within one tick of a coarse clock would look untouched.
_SETTLED_NANOSECONDS = 3_000_000_000

Stamp = list[int]


class FileState(NamedTuple):
    digest: str
    stamp: Stamp

    @property
    def size(self) -> int:
        return self.stamp[0]


FileStates = Mapping[Path, FileState]


def stamp(path: Path) -> Stamp:
    """Size and times. Any write changes it, even one that is undone or whose date is set back."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def file_states(paths: Iterable[Path], folder: DataFolder, group: str) -> dict[Path, FileState]:
    """Each file's digest and stamp. Files whose stamp is as last seen in this `group` are not read."""
    memo_path = folder.store / "digests" / f"{digest(group)}.json"
    before = read_json(memo_path) or {}
    memo, states = {}, {}
    for path in paths:
        try:
            now, known = stamp(path), before.get(str(path))
            states[path] = FileState(known[1] if known and known[0] == now else file_digest(path), now)
        except FileNotFoundError:
            raise UserError(f"{path}: no such file. Mend the path; it is relative to the data folder.") from None
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}. Make the file readable, or move it away.") from None
        if time.time_ns() - now[-1] > _SETTLED_NANOSECONDS:
            memo[str(path)] = [now, states[path].digest]
    if memo != before:
        with suppress(OSError):  # it only saves time, and a read-only data folder must open
            write_json(memo_path, memo)
    return states


def states_under(root: Path, folder: DataFolder) -> dict[Path, FileState]:
    """Of one file, or of all files in a folder."""
    return file_states(sorted(visible_files(root)) if root.is_dir() else [root], folder, str(root))


def digests_by_name(states: FileStates, root: Path) -> dict[str, str]:
    """The digests of `states_under(root)`, in a form that moving it does not change."""
    base = root.parent if root in states else root
    return {path.relative_to(base).as_posix(): state.digest for path, state in states.items()}


def is_untouched(path: Path, before: Stamp) -> bool:
    try:
        return stamp(path) == before
    except FileNotFoundError:
        return False


def require_untouched(states: FileStates) -> None:
    for path, state in states.items():
        if not is_untouched(path, state.stamp):
            raise ChangedMeanwhileError(path)
