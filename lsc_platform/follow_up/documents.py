"""The index's documents as the tests see them."""

import polars as pl

from lsc_platform.concordance.index import Index
from lsc_platform.concordance.queries import metadata_column
from lsc_platform.controls.shuffling import has_enough_units
from lsc_platform.corpus.metadata_columns import one_spelling


def values_of(index: Index, column: str, setting: str = "") -> pl.Series:
    return one_spelling(metadata_column(index, column, setting))


def units_of(index: Index, shuffle_by: str | None) -> pl.Series:
    """A number for each document, which those that stay together share. With too few values, none do."""
    if shuffle_by is None:
        return index.documents["whole"]
    named = "=" + values_of(index, shuffle_by, "controls.shuffle_by")
    units = named.fill_null(index.documents["whole"].cast(pl.String)).rank("dense")
    return (
        units
        if has_enough_units(index.documents.with_columns(unit=units).drop_nulls("period"))
        else index.documents["whole"]
    )


def in_index(usages: pl.DataFrame, index: Index) -> pl.DataFrame:
    """The contextual route's usages, with the index's `document` in place of their period's."""
    numbers = index.documents.select("period", "number", "document")
    return usages.rename({"document": "number"}).join(numbers, on=["period", "number"], maintain_order="left")
