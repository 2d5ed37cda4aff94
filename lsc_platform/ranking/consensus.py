"""The headline: one size and one p for each word, from whichever routes it has."""

import numpy as np
import polars as pl

from lsc_platform.study.periods import PAIR

# The contextual route measures senses, so it gives the scale unless it has read only a short list.
_LEAST_COVERAGE = 0.5


def _sizes(routes: pl.DataFrame) -> pl.DataFrame:
    """One pair of periods' words on one route's scale. A word that it lacks keeps its percentile in the other."""
    leading, other = (routes.filter(method=method) for method in ("contextual", "sgns"))
    if len(leading) < _LEAST_COVERAGE * len(other):
        leading, other = other, leading
    others = other.with_columns(percentile=(pl.col("size").rank() - 0.5) / pl.len())
    missing = others.join(leading, on="word", how="anti")
    equated = np.quantile(leading["size"].to_numpy(), missing["percentile"].to_numpy())
    return pl.concat(
        [leading.select("word", *PAIR, score="size"), missing.select("word", *PAIR, score=pl.Series(equated))]
    )


def consensus(routes: pl.DataFrame) -> pl.DataFrame:
    """`score` and `p_value` from each route's `size` and `p_value`.

    Either route can show a change. Simes's p allows for the two chances: twice the smaller p, or the larger.
    """
    p = pl.col("p_value")
    tested = routes.group_by("word", *PAIR).agg(pl.min_horizontal(p.count() * p.min(), p.max()).alias("p_value"))
    unscored = routes.select("word", *PAIR, score="size").clear()
    sizes = pl.concat([unscored, *(_sizes(pair) for pair in routes.partition_by(PAIR))])
    return sizes.join(tested, on=["word", *PAIR], maintain_order="left")
