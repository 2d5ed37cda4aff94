"""Draw uses from the index, by the same lots as the contextual route, so that its sentences are not encoded again."""

from dataclasses import dataclass

import polars as pl

from lsc_platform.concordance.index import Index
from lsc_platform.contextual.lots import lots_of
from lsc_platform.files.digests import derive_seed


@dataclass(frozen=True)
class Drawing:
    index: Index
    study_seed: int
    by_sentence: bool

    def in_line(self, uses: pl.DataFrame) -> pl.DataFrame:
        """The uses in the order in which they are drawn, with their documents' `period`, `year` and `whole`."""
        index, seed = self.index, derive_seed(self.study_seed, "usages")
        lots = lots_of(
            uses["row"].to_numpy(), index.starts, index.documents["content"].to_list(), seed, self.by_sentence
        )
        placed = index.documents.select("period", "year", "whole")[uses["document"]]
        return uses.hstack(placed).with_columns(lot=lots).sort("word", "lot", "row").drop("lot")


def place_within(*groups: str) -> pl.Expr:
    """A use's place in line among those of its word and of these columns, from 0."""
    return pl.int_range(pl.len()).over("word", *groups)


def spread_over_years(uses: pl.DataFrame, count: int) -> pl.DataFrame:
    """So many uses of each word, taken from its years in turn."""
    return uses.sort("word", place_within("year"), maintain_order=True).filter(place_within() < count)
