"""Words that appear, vanish, rise or fall, tested by document (cf. Lijffijt et al. 2016).

A word's uses come in bursts, so a test that counted each as independent would call almost every word significant.
"""

import numpy as np
import polars as pl
import scipy

from lsc_platform.controls.relabelling import MIN_UNITS
from lsc_platform.controls.statistics import SIGNIFICANCE, with_q_values
from lsc_platform.lexicon.word_ids import NO_WORD, WordIds
from lsc_platform.study.periods import PAIR, compared_pairs

_ABSENT_RATIO = 0.02  # of the other period's rate
_SUMS = ["count", "documents", "squares", "products"]


def unit_sums(ids: WordIds, units: pl.Series) -> tuple[pl.DataFrame, dict[str, float]]:
    """What the test needs of one period: sums over its units for each word, and for the whole text."""
    starts, unit_of, counted = ids.starts("document"), units.to_numpy(), []
    for first, block in ids.blocks():
        rows = np.flatnonzero(block != NO_WORD)
        unit = unit_of[np.searchsorted(starts, first + rows, side="right") - 1]
        counted.append(pl.DataFrame({"id": block[rows], "unit": unit}).group_by("id", "unit").len())
    counts = pl.concat(counted).group_by("id", "unit").agg(count=pl.sum("len").cast(pl.Int64))
    sizes = counts.group_by("unit").agg(size=pl.sum("count"))
    count, size = pl.col("count"), pl.col("size")
    words = counts.join(sizes, on="unit").group_by("id")
    sums = words.agg(count.sum(), documents=pl.len(), squares=(count**2).sum(), products=(count * size).sum())
    whole = sizes.select(units=pl.len(), size=size.sum(), size_squares=(size**2).sum()).cast(pl.Float64)
    return sums.select(ids.words().gather(sums["id"]), *_SUMS), whole.row(0, named=True)


def _scatter(side: str, whole: dict[str, float], rate: pl.Expr) -> pl.Expr:
    """The sum over a period's units of (count - rate * size) squared."""
    return (pl.col(f"squares_{side}") - 2 * rate * pl.col(f"products_{side}") + rate**2 * whole["size_squares"]).clip(0)


def _statistics(table: pl.DataFrame, wholes: dict[str, dict[str, float]]) -> pl.DataFrame:
    """`z` is the lesser of two: one from each period's own scatter, and one from dealing the units at random.

    The first errs where a period is too small to have shown the word, and the second where a few documents hold it.
    """
    rates = {side: pl.col(f"count_{side}") / whole["size"] for side, whole in wholes.items()}
    own = [
        _scatter(side, whole, rates[side]) / whole["size"] ** 2 * whole["units"] / max(whole["units"] - 1, 1)
        for side, whole in wholes.items()
    ]
    earlier, later = wholes.values()
    pooled, units = (
        (pl.col("count_from") + pl.col("count_to")) / (earlier["size"] + later["size"]),
        earlier["units"] + later["units"],
    )
    scatter = _scatter("from", earlier, pooled) + _scatter("to", later, pooled)
    dealt = scatter * earlier["units"] * later["units"] / (units * (units - 1))
    by_own, by_dealing = (
        (rates["to"] - rates["from"]) / (own[0] + own[1]).sqrt(),
        (pl.col("count_to") - pooled * later["size"]) / dealt.sqrt(),
    )
    smoothed = {side: (pl.col(f"count_{side}") + 0.5) / whole["size"] for side, whole in wholes.items()}
    return table.with_columns(
        z=pl.min_horizontal(by_own.abs().fill_nan(0), by_dealing.abs().fill_nan(0)),
        log_ratio=(smoothed["to"] / smoothed["from"]).log(2),
        **{f"per_million_{side}": 1e6 * rate for side, rate in rates.items()},
    )


def _kind() -> pl.Expr:
    before, after = pl.col("per_million_from"), pl.col("per_million_to")
    return (
        pl.when(pl.col("q_value").is_null()).then(pl.lit("too little data"))
        .when(pl.col("q_value") >= SIGNIFICANCE).then(pl.lit("not shown"))
        .when(before <= _ABSENT_RATIO * after).then(pl.lit("appears"))
        .when(after <= _ABSENT_RATIO * before).then(pl.lit("vanishes"))
        .when(after > before).then(pl.lit("rises"))
        .otherwise(pl.lit("falls"))
    )  # fmt: skip


def vocabulary_change(periods: dict[str, tuple[pl.DataFrame, dict[str, float]]], min_count: int) -> pl.DataFrame:
    """For each pair of periods, the widest first: the words with `min_count` uses in either, those that pass first."""
    pairs, tables = compared_pairs(list(periods)), []
    for earlier, later in [pairs[-1], *pairs[:-1]]:
        sides = {"from": periods[earlier], "to": periods[later]}
        before, after = (sums.rename({name: f"{name}_{side}" for name in _SUMS}) for side, (sums, _) in sides.items())
        both = before.join(after, on="word", how="full", coalesce=True).fill_null(0)
        wholes = {side: whole for side, (_, whole) in sides.items()}
        table = _statistics(both.filter(pl.max_horizontal("count_from", "count_to") >= min_count), wholes)
        p_values = pl.Series(2 * scipy.special.ndtr(-table["z"].to_numpy()))
        is_testable = min(whole["units"] for whole in wholes.values()) >= MIN_UNITS
        table = table.with_columns(
            period_from=pl.lit(earlier), period_to=pl.lit(later), p_value=pl.when(is_testable).then(p_values)
        )
        table = with_q_values(table, PAIR).with_columns(change=_kind())
        fails = (pl.col("q_value") >= SIGNIFICANCE).fill_null(True)
        tables.append(
            table.sort(fails, -pl.col("log_ratio").abs(), "word").with_columns(rank=pl.int_range(1, pl.len() + 1))
        )
    counts = [f"{name}_{side}" for name in ("count", "documents", "per_million") for side in ("from", "to")]
    return pl.concat(tables).select("word", *PAIR, "change", "log_ratio", "q_value", "rank", "p_value", *counts)
