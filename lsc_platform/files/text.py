"""Open users' text files, compressed or not."""

import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from xopen import xopen

from lsc_platform.errors import UserError

COMPRESSIONS = (".gz", ".bz2", ".xz")
MAX_DOCUMENT_CHARACTERS = 50_000_000
ENCODING_REMEDY = 'Save it as UTF-8. If all files of a source are like it, give that an `encoding`, such as "cp1252".'
_UNDECODED = re.compile(r"[\udc80-\udcff]")


def plain_name(path: Path) -> str:
    """The file's name without its compression suffix."""
    return path.stem if path.suffix.lower() in COMPRESSIONS else path.name


def plain_suffix(path: Path) -> str:
    return Path(plain_name(path)).suffix.lower()


def too_long(where: object) -> UserError:
    return UserError(
        f"{where}: a document may have at most {MAX_DOCUMENT_CHARACTERS:,} characters. Split it into several."
    )


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path}: cannot be read ({error}). Restore the file, or remove it.") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with _naming_faults(path), xopen(path, "rb", threads=0) as stream:
        yield stream


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """The file's lines with their ends as "\\n", and without a byte-order mark."""
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    try:
        with _naming_faults(path), xopen(path, "rt", encoding=codec, errors="surrogateescape", threads=0) as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_DOCUMENT_CHARACTERS + 1), ""), 1):
                if not line.isascii() and _UNDECODED.search(line):
                    raise UserError(f"{path}, line {number}: not {encoding.upper()} text. {ENCODING_REMEDY}")
                if len(line) > MAX_DOCUMENT_CHARACTERS:
                    raise too_long(f"{path}, line {number}")
                yield line
    except UnicodeError:
        raise UserError(f"{path}: not {encoding.upper()} text. {ENCODING_REMEDY}") from None
