"""Which usages are drawn. A plan is a table of `word`, and of how many of its usages to `skip` and to `count`."""

from typing import NamedTuple

import polars as pl

from lsc_platform.contextual.usages import PeriodText
from lsc_platform.study.schema import Contextual

# The screen's sample is the square root of a word's count, within these bounds. A common word's usages come cheap,
# as most of their sentences are encoded for rarer words anyway.
LEAST_SCREENED, MOST_SCREENED = 6, 30
_BACKGROUND_USAGES = 256


class Drawn(NamedTuple):
    sample: pl.DataFrame
    background: pl.DataFrame  # random usages of any words, on which a plain encoder is standardised
    bystanders: pl.DataFrame  # usages of the words around the sample's, among which substitutes are sought


def draw_usages(text: PeriodText, plan: pl.DataFrame, seed: int, by_sentence: bool, with_bystanders: bool) -> Drawn:
    drawn = text.draw(plan, seed, by_sentence)
    bystanders = text.bystanders(drawn if with_bystanders else drawn.clear())
    return Drawn(text.fetch(drawn), text.background(_BACKGROUND_USAGES, seed + 1), text.fetch(bystanders))


def screen_plan(words: pl.Series, frequencies: pl.DataFrame, min_count: int) -> pl.DataFrame:
    """A small sample of those words that are frequent enough in this period."""
    frequent = frequencies.filter(pl.col("word").is_in(words.to_list()), pl.col("count") >= min_count)
    size = pl.col("count").sqrt().round().cast(pl.Int64).clip(LEAST_SCREENED, MOST_SCREENED)
    return frequent.select("word", skip=pl.lit(0, pl.Int64), count=size)


def even_plan(words: pl.Series, count: int) -> pl.DataFrame:
    return words.to_frame("word").with_columns(skip=pl.lit(0, pl.Int64), count=pl.lit(count, pl.Int64))


def final_plan(words: pl.Series, leaders: pl.Series, frequencies: pl.DataFrame, settings: Contextual) -> pl.DataFrame:
    """The screen's sample, except that a leader gets the usages next in line, which had no part in choosing it."""
    screened = screen_plan(words, frequencies, settings.min_count)
    seen = pl.col("word").replace_strict(screened["word"], screened["count"], default=0, return_dtype=pl.Int64)
    fresh = even_plan(leaders, settings.usages).with_columns(skip=seen)
    return pl.concat([screened.join(fresh, on="word", how="anti"), fresh])
