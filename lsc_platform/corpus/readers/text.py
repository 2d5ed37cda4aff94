"""Plain text: one file, one document."""

from collections.abc import Iterator
from pathlib import Path

from lsc_platform.corpus.document import Document, nfc
from lsc_platform.files.text import MAX_DOCUMENT_CHARACTERS, read_lines, too_long
from lsc_platform.study.schema import Source


def read(path: Path, source: Source) -> Iterator[Document]:
    lines, length = [], 0
    for line in read_lines(path, source.encoding):
        lines.append(line)
        length += len(line)
        if length > MAX_DOCUMENT_CHARACTERS:
            raise too_long(path)
    yield Document(nfc("".join(lines)).rstrip())
