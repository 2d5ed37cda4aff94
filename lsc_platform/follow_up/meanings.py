"""Say in a few words what a word meant in the earlier period and in the later."""

import polars as pl

from lsc_platform.concordance.index import SPAN
from lsc_platform.contextual.labels import NONE_OF_THESE
from lsc_platform.contextual.naming import COMMONEST_WORDS
from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.follow_up.drawing import place_within
from lsc_platform.follow_up.reading import Reading
from lsc_platform.study.periods import PAIR

_KEY = ["word", *PAIR]
_BEST_RANKS = 100  # which are described even if they do not pass
_LEAST_SHARE_MOVED = 0.1
_USES_PER_PERIOD = 500
_WORDS_AT_ONCE = 200
_LEAST_DOCUMENTS, _LEAST_LIFT, _LEAST_RATIO = 3, 3, 2
_IN_A_MEANING = 3
_CANDIDATE_SENTENCES, _READABLE_LENGTH = 8, 140
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys((*_KEY, "earlier", "later"), pl.String),
        **dict.fromkeys(("earlier_sense", "later_sense"), pl.Int64),
        **dict.fromkeys(("share_from", "share_to"), pl.Float64),
        **dict.fromkeys(("sample_from", "sample_to"), pl.Int64),
    }
)


def short_name() -> pl.Expr:
    """Of a `sense`: the user's `name`, or its substitutes without the collocates, or else its number."""
    return pl.coalesce(pl.col("name").str.split("; near ").list.first(), pl.format("sense {}", "sense"))


def by_senses(pairs: pl.DataFrame, shares: pl.DataFrame) -> pl.DataFrame:
    """For each word and pair of periods, the sense that fell most, and the one that rose most with its shares."""
    name = pl.when(pl.col("name").is_not_null()).then(short_name())
    named = shares.with_columns(name=name, sample=pl.sum("usages").over("word", "period"))
    named = named.filter(pl.col("name").ne_missing(NONE_OF_THESE))
    before = named.select("word", "sense", "name", period_from="period", share_from="share", sample_from="sample")
    after = named.select("word", "sense", period_to="period", share_to="share", sample_to="sample")
    both = pairs.select(_KEY).join(before, on=["word", "period_from"]).join(after, on=["word", "sense", "period_to"])
    gain = pl.col("share_to") - pl.col("share_from")
    return (
        both.sort(gain, "sense")
        .group_by(_KEY)
        .agg(
            pl.last("share_from", "share_to", "sample_from", "sample_to"),
            earlier=pl.first("name"),
            later=pl.last("name"),
            earlier_sense=pl.first("sense"),
            later_sense=pl.last("sense"),
        )
        .filter(gain >= _LEAST_SHARE_MOVED, pl.col("earlier_sense") != pl.col("later_sense"))
        .drop_nulls(["earlier", "later"])
        .select(_SCHEMA.names())
    )


