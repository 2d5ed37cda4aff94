"""Documents' metadata as columns of our own tables."""

import json
from collections import Counter

import polars as pl

MOST_COLUMNS = 50
# The tables that metadata joins have these already.
OWN_COLUMNS = frozenset(
    [
        "language",
        "period",
        "word",
        "sentence",
        "start",
        "end",
        "form",
        "document",
        "sentence_start",
        "document_name",
        "read_as",
        "sense",
        "is_sure",
        "name",
        "dated_by",
        "reason",
        "annotation_fault",
        "left",
        "match",
        "right",
        "row",
        "unit",
        "stratum",
        "typicality",
        "at",
        "date",
        "year",
    ]
)


def column_name(key: str) -> str:
    """What a metadata key is called in our tables."""
    return f"metadata_{key}" if key in OWN_COLUMNS else key


def with_metadata_columns(documents: pl.DataFrame) -> pl.DataFrame:
    """In place of the JSON in `metadata`, a column for each of its commonest keys. Dates have columns of their own."""
    rows = [json.loads(cells) for cells in documents["metadata"]]
    keys = Counter(key for row in rows for key, cell in row.items() if cell and key not in ("", "date", "year"))
    kept = dict(keys.most_common(MOST_COLUMNS))
    columns = (
        pl.Series(column_name(key), [row.get(key) or None for row in rows], pl.String) for key in keys if key in kept
    )
    return documents.drop("metadata").with_columns(columns)


def one_spelling(values: pl.Series) -> pl.Series:
    """ "Labour" and "labour " are one value, spelt as it first is."""
    value = pl.col("value").str.strip_chars()
    return values.to_frame("value").select(value.first().over(value.str.to_lowercase())).to_series()
