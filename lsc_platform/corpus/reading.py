"""Read source files into the document cache, once per content."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from lsc_platform.corpus.dates import date_in_name, parse_year
from lsc_platform.corpus.document import Document
from lsc_platform.corpus.filters import is_wanted
from lsc_platform.corpus.readers import READERS
from lsc_platform.corpus.token_table import OWN_TOKENS, SHARD_CHARACTERS
from lsc_platform.errors import UserError
from lsc_platform.runtime.batches import batched_by_weight
from lsc_platform.runtime.cache import Cache
from lsc_platform.runtime.files import file_digest
from lsc_platform.study.schema import Source

_SCHEMA: dict[str, Any] = {
    "key": pl.String,
    "position": pl.UInt32,
    "label": pl.String,
    "part": pl.UInt32,
    "date": pl.String,
    "year": pl.Int32,
    "metadata": pl.String,
    "wanted": pl.Boolean,
    "content": pl.String,
    "text": pl.String,
}


@dataclass(frozen=True)
class FileToRead:
    key: str
    name: str
    path: Path
    digests: dict[Path, str]  # of the file and its companions, as they were when `key` was made
    source: Source
    metadata: dict[str, str]


def read_into(cache: Cache, files: Sequence[FileToRead]) -> None:
    documents = ((file, *found) for file in files for found in enumerate(read_file(file)))
    batches = batched_by_weight(documents, lambda each: len(each[2].text) + 100, SHARD_CHARACTERS)

    def frames() -> Iterator[pl.DataFrame]:
        yield _frame([])
        yield from map(_frame, batches)
        for path, expected in (each for file in files for each in file.digests.items()):
            if file_digest(path) != expected:
                raise UserError(f"{path} changed while it was being read. Run again.")

    cache.put([file.key for file in files], frames())


def read_file(file: FileToRead) -> Iterator[Document]:
    """A file's documents, dated by the metadata table, else by themselves, else by the file's name."""
    source = file.source
    for document in READERS[source.format](file.path, source):
        document.metadata |= file.metadata
        document.date = file.metadata.get("date") or document.date
        try:
            if not document.date and not (source.format in ("table", "ppc") or source.metadata or source.period):
                document.date = date_in_name(file.name)
            parse_year(document.date)
        except ValueError as error:
            if not source.period:
                raise UserError(f"{', '.join(filter(None, [str(file.path), document.label]))}: {error}.") from None
            document.date = ""
        yield document


def _frame(documents: list[tuple[FileToRead, int, Document]]) -> pl.DataFrame:
    rows, own_tokens = [], []
    for file, position, document in documents:
        wanted = is_wanted(file.source, document.date, document.metadata)
        text = document.text if wanted else ""
        own_tokens.append(vars(document.tokens) if wanted and document.tokens else {})
        year, metadata = parse_year(document.date), json.dumps(document.metadata)
        content = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
        rows.append(
            (
                file.key,
                position,
                document.label,
                document.part,
                document.date,
                year,
                metadata,
                wanted,
                content,
                text,
            )
        )
    frame = pl.DataFrame(rows, schema=_SCHEMA, orient="row")
    return frame.with_columns(
        *(
            pl.Series(name, [pl.Series(tokens.get(name, []), dtype=kind) for tokens in own_tokens], pl.List(kind))
            if any(own_tokens)
            else pl.Series(name, [[]] * len(rows), pl.List(kind))
            for name, kind in OWN_TOKENS.items()
        ),
        characters=pl.col("text").str.len_chars(),
        has_letters=pl.col("text").str.contains(r"\p{L}"),
    )
