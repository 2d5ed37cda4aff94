"""Propose rows for `variants.csv`: one spelling that took over from another, and forms that took over their lemma."""

import polars as pl

from lsc_platform.lexicon.words import without_accents

_LEAST_COUNT, _LEAST_IN_A_PERIOD, _LEAST_LETTERS = 10, 5, 4
_LEAST_SWING = 0.5  # of the share that a spelling has of the pair, or a form of its lemma
# What European spellings have wavered between. Lemmas that these rules make equal sound alike.
_WAVERING = (
    ("-", ""), ("^i([nm])", "e$1"), ("[yj]", "i"), ("iz", "is"), ("ph", "f"), ("xion", "ction"),
    ("c?k", "c"), ("ce$", "se"), ("our", "or"), ("re$", "er"), ("[ao]e", "e"), ("oi", "ai"), ("v", "u"), ("mme$", "m"),
    *((letter * 2, letter) for letter in "bcdfglmnprst"),
)  # fmt: skip


def _sound(lemmas: pl.Series) -> pl.Series:
    sounds = pl.Series([without_accents(lemma) for lemma in lemmas], dtype=pl.String)
    for spelling, plain in _WAVERING:
        sounds = sounds.str.replace_all(spelling, plain)
    return sounds


def _swings(shares: pl.DataFrame, periods: list[str]) -> pl.DataFrame:
    """Each `variant`'s share of the `total` in the first and the last period that have enough uses."""
    ordered = shares.filter(pl.col("total") >= _LEAST_IN_A_PERIOD).sort(pl.col("period").cast(pl.Enum(periods)))
    share = pl.col("count") / pl.col("total")
    swings = ordered.group_by("variant", "word").agg(
        pl.sum("count"), before=share.first(), after=share.last(), first=pl.first("period"), last=pl.last("period")
    )
    before, after = ((100 * pl.col(end)).round().cast(pl.Int64) for end in ("before", "after"))
    return swings.filter(pl.col("count") >= _LEAST_COUNT).with_columns(
        gain=pl.col("after") - pl.col("before"),
        evidence=pl.format("{}% in {}, then {}% in {}", before, "first", after, "last"),
    )


def _spellings(counts: pl.DataFrame, periods: list[str]) -> pl.DataFrame:
    """The later spelling is proposed as the word, as an encoder knows it better."""
    lemmas = counts.select("lemma").unique().filter(pl.col("lemma").str.contains(rf"^[\p{{L}}-]{{{_LEAST_LETTERS},}}$"))
    sounds = lemmas.with_columns(sound=_sound(lemmas["lemma"]))
    pairs = sounds.rename({"lemma": "variant"}).join(sounds.rename({"lemma": "word"}), on="sound")
    shares = (
        pairs.filter(pl.col("variant") != pl.col("word"))
        .join(pl.DataFrame({"period": periods}), how="cross")
        .join(counts.rename({"lemma": "variant"}), on=["variant", "period"], how="left")
        .join(counts.rename({"lemma": "word", "count": "other"}), on=["word", "period"], how="left")
        .fill_null(0)
        .with_columns(total=pl.col("count") + pl.col("other"))
    )
    replaced = _swings(shares, periods).filter(pl.col("gain") <= -_LEAST_SWING)
    return replaced.select("variant", "word", "count", evidence="of the two spellings: " + pl.col("evidence"))


def _forms_apart(counts: pl.DataFrame, forms: pl.DataFrame, periods: list[str]) -> pl.DataFrame:
    """A plural or a case that takes over is no word of its own, so the form must add at least three letters."""
    derived = forms.filter(pl.col("form").str.len_chars() >= pl.col("lemma").str.len_chars() + 3)
    shares = (
        derived.select("lemma", "form").unique()
        .join(counts.rename({"count": "total"}), on="lemma")
        .join(derived, on=["lemma", "form", "period"], how="left")
        .fill_null(0)
        .rename({"form": "variant", "lemma": "word"})
    )  # fmt: skip
    risen = _swings(shares, periods).filter(pl.col("gain") >= _LEAST_SWING)
    evidence = pl.format('of the uses of "{}": {}', "word", "evidence")
    return risen.select("variant", pl.col("variant").alias("word"), "count", evidence=evidence)


def propose_variants(frequencies: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """From each `period`'s counts of words and of their forms. The most frequent of each kind come first."""
    periods = frequencies["period"].unique(maintain_order=True).to_list()
    counts = frequencies.group_by("lemma", "period").agg(pl.sum("count"))
    named = forms.join(frequencies.select("word", "lemma").unique(), on="word")
    apart = _forms_apart(counts, named.group_by("lemma", "form", "period").agg(pl.sum("count")), periods)
    return pl.concat(table.sort(-pl.col("count"), pl.all()) for table in (_spellings(counts, periods), apart))
