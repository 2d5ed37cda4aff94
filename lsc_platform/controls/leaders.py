"""Which of the screened words are worth a large sample."""

import polars as pl

from lsc_platform.study.periods import PAIR

LEAST_LEADERS = 50
_ADDED_WITH_SGNS = 0.5  # of the screen's own leaders
_PROMISE = (pl.col("shift") - pl.col("noise")).alias("promise")


def _leading_on_both_routes(words: pl.DataFrame, sgns: pl.DataFrame) -> pl.Series:
    """By the product of a word's two ranks, so that a high place on either route counts, and fair ones on both."""
    scored = words.join(sgns.group_by("word").agg(pl.max("score")), on="word")
    product = pl.col("promise").rank(descending=True) * pl.col("score").rank(descending=True)
    return scored.sort(product, "word")["word"]


def choose_leaders(
    screened: pl.DataFrame, eligible: pl.Series, share: float, sgns: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Mark the words whose shift, less its noise, is largest in any pair of periods.

    So small a sample misses many changes. With `sgns`, that route's controlled scores help to choose more words.
    """
    words = screened.filter(pl.col("word").is_in(eligible.to_list())).group_by("word").agg(_PROMISE.max())
    count = max(LEAST_LEADERS, round(share * len(words)))
    chosen = words.sort("promise", "word", descending=[True, False])["word"].head(count).to_list()
    if sgns is not None:
        ordered = _leading_on_both_routes(words, sgns)
        chosen += ordered.filter(~ordered.is_in(chosen)).head(round(_ADDED_WITH_SGNS * count)).to_list()
    return screened.with_columns(is_leader=pl.col("word").is_in(chosen)).sort(*PAIR, -_PROMISE, "word")
