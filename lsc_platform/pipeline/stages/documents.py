"""Stages from source files to each period's documents."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from lsc_platform.corpus import quality
from lsc_platform.corpus.catalogue import (
    CATALOGUE_COLUMNS,
    assign_periods,
    documents_table,
    metadata_values,
    name_documents,
    once_each,
)
from lsc_platform.corpus.sources import SourceFile, list_files
from lsc_platform.corpus.token_table import OWN_TOKENS, SHARD_CHARACTERS, shard_path
from lsc_platform.pipeline.stage import Job, Output, Place, stage
from lsc_platform.pipeline.stages.corpus_checks import check_dates, check_sizes, check_texts
from lsc_platform.runtime.batches import batched_by_weight
from lsc_platform.runtime.cache import Cache, CacheIndex
from lsc_platform.runtime.code import module_version
from lsc_platform.runtime.files import digest
from lsc_platform.runtime.watching import content_digests
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Source

_BYTES_PER_READING_TASK = 8_000_000


def _digested(
    source: Source, folder: DataFolder, remedy: str | None = None
) -> list[tuple[SourceFile, dict[Path, str]]]:
    files = list_files(source, folder, remedy)
    digests = content_digests((path for file in files for path in (file.path, *file.companions)), folder, source.path)
    return [(file, {path: digests[path] for path in (file.path, *file.companions)}) for file in files]


def _manifest(place: Place) -> list[tuple[int, str, int, str]]:
    rows = []
    for number, source in enumerate(place.study.languages[place.language].sources):
        can_fetch = any(
            Path(source.path).is_relative_to(each.path) or Path(each.path).is_relative_to(source.path)
            for each in place.study.downloads
        )
        found = _digested(source, place.folder, f"Get them with: lsc fetch {place.study.name}" if can_fetch else None)
        if source.metadata:
            table = place.folder.resolve(source.metadata)
            found.append((SourceFile(table.name, table), content_digests([table], place.folder, source.metadata)))
        rows += [
            (number, file.name, sum(path.stat().st_size for path in digests), digest(list(digests.values())))
            for file, digests in found
        ]
    return rows


@stage("period", watches=_manifest)
def source_files(job: Job) -> Output:
    """The files that this language's documents come from, each with a digest of its content."""
    files = pl.DataFrame(job.watched, schema=["source", "file", "bytes", "digest"], orient="row")
    return Output(
        tables={"source_files": files},
        metadata={"files": len(files), "megabytes": round(int(files["bytes"].sum()) / 1e6, 1)},
    )


def _read_sources(job: Job) -> tuple[pl.DataFrame, CacheIndex]:
    """Every document of the language, without its text, and the cache that holds the texts."""
    from lsc_platform.corpus.dating import without_belied_paths
    from lsc_platform.corpus.reading import FileToRead, files_to_read, read_into

    files, sources = [], job.study.languages[job.language].sources
    for source in sources:
        files += files_to_read(source, job.folder, *zip(*_digested(source, job.folder), strict=True))
    cache = Cache.of(job.folder, "documents", module_version("lsc_platform.corpus.reading"))
    with cache.lock(job.language):
        index = cache.index()
        unread = {file.key: file for file in files if file.key not in index}

        def size(file: FileToRead) -> int:
            return sum(path.stat().st_size * (8 if path.suffix == ".gz" else 1) for path in file.digests)

        batches = list(batched_by_weight(unread.values(), size, _BYTES_PER_READING_TASK))
        job.map(
            "reading",
            [partial(read_into, cache, batch) for batch in batches],
            [sum(map(size, b)) for b in batches],
        )
    index = cache.index()
    job.keep(index.packs_of(file.key for file in files))
    listed = pl.DataFrame(
        [
            (each.key, each.file.name, str(each.file.path), sources.index(each.source), each.source.period)
            for each in files
        ],
        schema={
            **dict.fromkeys(("key", "file", "path"), pl.String),
            "source": pl.Int64,
            "assigned_period": pl.String,
        },
        orient="row",
    )
    documents = index.scan(listed["key"].unique()).select(CATALOGUE_COLUMNS).collect()
    documents = listed.join(documents, on="key", maintain_order="left_right")
    for (number,), own in documents.filter(~pl.col("wanted").any().over("source")).group_by("source"):
        for column in sources[number].where:  # a misspelt name would filter out everything
            metadata_values(own, column, f"languages.{job.language}.sources.{number}.where")
    return without_belied_paths(once_each(documents)), index