def _company(reading: Reading, words: list[str], rates: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A sample of the words' uses, and for each `usage` of it those of the words in `rates` that are `near` it."""
    uses = reading.drawing.in_line(reading.index.uses_of(words)).drop_nulls("period")
    uses = uses.filter(place_within("period") < _USES_PER_PERIOD)
    uses = uses.with_columns(usage=pl.int_range(pl.len()), sample=pl.len().over("word", "period"))
    near = reading.index.company(uses).unique().rename({"word": "near"})
    near = near.join(uses.select("usage", "word", "period", "whole", "sample"), on="usage")
    return uses, near.join(rates, on=["near", "period"]).filter(pl.col("near") != pl.col("word"))


def _telling(near: pl.DataFrame, sides: pl.DataFrame) -> pl.DataFrame:
    """For each word's `period`, the words that stand near it far more often than in the `other`, and than by chance."""
    share, elsewhere = pl.col("share"), pl.col("elsewhere").fill_null(0)
    counted = near.group_by("word", "period", "near", "lemma").agg(
        pl.first("by_chance"), share=pl.len() / pl.first("sample"), documents=pl.n_unique("whole")
    )
    others = counted.select("word", "near", other="period", elsewhere="share")
    return (
        sides.join(counted, on=["word", "period"])
        .join(others, on=["word", "near", "other"], how="left")
        .filter(
            pl.col("documents") >= _LEAST_DOCUMENTS,
            share >= _LEAST_LIFT * pl.col("by_chance"),
            share >= _LEAST_RATIO * elsewhere,
        )
        .with_columns(weight=pl.col("documents") * (1 - elsewhere / share) * (share / pl.col("by_chance")).log())
        .sort(-pl.col("weight"), "near")
        .filter(place_within("period", "other") < _IN_A_MEANING)
    )


def _rates(reading: Reading) -> pl.DataFrame:
    """The words that may describe another, with the share of all uses in a period that would have them near."""
    counts = reading.inputs.table("frequencies")
    totals = counts.group_by("word").agg(pl.sum("count")).sort(-pl.col("count"), "word")
    left_out = [
        *totals["word"][: min(COMMONEST_WORDS, len(totals) // 10)],
        *reading.inputs.table("noise_flags")["word"],
    ]
    by_chance = (2 * SPAN * pl.col("per_million") / 1e6).cast(pl.Float64)
    return counts.filter(~pl.col("word").is_in(left_out)).select("period", "lemma", near="word", by_chance=by_chance)


def _by_company(reading: Reading, pairs: pl.DataFrame, rates: pl.DataFrame) -> pl.DataFrame:
    """For each word's `period` against the `other`: its `meaning`, and the usage that shows most of that."""
    uses, near = _company(reading, pairs["word"].unique().to_list(), rates)
    sides = pl.concat(pairs.select("word", period=own, other=other) for own, other in (PAIR, PAIR[::-1]))
    telling, side = _telling(near, sides), ["word", "period", "other"]
    meanings = telling.group_by(side).agg(meaning="near " + pl.col("lemma").unique(maintain_order=True).str.join(", "))
    weighed = telling.join(near, on=["word", "period", "near"]).group_by(*side, "usage").agg(pl.max("weight"))
    best = weighed.sort(-pl.col("weight"), "usage").filter(place_within("period", "other") < _CANDIDATE_SENTENCES)
    quoted = reading.index.usages(best.join(uses.drop("word", "period"), on="usage", maintain_order="left"))
    readable = quoted.sort((pl.col("sentence").str.len_chars().cast(pl.Int64) - _READABLE_LENGTH).abs(), "usage")
    chosen = readable.unique(side, keep="first").select(*side, "sentence", "start", "end", "document_name", "date")
    return meanings.join(chosen, on=side)


def describe_changes(reading: Reading, ranked: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The headline's leading words by their senses, where those moved, or else by their company.

    The second table has a sentence for each period that is described by its company.
    """
    passes = pl.col("q_value") < SIGNIFICANCE
    leading = ranked.filter(passes | (pl.col("rank") <= _BEST_RANKS), method="consensus")
    sensed = _SCHEMA.to_frame()
    if "senses" in reading.inputs:
        may_have_moved = (pl.col("moved") == "senses") | pl.col("q_value").is_null()
        sensed = by_senses(leading.filter(may_have_moved), reading.inputs.table("senses"))
    others, rates = leading.join(sensed, on=_KEY, how="anti").select(_KEY).sort(_KEY), _rates(reading)
    batches = list(others.iter_slices(_WORDS_AT_ONCE)) or [others]
    sides = pl.concat(_by_company(reading, batch, rates) for batch in batches).sort("word", "period", "other")
    earlier = sides.select("word", period_from="period", period_to="other", earlier="meaning")
    later = sides.select("word", period_from="other", period_to="period", later="meaning")
    accompanied = others.join(earlier, on=_KEY, how="left").join(later, on=_KEY, how="left")
    described = pl.concat([sensed, accompanied], how="diagonal").filter(pl.coalesce("earlier", "later").is_not_null())
    return leading.select(_KEY).join(described, on=_KEY, maintain_order="left"), sides.drop("meaning")
