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
_Member = tuple[str, int, Callable[[], IO[bytes] | None]]


@contextmanager
def _members(path: Path) -> Iterator[list[_Member]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield [(each.filename, each.file_size, partial(zipped.open, each)) for each in zipped.infolist()]
    else:
        with tarfile.open(path) as tar:
            yield [(each.name, each.size, partial(tar.extractfile, each)) for each in tar if each.isfile()]


def unpacked_folders(path: Path, names: Collection[str]) -> Iterator[tuple[PurePosixPath, Path]]:
    """Each inner folder with a temporary copy of its files called `names`.

    Only those fixed names are ever written, so no path in an archive can lead outside.
    """
    try:
        with _members(path) as members:
            folders = defaultdict(list)
            for member in members:
                if plain_name(Path(member[0])) in names:
                    folders[PurePosixPath(member[0]).parent].append(member)
            for inner, files in folders.items():
                with TemporaryDirectory() as folder:
                    for name, size, open_member in files:
                        if size > MAX_MEMBER_BYTES:
                            raise UserError(f"{path}: {name} is over {MAX_MEMBER_BYTES:,} bytes. Split it.")
                        stream = open_member()
                        assert stream is not None
                        with stream, Path(folder, Path(name).name).open("wb") as copy:
                            copyfileobj(stream, copy)
                    yield inner, Path(folder)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, LZMAError) as error:
        raise UserError(f"{path}: the archive is damaged ({error}). Download it again.") from None
