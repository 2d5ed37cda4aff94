"""Walk the folders inside a zip or tar, one at a time."""

import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO

from lsc_platform.errors import UserError
from lsc_platform.files.text import plain_name

MAX_MEMBER_BYTES = 4_000_000_000
Files = dict[str, Callable[[], Path]]  # by their plain names
_Member = tuple[str, int, Callable[[], IO[bytes] | None]]


@contextmanager
def _damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, LZMAError) as error:
        raise UserError(f"{path}: the archive is damaged ({error}). Download it again.") from None


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


@contextmanager
def _members(path: Path) -> Iterator[list[_Member]]:
    if _is_zip(path):
        with zipfile.ZipFile(path) as zipped:
            yield [(each.filename, each.file_size, partial(zipped.open, each)) for each in zipped.infolist()]
    else:
        with tarfile.open(path) as tar:
            yield [(each.name, each.size, partial(tar.extractfile, each)) for each in tar if each.isfile()]


def _unpack(archive: Path, member: _Member, folder: Path) -> Path:
    name, size, open_member = member
    if size > MAX_MEMBER_BYTES:
        raise UserError(f"{archive}: {name} is over {MAX_MEMBER_BYTES:,} bytes. Split it.")
    copy = folder / Path(name).name
    with _damage_explained(archive):
        stream = open_member()
        assert stream is not None
        with stream, copy.open("wb") as file:
            copyfileobj(stream, file)
    return copy


def inner_folders(path: Path, names: Collection[str]) -> Iterator[tuple[PurePosixPath, Path, Files]]:
    """Each inner folder, a temporary one for it, and its files called `names`, which a zip unpacks there on demand.

    Only those fixed names are ever written, so no path in an archive can lead outside.
    """
    with _damage_explained(path), _members(path) as members:
        folders: dict[PurePosixPath, dict[str, _Member]] = defaultdict(dict)
        for member in members:
            if (name := plain_name(Path(member[0]))) in names:
                folders[PurePosixPath(member[0]).parent][name] = member
        for inner, named in folders.items():
            with TemporaryDirectory() as folder:
                files: Files = {name: partial(_unpack, path, member, Path(folder)) for name, member in named.items()}
                if not _is_zip(path):  # going back in a compressed tar reads it again from its start
                    files = {name: partial(Path, unpack()) for name, unpack in files.items()}
                yield inner, Path(folder), files
