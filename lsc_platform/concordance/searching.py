"""A search, and what can be asked of its matches. It imports little, so that `lsc search` starts at once."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from lsc_platform.concordance.collocates import collocates
from lsc_platform.concordance.index import Index
from lsc_platform.concordance.queries import Filters, Match, find, in_documents, lines, metadata_column
from lsc_platform.corpus.catalogue import OTHER_YEARS
from lsc_platform.corpus.metadata_columns import one_spelling
from lsc_platform.errors import UserError
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import MAX_GROUPS


@dataclass(frozen=True)
class Search:
    language: str
    index: Index
    documents: pl.DataFrame  # those that pass the filters
    hits: pl.DataFrame

    @classmethod
    def of(cls, language: str, index: Index, query: str, match: Match, filters: Filters) -> Self:
        documents = filters.documents(index)
        return cls(language, index, documents, in_documents(find(index, query, base_code(language), match), documents))

    def lines(self, limit: int | None = None) -> pl.DataFrame:
        """With a `limit`, so many, spread evenly from the first to the last."""
        count, hits = len(self.hits), self.hits
        if limit is not None and limit < count:
            hits = hits[[place * (count - 1) // max(limit - 1, 1) for place in range(limit)]]
        return lines(self.index, hits).select(pl.lit(self.language).alias("language"), pl.all())

    def counts(self) -> pl.DataFrame:
        """The matches in each period."""
        found = self.hits.group_by("document").agg(count=pl.len())
        return (
            self.documents.join(found, on="document", how="left", maintain_order="left")
            .group_by(pl.col("period").fill_null(OTHER_YEARS), maintain_order=True)
            .agg(
                pl.sum("count"),
                documents=pl.col("whole").filter(pl.col("count") > 0).n_unique(),
                per_million=1e6 * pl.sum("count") / pl.sum("words"),
            )
        )

    def collocates(self, by: str | None = None) -> pl.DataFrame:
        """In each period, or for each value of the metadata column `by`."""
        values = self.index.documents["period"] if by is None else one_spelling(metadata_column(self.index, by))
        parts = self.documents.with_columns(part=values.gather(self.documents["document"])).drop_nulls("part")
        if parts.is_empty():
            raise UserError(f"None of these documents has a {by or 'period'}. Loosen the filters.")
        if by is not None and parts["part"].n_unique() > MAX_GROUPS:
            raise UserError(f"{by} has more than {MAX_GROUPS} values. Filter by those that you want to compare.")
        grouped = (parts if by is None else parts.sort("part")).group_by("part", maintain_order=True)
        return collocates(self.index, self.hits, {name: own["document"] for (name,), own in grouped}, by or "period")


def search(indexes: dict[str, Index], query: str, match: Match, filters: Filters) -> Search:
    """In the language that has most matches, among those whose documents know the filters."""
    found: list[Search] = []
    errors: list[UserError] = []
    for language, index in indexes.items():
        try:
            found.append(Search.of(language, index, query, match, filters))
        except UserError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return max(found, key=lambda each: len(each.hits))
