"""Read source files into the document cache, once per content."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import polars as pl

from lsc_platform.compute.batches import batched_by_weight
from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.dating import dated
from lsc_platform.corpus.document import Dating, Document
from lsc_platform.corpus.filters import is_wanted
from lsc_platform.corpus.gutenberg import without_frame
from lsc_platform.corpus.joining import JOINED, JoinedTable, from_name
from lsc_platform.corpus.metadata import match_metadata
from lsc_platform.corpus.path_dates import date_paths
from lsc_platform.corpus.readers import READERS
from lsc_platform.corpus.repeats import paragraph_columns, repeatable_paragraphs
from lsc_platform.corpus.sources import SourceFile
from lsc_platform.corpus.token_table import OWN_TOKENS, SHARD_CHARACTERS
from lsc_platform.errors import ChangedMeanwhileError
from lsc_platform.files.digests import digest
from lsc_platform.store.cache import Cache
from lsc_platform.store.watching import FileStates
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Source

_SCHEMA: dict[str, Any] = {
    "key": pl.String,
    "position": pl.UInt32,
    "label": pl.String,
    "part": pl.UInt32,
    "date": pl.String,
    "year": pl.Int32,
    "dated_by": pl.String,
    "metadata": pl.String,
    "annotation_fault": pl.String,
    "frame_words": pl.UInt32,
    "wanted": pl.Boolean,
    "content": pl.String,
    "text": pl.String,
}


@dataclass(frozen=True)
class FileToRead:
    """A file, and all that is known of it from outside."""

    file: SourceFile
    source: Source
    metadata: dict[str, str]
    listed_date: Dating
    path_date: Dating
    states: FileStates  # of the file and its companions, as they were when the step began
    joined: JoinedTable | None = None

    @cached_property
    def key(self) -> str:
        # A sitting's place tells its house and kind.
        place = self.file.path.parts[-5:] if self.source.format == "ppc" else self.file.name
        settings = self.source.model_dump(exclude={"path"})
        digests = [state.digest for state in self.states.values()]
        joined = self.joined.content if self.joined else None
        return digest(settings, place, digests, self.metadata, self.path_date, joined)


def files_to_read(
    source: Source, folder: DataFolder, files: Sequence[SourceFile], states: FileStates | None = None
) -> list[FileToRead]:
    names = [file.name for file in files]
    rows = match_metadata(folder.resolve(source.table_of_files), source, names) if source.table_of_files else {}
    joined = JoinedTable.read(folder.resolve(source.metadata), source) if source.metadata and source.join_on else None
    named = {name: from_name(name, source) for name in names}
    is_dated_by_pattern = all(dating.by for _, dating in named.values())
    is_dated_otherwise = source.table_of_files or source.period or source.format == "ppc" or is_dated_by_pattern
    uses_paths = source.date_from != "document" and (source.date_from or not is_dated_otherwise)
    path_dates = date_paths(names, source.date_from) if uses_paths else {}
    found = []
    for file in files:
        (parts, named_date), (cells, listed_date) = named[file.name], rows.get(file.name, ({}, Dating()))
        date = listed_date if listed_date.by or source.date_from or not named_date.by else named_date
        own_states = _own_states(file, states) if states else {}
        path_date = path_dates.get(file.name, Dating())
        found.append(FileToRead(file, source, parts | cells, date, path_date, own_states, joined))
    return found


def _own_states(file: SourceFile, states: FileStates) -> FileStates:
    if new := [path for path in file.paths if path not in states]:
        raise ChangedMeanwhileError(new[0])
    return {path: states[path] for path in file.paths}


def read_into(cache: Cache, files: Sequence[FileToRead]) -> None:
    documents = ((file, *found) for file in files for found in enumerate(read_file(file)))
    batches = batched_by_weight(documents, lambda each: len(each[2].text) + 100, SHARD_CHARACTERS)
    states = {path: state for file in files for path, state in file.states.items()}
    cache.relying_on(states).put([file.key for file in files], chain([_frame([])], map(_frame, batches)))


def read_file(file: FileToRead) -> Iterator[Document]:
    """A file's documents, dated, with their row of the metadata table, and without Project Gutenberg's frame."""
    documents = map(without_frame, READERS[file.source.format](file.file.path, file.source))
    for document in dated(documents, file.file, file.source, file.listed_date, file.path_date):
        document.metadata |= file.metadata
        if file.joined and file.joined.join(document):
            document.metadata[JOINED] = "yes"
        yield document


def _frame(documents: list[tuple[FileToRead, int, Document]]) -> pl.DataFrame:
    rows, own_tokens, paragraphs = [], [], []
    for file, position, document in documents:
        wanted = is_wanted(file.source, document.date, document.metadata)
        text = document.text if wanted else ""
        own_tokens.append(vars(document.tokens) if wanted and document.tokens else {})
        paragraphs.append(repeatable_paragraphs(document) if wanted else [])
        rows.append(
            (
                file.key,
                position,
                document.label,
                document.part,
                document.date,
                parse_year(document.date),
                document.dating.by,
                json.dumps(document.metadata),
                document.annotation_fault,
                document.frame_words,
                wanted,
                hashlib.sha256(text.encode()).hexdigest()[:20],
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
        *paragraph_columns(paragraphs),
        characters=pl.col("text").str.len_chars(),
        has_letters=pl.col("text").str.contains(r"\p{L}"),
    )
