"""Find users' files, and fingerprint them."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from lsc_platform.errors import UserError
from lsc_platform.runtime.files import digest, file_digest, read_json, write_json
from lsc_platform.runtime.tables import TABLE_SUFFIXES
from lsc_platform.study.folder import DataFolder

# A file written again within one tick of a coarse clock would look untouched.
_SETTLED_NANOSECONDS = 3_000_000_000
_NOT_A_TEXT = re.compile(r"(readme|licen[sc]e)(\.\w+)?", re.IGNORECASE)


def visible_files(folder: Path) -> Iterator[Path]:
    """Files at any depth, without hidden ones, editors' lock files, READMEs and licences."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        for name in names:
            if not name.startswith((".", "~$")) and not _NOT_A_TEXT.fullmatch(name):
                yield Path(parent, name)


def content_digests(paths: Iterable[Path], folder: DataFolder, group: str) -> dict[Path, str]:
    """Each file's digest. Files whose size and times are as last seen in this `group` are not read."""
    memo_path = folder.store / "digests" / f"{digest(group)}.json"
    before = read_json(memo_path) or {}
    memo, digests = {}, {}
    for path in paths:
        try:
            status = path.stat()
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            known = before.get(str(path))
            digests[path] = known[1] if known and known[0] == stamp else file_digest(path)
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}. Mend the path; it is relative to the data folder.") from None
        if time.time_ns() - status.st_ctime_ns > _SETTLED_NANOSECONDS:
            memo[str(path)] = [stamp, digests[path]]
    if memo != before:
        write_json(memo_path, memo)
    return digests


def watch_path(path: Path | str | None, folder: DataFolder) -> dict[str, str]:
    """The digests of a file that a study names, or of all files in such a folder, by name."""
    if path is None:
        return {}
    root = folder.resolve(path) if isinstance(path, str) else path
    base, paths = (root, sorted(visible_files(root))) if root.is_dir() else (root.parent, [root])
    return {
        each.relative_to(base).as_posix(): found for each, found in content_digests(paths, folder, str(root)).items()
    }


def annotation_file(folder: DataFolder, study: str, stem: str) -> Path | None:
    """The user's table `annotations/<study>/<stem>.*`, in whichever format they saved it."""
    found = [
        path
        for path in sorted(folder.annotations(study).glob("*"))
        if path.stem.casefold() == stem and path.suffix.lower() in TABLE_SUFFIXES
    ]
    if len(found) > 1:
        raise UserError(f"{found[0]} and {found[1].name} both hold your decisions. Keep one of them there.")
    return found[0] if found else None
