"""The headline: one size and one p for each word, from whichever routes it has."""

import numpy as np
import polars as pl

from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.study.periods import PAIR

# The contextual route measures senses, so it gives the scale unless it has read only a short list.
_LEAST_COVERAGE = 0.5
_WEIGHT_OF_MOVED_SENSES = 0.2


def with_moved_senses(sizes: pl.DataFrame, sense_change: pl.DataFrame) -> pl.DataFrame:
    """Add to each `size` for the usages shown to have moved between senses, as a new topic moves vectors too."""
    moved = sense_change.filter(pl.col("p_value") < SIGNIFICANCE).select("word", *PAIR, "share_moved")
    joined = sizes.join(moved, on=["word", *PAIR], how="left", maintain_order="left")
    return joined.with_columns(pl.col("size") + _WEIGHT_OF_MOVED_SENSES * pl.col("share_moved").fill_null(0)).drop(
        "share_moved"
    )


def contextual_leads(routes: pl.DataFrame) -> bool:
    return len(routes.filter(method="contextual")) >= _LEAST_COVERAGE * len(routes.filter(method="sgns"))


def _sizes(routes: pl.DataFrame) -> pl.DataFrame:
    """One pair of periods' words on one route's scale. A word that it lacks keeps its percentile in the other."""
    leading, other = (routes.filter(method=method) for method in ("contextual", "sgns"))
    if not contextual_leads(routes):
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
