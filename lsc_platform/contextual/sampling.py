"""Which usages are drawn. A plan is a table of `word`, and of how many of its usages to `skip` and to `count`."""

from typing import NamedTuple

import numpy as np
import polars as pl

from lsc_platform.contextual.usages import PeriodText
from lsc_platform.study.schema import Contextual

# The screen's sample is the square root of a word's count, within these bounds. A common word's usages come cheap,
# as most of their sentences are encoded for rarer words anyway.
LEAST_SCREENED, MOST_SCREENED = 6, 30
_BACKGROUND_USAGES = 256
_BYSTANDERS = 4  # usages of each word


class Drawn(NamedTuple):
    sample: pl.DataFrame
    background: pl.DataFrame  # random usages of any words, on which a plain encoder is standardised
    company: pl.DataFrame  # each `word` near each `usage`, among which collocates are sought
    bystanders: pl.DataFrame  # a few usages of each such word, among which substitutes are sought


def draw_usages(text: PeriodText, plan: pl.DataFrame, seed: int, by_sentence: bool, for_naming: bool) -> Drawn:
    drawn = text.draw(plan, seed, by_sentence)
    company = text.company(drawn if for_naming else drawn.clear())
    # Bystanders cost nothing only where whole sentences are encoded.
    bystanders = _few_of_each(company if by_sentence else company.clear())
    background = text.background(_BACKGROUND_USAGES, seed + 1)
    return Drawn(text.fetch(drawn), background, company.drop("row"), text.fetch(bystanders))


def _few_of_each(company: pl.DataFrame) -> pl.DataFrame:
    distinct = company.select("word", "row").unique().sort("row")
    shuffled = distinct[np.random.default_rng(0).permutation(len(distinct))]
    return shuffled.filter(pl.int_range(pl.len()).over("word") < _BYSTANDERS).sort("word", "row")


def screen_plan(words: pl.Series, frequencies: pl.DataFrame, min_count: int) -> pl.DataFrame:
    """A small sample of those words that are frequent enough in this period."""
    frequent = frequencies.filter(pl.col("word").is_in(words.to_list()), pl.col("count") >= min_count)
    size = pl.col("count").sqrt().round().cast(pl.Int64).clip(LEAST_SCREENED, MOST_SCREENED)
    return frequent.select("word", skip=pl.lit(0, pl.Int64), count=size)


def even_plan(words: pl.Series, count: int) -> pl.DataFrame:
    return words.to_frame("word").with_columns(skip=pl.lit(0, pl.Int64), count=pl.lit(count, pl.Int64))


def final_plan(words: pl.Series, leaders: pl.Series, frequencies: pl.DataFrame, settings: Contextual) -> pl.DataFrame:
    """The screen's sample, except that a leader gets the usages next in line, which had no part in choosing it.

    A leader with hardly a usage left keeps the screen's.
    """
    screened = screen_plan(words, frequencies, settings.min_count)
    totals = screened.join(frequencies.select("word", total="count"), on="word")
    used_up = totals.filter(pl.col("total") - pl.col("count") < LEAST_SCREENED)["word"]
    seen = pl.col("word").replace_strict(screened["word"], screened["count"], default=0, return_dtype=pl.Int64)
    fresh = even_plan(leaders.filter(~leaders.is_in(used_up.to_list())), settings.usages).with_columns(skip=seen)
    return pl.concat([screened.join(fresh, on="word", how="anti"), fresh])