def _write_texts(index: CacheIndex, documents: pl.DataFrame, path: Path, language: str) -> tuple[int, Counter[str]]:
    within = pl.col("position").is_between(documents["position"].min(), documents["position"].max())
    stored = index.scan(documents["key"].unique()).filter(within).select("key", "position", "text", *OWN_TOKENS)
    shard = documents.lazy().join(stored, on=["key", "position"]).select("document", "text", *OWN_TOKENS)
    texts = shard.sort("document").collect().rechunk()
    texts.write_parquet(path)
    return quality.garbled_characters(texts["text"]), quality.languages_found(texts["text"], language)


@stage(
    "period",
    needs=["source_files"],
    reads=["periods", "repeats", "languages.*.sources"],
    checks=[
        "has_documents",
        "periods_are_balanced",
        "no_document_dominates",
        "documents_are_dated",
        "documents_are_in_the_periods",
        "language_is_right",
        "text_is_not_garbled",
    ],
)
def corpus(job: Job) -> Output:
    """A period's documents, and those that are left out, each with its reason."""
    from lsc_platform.corpus.repeats import boilerplate_table, find_repeats

    listed, index = _read_sources(job)
    catalogue = assign_periods(name_documents(listed), job.study.periods)
    documents = catalogue.filter(period=job.period).with_row_index("document")
    shards = list(
        batched_by_weight(range(len(documents)), documents["characters"].to_list().__getitem__, SHARD_CHARACTERS)
    )
    code = base_code(job.language)
    calls = [
        partial(_write_texts, index.only(part["key"]), part, shard_path(job.out, number), code)
        for number, rows in enumerate(shards)
        for part in [documents.slice(rows[0], len(rows)).select("document", "key", "position")]
    ]
    findings = job.map("collecting documents", calls)
    shard_of = pl.Series("shard", [number for number, rows in enumerate(shards) for _ in rows], dtype=pl.UInt32)
    table = documents.with_columns(shard_of, pl.col("whole").rle_id()).select(
        "document", "name", "date", "year", "characters", "metadata", "whole", "shard", "content", "annotation_fault"
    )
    searched = catalogue if job.study.repeats == "once" else catalogue.clear()
    repeats = find_repeats(searched, index.scan(listed["key"].unique()))
    copies = repeats.filter(~pl.col("is_first")).join(documents, on=["key", "position"])
    left_out = catalogue.filter(pl.col("reason").is_not_null(), part=0).select("name", "date", "reason")
    empty = [period for period in job.study.periods if period not in catalogue["period"]]
    reasons: dict[str, Any] = {f"left out: {reason}": count for reason, count in Counter(left_out["reason"]).items()}
    # The periods' tables are published as one, so those without a period come once, at its end.
    is_listed = (pl.col("period") == job.period).fill_null(job.period == job.study.periods[-1])
    return Output(
        results={"documents": documents_table(catalogue.filter(is_listed), job.language)},
        tables={
            "corpus": table,
            "left_out": left_out,
            "repeats": copies.select("document", start="paragraph_start", end="paragraph_end").sort(pl.all()),
            "boilerplate": boilerplate_table(catalogue, repeats, index),
            "empty_periods": pl.DataFrame({"period": empty}, {"period": pl.String}),
        },
        metadata={
            "documents": table["whole"].n_unique(),
            "characters": int(table["characters"].sum()),
            "repeated paragraphs": len(copies),
            **reasons,
        },
        checks=[
            *check_sizes(catalogue, table, job.period),
            *check_dates(catalogue),
            *check_texts(findings, table, code),
        ],
    )
