"""The three experiments of Betschart (2024), chapter 5, on any change score.

Each takes one method's scores for one pair of periods: `language`, `word`, `similarity` (higher is
more stable), `pos`, `mean_count` and the list flags. Its first table holds the effects.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import polars as pl

from lsc_platform.controls import statistics
from lsc_platform.corpus.tagsets import CLOSED_CLASSES, OPEN_CLASSES
from lsc_platform.study.periods import PAIR

Tables = dict[str, pl.DataFrame]
Experiment = Callable[[pl.DataFrame], Tables]

SCORE_KEYS = ["method", *PAIR]
# The share of the ranking by which one language must lie from all others to stand out.
STANDS_OUT_BY = 0.4
_ESTIMATES = dict.fromkeys(("effect", "p_value", "effect_given_frequency", "p_given_frequency"), pl.Float64)
_GAP_SCHEMA = pl.Schema(
    {
        "languages": pl.String,
        "group": pl.String,
        "words": pl.Int64,
        "mean": pl.Float64,
        "other_words": pl.Int64,
        "other_mean": pl.Float64,
        "cohens_d": pl.Float64,
        **_ESTIMATES,
    }
)
_CORRELATION_SCHEMA = pl.Schema({"languages": pl.String, "sets": pl.Int64, **_ESTIMATES})


def with_lists(scores: pl.DataFrame, lists: pl.DataFrame) -> pl.DataFrame:
    """Add each word's POS, frequency and lists. Only targets have contextual scores, so there all take part."""
    is_contextual, is_content = pl.col("method") != "sgns", pl.col("pos").is_in(OPEN_CLASSES).fill_null(True)
    return scores.join(lists, on=["language", "word"]).with_columns(
        top_content=pl.col("top_content") | (is_contextual & is_content),
        top_all=pl.col("top_all") | is_contextual,
        widespread=pl.col("widespread") | is_contextual,
    )


def on_each_score(experiment: Experiment, scores: pl.DataFrame) -> Tables:
    """The experiment's tables for every method and pair of periods."""
    groups = scores.sort(*SCORE_KEYS, "language", "word").partition_by(SCORE_KEYS, as_dict=True)
    parts: dict[str, list[pl.DataFrame]] = {}
    for key, group in (groups or {("", "", ""): scores}).items():
        for name, table in experiment(group).items():
            keyed = table.with_columns(
                pl.lit(value).alias(column) for column, value in zip(SCORE_KEYS, key, strict=True)
            )
            parts.setdefault(name, []).append(keyed.select(*SCORE_KEYS, *table.columns))
    return {name: pl.concat(tables) for name, tables in parts.items()}


def _gaps(words: pl.DataFrame, group: str) -> pl.DataFrame:
    """In each language, one group's mean similarity less that of the other words."""
    rows = []
    for (language,), each in words.group_by("language", maintain_order=True):
        values, inside = each["similarity"].to_numpy(), (each["group"] == group).to_numpy()
        first, second = values[inside], values[~inside]
        if len(first) and len(second):
            given = statistics.gap_given(values, inside, np.log(each["mean_count"].to_numpy()))
            sizes = (len(first), first.mean(), len(second), second.mean())
            rows.append(
                (
                    language,
                    group,
                    *sizes,
                    statistics.cohens_d(first, second),
                    *statistics.mean_gap(first, second),
                    *given,
                )
            )
    return pl.DataFrame(rows, schema=_GAP_SCHEMA, orient="row")


def _means(words: pl.DataFrame, *keys: str) -> pl.DataFrame:
    return words.group_by(keys).agg(words=pl.len(), mean=pl.mean("similarity").round(9)).sort(keys)


def _ends(words: pl.DataFrame, within: str, count: int) -> pl.DataFrame:
    ends = [
        words.sort(within, "similarity", descending=[False, most], maintain_order=True)
        .select(
            within,
            end=pl.lit("most stable" if most else "least stable"),
            rank=pl.int_range(1, pl.len() + 1).over(within),
            word="word",
            similarity="similarity",
        )
        .filter(pl.col("rank") <= count)
        for most in (False, True)
    ]
    return pl.concat(ends).sort(within, "end", "rank")


def origin_experiment(scores: pl.DataFrame, etymology: pl.DataFrame, origin: str) -> Tables:
    """Words of one origin against the others, among widespread top content words that are no names."""
    words = (
        scores.filter("top_content", "widespread", pl.col("pos").ne_missing("PROPN"))
        .join(
            etymology.select("language", "word", "has_origin").drop_nulls(),
            on=["language", "word"],
            maintain_order="left",
        )
        .with_columns(group=pl.when("has_origin").then(pl.lit(origin)).otherwise(pl.lit("other")))
    )
    return {
        "origin_experiment": _gaps(words, origin),
        "origin_by_pos": _means(words, "pos", "group"),
        "origin_extremes": _ends(words, "group", 10),
    }


def cognate_experiment(scores: pl.DataFrame, sets: pl.DataFrame) -> Tables:
    """Whether cognates are alike in stability. Spaces differ by language, so only ranks are compared."""
    languages = sets["language"].n_unique()
    members = (
        sets.join(scores.filter("top_content"), on=["language", "word"], maintain_order="left")
        .filter(pl.len().over("headword") == languages)
        .sort("headword", "language")
    )
    rows = []
    for (first, one), (second, other) in combinations(members.group_by("language", maintain_order=True), 2):
        values = one["similarity"].to_numpy(), other["similarity"].to_numpy()
        counts = np.column_stack([one["mean_count"], other["mean_count"]])
        rows.append(
            (
                f"{first[0]}-{second[0]}",
                len(one),
                *statistics.spearman(*values),
                *statistics.spearman_given(*values, counts),
            )
        )
    ranked = members.with_columns(
        rank=pl.col("similarity").rank("min").over("language"), sets=pl.len().over("language")
    )
    place = pl.col("rank") / pl.col("sets")
    is_lowest = place.sort().get(1, null_on_oob=True).over("headword") - place >= STANDS_OUT_BY
    is_highest = place - place.sort(descending=True).get(1, null_on_oob=True).over("headword") >= STANDS_OUT_BY
    stands_out = pl.when(is_lowest).then(pl.lit("changed more")).when(is_highest).then(pl.lit("changed less"))
    return {
        "cognate_experiment": pl.DataFrame(rows, schema=_CORRELATION_SCHEMA, orient="row"),
        "cognate_ranks": ranked.select(
            "headword", "etymon", "language", "word", "similarity", "rank", stands_out=stands_out
        ),
    }


def pos_experiment(scores: pl.DataFrame) -> Tables:
    """Closed classes against open ones, among the top words of all classes."""
    words = scores.filter("top_all", pl.col("pos").is_in(OPEN_CLASSES + CLOSED_CLASSES)).with_columns(
        group=pl.when(pl.col("pos").is_in(OPEN_CLASSES)).then(pl.lit("open")).otherwise(pl.lit("closed"))
    )
    return {
        "pos_experiment": _gaps(words, "closed"),
        "pos_means": _means(words, "language", "group", "pos"),
        "pos_words": words.select("language", "group", "pos", "word", "similarity"),
        "proper_noun_extremes": _ends(words.filter(pos="PROPN"), "language", 3),
    }
