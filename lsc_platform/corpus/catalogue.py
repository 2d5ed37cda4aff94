"""Decide each document's period, or the reason why it is left out."""

import json

import polars as pl

from lsc_platform.corpus.metadata_columns import one_spelling, with_metadata_columns
from lsc_platform.errors import UserError
from lsc_platform.files.tables import column_key
from lsc_platform.study.periods import parse_span

OUTSIDE = "outside the periods"
OTHER_YEARS = "other years"  # in place of a period, for dated documents that lie in none
CATALOGUE_COLUMNS = (
    "key", "position", "label", "part", "date", "year", "dated_by", "metadata",
    "annotation_fault", "frame_words", "wanted", "content", "characters", "has_letters",
)  # fmt: skip


def once_each(documents: pl.DataFrame) -> pl.DataFrame:
    """Where sources share files, a document counts as filtered out only if none wants it, and only once."""
    identity = ("path", "position")
    return documents.filter(
        pl.col("wanted") | (~pl.col("wanted").any().over(identity) & pl.struct(identity).is_first_distinct())
    )


def assign_periods(documents: pl.DataFrame, periods: list[str], with_other_years: bool = False) -> pl.DataFrame:
    """Add `period` and `reason`; exactly one is set. Of identical texts, the earliest stays."""
    year = pl.col("year")
    by_year = [
        pl.when(year.is_between(*span)).then(pl.lit(period)) for period in periods if (span := parse_span(period))
    ]
    otherwise = pl.when(year.is_not_null() & with_other_years).then(pl.lit(OTHER_YEARS))
    period = pl.coalesce("assigned_period", *by_year, otherwise)
    reason = (
        pl.when(~pl.col("wanted")).then(pl.lit("filtered out"))
        .when(~pl.col("has_letters")).then(pl.lit("empty"))
        .when(period.is_null() & year.is_null()).then(pl.lit("undated"))
        .when(period.is_null()).then(pl.lit(OUTSIDE))
    )  # fmt: skip
    is_copy = pl.col("reason").is_null() & ~pl.struct("content", "reason").is_first_distinct()
    return (
        documents.with_row_index("order")
        .with_columns(period=period, reason=reason)
        .sort("year", "order", nulls_last=True)
        .with_columns(reason=pl.when(is_copy).then(pl.lit("duplicate")).otherwise("reason"))
        .with_columns(period=pl.when(pl.col("reason").is_null()).then("period"))
        .sort("order")
        .drop("order")
    )


def name_documents(documents: pl.DataFrame) -> pl.DataFrame:
    """Add `name`, and `whole`: one number for all the parts of a long document."""
    label = pl.when(pl.col("label") != "").then("label")
    part = pl.when(pl.col("part") > 0).then(pl.format("part {}", pl.col("part") + 1))
    numbered = documents.with_columns(whole=(pl.col("part") == 0).cum_sum())
    # Citations and users find a document by its name, so namesakes are numbered.
    namesakes = ["file", "label"]
    number = pl.format("no. {}", pl.col("whole").rank("dense").over(namesakes))
    number = pl.when(pl.n_unique("whole").over(namesakes) > 1).then(number)
    return numbered.with_columns(name=pl.concat_str("file", label, number, part, separator=", ", ignore_nulls=True))


def documents_table(catalogue: pl.DataFrame, language: str) -> pl.DataFrame:
    """A row for each whole document: its year, where that came from, and its period or why it has none."""
    columns = ("name", "year", "date", "dated_by", "period", "reason", "annotation_fault", "metadata")
    table = catalogue.filter(part=0).select(columns).with_columns(pl.col(pl.String).replace("", None))
    return with_metadata_columns(table).select(pl.lit(language).alias("language"), pl.all())


def no_documents_message(language: str, periods: list[str], left_out: pl.DataFrame) -> str:
    reasons = ", ".join(
        f"{count:,} {reason}" for reason, count in left_out["reason"].value_counts().sort("reason").rows()
    )
    return (
        f"{language} has no document in {', '.join(periods)} (left out: {reasons or 'none'}). "
        "Change the study's periods, or add sources."
    )


def metadata_values(documents: pl.DataFrame, column: str, setting: str) -> pl.Series:
    """One metadata column, null where a document has no value."""
    rows = [json.loads(cells) for cells in documents["metadata"]]
    key = column_key(column)
    if not any(key in row for row in rows):
        known = ", ".join(sorted({name for row in rows for name in row})) or "none"
        raise UserError(f'{setting}: no document has the metadata "{column}". Use one that they have: {known}.')
    return one_spelling(pl.Series([row.get(key) or None for row in rows], dtype=pl.String))
