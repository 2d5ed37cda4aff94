"""Read a language's sources, and collect one period's documents from them."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from lsc_platform.compute.batches import batched_by_weight
from lsc_platform.compute.work import Work
from lsc_platform.corpus import quality
from lsc_platform.corpus.catalogue import (
    CATALOGUE_COLUMNS,
    OTHER_YEARS,
    assign_periods,
    documents_table,
    metadata_values,
    name_documents,
    once_each,
)
from lsc_platform.corpus.dating import without_belied_paths
from lsc_platform.corpus.joining import JOINED
from lsc_platform.corpus.reading import FileToRead, files_to_read, read_into
from lsc_platform.corpus.repeats import boilerplate_table, find_repeats
from lsc_platform.corpus.sources import list_files
from lsc_platform.corpus.token_table import OWN_TOKENS, SHARD_CHARACTERS, shard_path
from lsc_platform.errors import UserError
from lsc_platform.store.cache import DOCUMENTS, Cache, CacheIndex
from lsc_platform.store.watching import FileStates
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Source, Study

_BYTES_PER_READING_TASK = 8_000_000
_LISTING = {**dict.fromkeys(("key", "file", "path", "assigned_period"), pl.String), "source": pl.Int64}


@dataclass(frozen=True)
class Collection:
    """One period's documents, beside the catalogue of the whole language."""

    language: str
    period: str
    periods: list[str]
    catalogue: pl.DataFrame
    documents: pl.DataFrame
    repeats: pl.DataFrame
    boilerplate: pl.DataFrame
    garbled_characters: int
    languages_found: Counter[str]

    @property
    def characters(self) -> int:
        return int(self.documents["characters"].cast(pl.Int64).sum())

    @property
    def left_out(self) -> pl.DataFrame:
        return self.catalogue.filter(pl.col("reason").is_not_null(), part=0).select("name", "date", "reason")

    @property
    def empty_periods(self) -> pl.DataFrame:
        empty = [period for period in self.periods if period not in self.catalogue["period"]]
        return pl.DataFrame({"period": empty}, {"period": pl.String})

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """What is stored beside the texts."""
        names = ("left_out", "repeats", "boilerplate", "empty_periods")
        return {"corpus": self.documents, **{name: getattr(self, name) for name in names}}

    @property
    def listing(self) -> pl.DataFrame:
        """The periods' listings are published as one, so documents without a period come once, at its end."""
        is_listed = (pl.col("period") == self.period).fill_null(self.period == self.periods[-1])
        return documents_table(self.catalogue.filter(is_listed), self.language)

    def listing_with_authors(self, column: str | None) -> pl.DataFrame:
        """Citations read `author`, so that is filled from the column which the study names."""
        if column is None:
            return self.listing
        authors = metadata_values(self.catalogue, column, f"languages.{self.language}.author_column")
        named = self.catalogue.select("name", author=authors)
        return self.listing.drop("author", strict=False).join(named, on="name", how="left", maintain_order="left")


def collect(work: Work, study: Study, language: str, period: str, states: FileStates, out: Path) -> Collection:
    """Write the period's texts to `out` in shards. `states` are those of the language's files."""
    listed, index = _read_sources(work, study, language, states)
    catalogue = assign_periods(name_documents(listed), study.periods, with_other_years=period == OTHER_YEARS)
    documents = catalogue.filter(period=period).with_row_index("document")
    sizes = documents["characters"].to_list()
    shards = list(batched_by_weight(range(len(documents)), sizes.__getitem__, SHARD_CHARACTERS))
    parts = (documents.slice(rows[0], len(rows)).select("document", "key", "position") for rows in shards)
    calls = [
        partial(_write_texts, index.only(part["key"]), part, shard_path(out, number), base_code(language))
        for number, part in enumerate(parts)
    ]
    findings = work.map("collecting documents", calls)
    shard_of = pl.Series("shard", [number for number, rows in enumerate(shards) for _ in rows], dtype=pl.UInt32)
    searched = catalogue if study.repeats == "once" else catalogue.clear()
    repeats = find_repeats(searched, index.scan(listed["key"].unique()))
    copies = repeats.filter(~pl.col("is_first")).join(documents, on=["key", "position"])
    return Collection(
        language,
        period,
        study.periods,
        catalogue,
        documents=documents.with_columns(shard_of, pl.col("whole").rle_id()).select(
            "document",
            "name",
            "date",
            "year",
            "characters",
            "metadata",
            "whole",
            "shard",
            "content",
            "annotation_fault",
        ),
        repeats=copies.select("document", start="paragraph_start", end="paragraph_end").sort(pl.all()),
        # It is the same for every period, and slow to make.
        boilerplate=boilerplate_table(catalogue, repeats if period == study.periods[0] else repeats.clear(), index),
        garbled_characters=sum(count for count, _ in findings),
        languages_found=sum((languages for _, languages in findings), Counter[str]()),
    )


