"""Top lists and extremes, as in section 4.1 of Słowińska (2024)."""

from collections.abc import Sequence

import polars as pl

from lsc_platform.study.periods import PAIR

TOP = 100


def closely_read(change: pl.DataFrame, leaders: pl.DataFrame | None) -> pl.DataFrame:
    """Where words were screened, only the leaders. The others' small samples would raise their PRT, AMD and SAMD."""
    return change if leaders is None else change.join(leaders.filter("is_leader"), on="word", how="semi")


def _by_metric(change: pl.DataFrame, metrics: Sequence[str]) -> pl.DataFrame:
    long = change.unpivot(list(metrics), index=[*PAIR, "word"], variable_name="metric", value_name="distance")
    ordered = long.sort(*PAIR, "metric", "distance", "word", descending=[False, False, False, True, False])
    return ordered.with_columns(rank=pl.int_range(1, pl.len() + 1).over(*PAIR, "metric"))


def top_words(change: pl.DataFrame, metrics: Sequence[str]) -> pl.DataFrame:
    return _by_metric(change, metrics).filter(pl.col("rank") <= TOP).select(*PAIR, "metric", "rank", "word", "distance")


def top_overlap(top: pl.DataFrame) -> pl.DataFrame:
    """How many words each two metrics' top lists have in common."""
    lists = top.group_by(*PAIR, "metric", maintain_order=True).agg("word")
    return (
        lists.join(lists, on=PAIR, suffix="_other", maintain_order="left_right")
        .filter(pl.col("metric") < pl.col("metric_other"))
        .select(
            *PAIR,
            "metric",
            "metric_other",
            listed=pl.col("word").list.len(),
            shared=pl.col("word").list.set_intersection("word_other").list.len(),
        )
    )


def extremes(change: pl.DataFrame, metrics: Sequence[str]) -> pl.DataFrame:
    """The highest, lowest and mean distance of each metric."""
    return (
        _by_metric(change, metrics)
        .group_by(*PAIR, "metric", maintain_order=True)
        .agg(
            highest_word=pl.first("word"),
            highest=pl.first("distance"),
            lowest_word=pl.last("word"),
            lowest=pl.last("distance"),
            mean=pl.mean("distance").round(9),
        )
    )


def change_tables(
    change: pl.DataFrame, metrics: Sequence[str], leading: str, leaders: pl.DataFrame | None = None
) -> dict[str, pl.DataFrame]:
    """The change, ordered by the `leading` metric, and its summaries."""
    ordered = change.sort(*PAIR, -pl.col(leading), "word")
    compared = closely_read(ordered, leaders)
    top = top_words(compared, metrics)
    return {
        "contextual_change": ordered,
        "contextual_top": top,
        "contextual_overlap": top_overlap(top),
        "contextual_extremes": extremes(compared, metrics),
    }
