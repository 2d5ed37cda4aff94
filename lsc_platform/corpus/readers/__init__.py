"""One reader a format, all under one contract: a file and its source's settings in, documents out."""

from collections.abc import Callable, Iterator
from pathlib import Path

from lsc_platform.corpus.document import Document
from lsc_platform.corpus.readers import conllu, lines, ppc, table, tei, text, vertical
from lsc_platform.study.schema import Format, Source

READERS: dict[Format, Callable[[Path, Source], Iterator[Document]]] = {
    "conllu": conllu.read,
    "lines": lines.read,
    "ppc": ppc.read,
    "table": table.read,
    "tei": tei.read,
    "text": text.read,
    "vertical": vertical.read,
}
