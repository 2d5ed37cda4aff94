"""The concordance as the explorer shows it."""

from typing import Any

import polars as pl
from pydantic import BaseModel, NonNegativeInt

from lsc_platform.concordance.queries import Filters, Match
from lsc_platform.concordance.searching import Search
from lsc_platform.explorer.live import Live, distinct_names
from lsc_platform.report.quotations import cited

LINES_PER_PAGE = 50
_COLLOCATES = 12


class Query(BaseModel):
    query: str
    language: str = ""
    match: Match = "any"
    period: str = ""
    years: str = ""
    column: str = ""
    value: str = ""
    sense: str = ""
    page: NonNegativeInt = 0

    def search(self, live: Live) -> Search:
        where = {self.column: self.value} if self.column and self.value else None
        filters = Filters.given(self.period or None, self.years or None, where)
        return live.matches(self.query, self.language or None, self.match, filters, self.sense)


def page_of_lines(live: Live, query: Query) -> dict[str, Any]:
    """With the counts of all matches. A line can be labelled if it is one word's, whose senses are known."""
    found = query.search(live)
    page = min(query.page, max(len(found.hits) - 1, 0) // LINES_PER_PAGE)
    hits = found.hits.slice(page * LINES_PER_PAGE, LINES_PER_PAGE)
    own_words = found.index.uses_at(hits["row"].to_numpy()).select("word", own_extent="extent")
    usages = found.index.usages(hits.drop("word").hstack(own_words))
    usages = usages.with_columns(word=pl.when(pl.col("extent") == pl.col("own_extent")).then("word"))
    timelines = {word: live.known_timeline(found.language, word) for word in set(usages["word"].drop_nulls())}
    return {
        "language": found.language,
        "total": len(found.hits),
        "per_page": LINES_PER_PAGE,
        "counts": found.counts().fill_nan(None).to_dicts(),
        "lines": cited(usages, live.artefacts.of(found.language), "year").to_dicts(),
        "sense_names": {
            word: distinct_names(each.names) for word, each in timelines.items() if each and len(each.names)
        },
    }


def collocates_of(live: Live, query: Query) -> list[dict[str, Any]]:
    found = query.search(live)
    if found.hits["period"].count() == 0:
        return []
    return found.collocates().filter(pl.int_range(pl.len()).over("period") < _COLLOCATES).to_dicts()
