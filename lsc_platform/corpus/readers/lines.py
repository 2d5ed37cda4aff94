"""Lemmatised lines, as in SemEval-2020 and LatinISE: a sentence a line, lemmas between spaces."""

from collections.abc import Iterator
from pathlib import Path

from lsc_platform.corpus.document import Dating, Document, DocumentBuilder
from lsc_platform.files.text import read_lines
from lsc_platform.study.schema import Source


def read(path: Path, source: Source) -> Iterator[Document]:
    builder = DocumentBuilder(path)
    for number, line in enumerate(read_lines(path, source.encoding), 1):
        builder.where = f"{path}, line {number}"
        for lemma in line.split():
            builder.add_token(lemma, lemma)
        builder.end_paragraph()
        if builder.is_full:
            yield builder.finish(Dating(), goes_on=True)
    yield builder.finish(Dating())
