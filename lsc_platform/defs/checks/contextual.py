"""Checks on the contextual route."""

import polars as pl

from lsc_platform.defs.checks import SLIGHT_SHARE, Finding, blocking_check, warning_check

_MAX_TRUNCATED_SHARE = 0.2
_WORDS_NAMED = 30


def _naming(words: list[str]) -> str:
    return f": {', '.join(words[:_WORDS_NAMED])}." if words else "."


@warning_check
def targets_occur(absent: list[str]) -> Finding:
    """Each word of your list occurs in at least two periods."""
    return Finding(
        not absent,
        f"{len(absent)} listed words are not in two periods{_naming(absent)}",
        "They get no score; check their spelling.",
    )


@warning_check
def samples_are_full(sample: pl.DataFrame, plan: pl.DataFrame) -> Finding:
    """Each target has as many usages in the period as the study asks for."""
    sizes = plan.join(sample.group_by("word").len(), on="word", how="left")
    short = sizes.filter(pl.col("len").fill_null(0) < pl.col("count"))["word"].sort().to_list()
    return Finding(
        not short,
        f"{len(short)} of {len(plan)} words have fewer usages than are asked for{_naming(short)}",
        "All that there are is used, so their scores are noisier.",
    )


@blocking_check
def spans_hold_targets(sample: pl.DataFrame, language: str) -> Finding:
    """Each usage's offsets point at its word. More than one miss in a hundred stops the study."""
    from lsc_platform.corpus.token_shards import missed_forms

    spans = sample.select(pl.col("sentence").str.slice(pl.col("start"), pl.col("end") - pl.col("start"))).to_series()
    missed = missed_forms(spans, sample["form"], language)
    return Finding(
        not missed,
        f"The offsets of {missed} usages miss their word.",
        "Use another annotator.",
        is_slight=missed <= SLIGHT_SHARE * len(sample),
    )


@warning_check
def few_usages_are_truncated(truncated: int, usages: int) -> Finding:
    """At most a fifth of the usages are too long for the model."""
    return Finding(
        truncated <= _MAX_TRUNCATED_SHARE * usages,
        f"{truncated:,} of {usages:,} usages lost context to the model's length limit.",
        "Sentences may be running together; look at usages.csv.",
    )


@blocking_check
def vectors_are_finite(broken: int, usages: int) -> Finding:
    """No usage's vector holds NaN or infinity."""
    return Finding(
        not broken,
        f"{broken:,} of {usages:,} vectors hold NaN or infinity.",
        'Set precision = "full" in [contextual], or use another model.',
    )