def _read_sources(work: Work, study: Study, language: str, states: FileStates) -> tuple[pl.DataFrame, CacheIndex]:
    """Every document of the language, without its text, and the cache that holds the texts."""
    sources = study.languages[language].sources
    files = [
        file
        for source in sources
        for file in files_to_read(source, work.folder, list_files(source, work.folder), states)
    ]
    index = _read_new_files(work, files, language)
    rows = [
        (each.key, each.file.name, str(each.file.path), each.source.period, sources.index(each.source))
        for each in files
    ]
    listed = pl.DataFrame(rows, schema=_LISTING, orient="row")
    documents = index.scan(listed["key"].unique()).select(CATALOGUE_COLUMNS).collect()
    documents = listed.join(documents, on="key", maintain_order="left_right")
    for (number,), own in documents.filter(~pl.col("wanted").any().over("source")).group_by("source"):
        for column in sources[number].where:  # a misspelt name would filter out everything
            metadata_values(own, column, f"languages.{language}.sources.{number}.where")
    for (number,), own in documents.group_by("source"):
        _require_joined_rows(sources[number], own)
    return without_belied_paths(once_each(documents)), index


def _require_joined_rows(source: Source, documents: pl.DataFrame) -> None:
    if source.join_on and not documents["metadata"].str.contains(f'"{JOINED}"', literal=True).any():
        own = ", ".join(json.loads(documents["metadata"][0])) or "none"
        raise UserError(
            f"{source.metadata}: no row matches a document of {source.path} on {', '.join(source.join_on)}. Documents "
            f"have a year, a date and these columns: {own}. Mend join_on, or give the source a name_pattern."
        )


def _read_new_files(work: Work, files: list[FileToRead], language: str) -> CacheIndex:
    cache = Cache.of(work.folder, DOCUMENTS)
    with cache.lock(language):
        index = cache.index()
        unread = {file.key: file for file in files if file.key not in index}
        batches = list(batched_by_weight(unread.values(), _unpacked_size, _BYTES_PER_READING_TASK))
        calls = [partial(read_into, cache, batch) for batch in batches]
        work.map("reading", calls, [sum(map(_unpacked_size, batch)) for batch in batches])
    return work.use(cache, (file.key for file in files))


def _unpacked_size(file: FileToRead) -> int:
    return sum(state.size * (8 if path.suffix == ".gz" else 1) for path, state in file.states.items())


def _write_texts(index: CacheIndex, documents: pl.DataFrame, path: Path, language: str) -> tuple[int, Counter[str]]:
    within = pl.col("position").is_between(documents["position"].min(), documents["position"].max())
    stored = index.scan(documents["key"].unique()).filter(within).select("key", "position", "text", *OWN_TOKENS)
    shard = documents.lazy().join(stored, on=["key", "position"]).select("document", "text", *OWN_TOKENS)
    texts = shard.sort("document").collect().rechunk()
    texts.write_parquet(path)
    return quality.garbled_characters(texts["text"]), quality.languages_found(texts["text"], language)
