"""Has a word's grammar changed: its inflections, or the little words that stand next to it?"""

from collections.abc import Sequence

import polars as pl

from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.study.periods import PAIR

LITTLE_WORDS = 50  # the commonest
LEAST_SHIFT = 0.25  # of the word's uses
_LEAST_Z = 4  # a word has some dozens of features
_SLOTS = {'after "{}"': -1, 'before "{}"': 1}


def neighbour_counts(ids: WordIds, words: Sequence[str], little_words: pl.DataFrame) -> pl.DataFrame:
    """`word`, `feature` and `count`: how often each word stands next to each of the little words (`word`, `lemma`)."""
    vocabulary = ids.words().to_frame().with_row_index("id").cast({"id": pl.Int32})
    wanted, little = vocabulary.filter(pl.col("word").is_in(list(words))), vocabulary.join(little_words, on="word")
    found = []
    for _, block in ids.blocks():
        tokens = pl.DataFrame({"id": block})
        for wording, step in _SLOTS.items():
            pairs = tokens.with_columns(beside=pl.col("id").shift(-step)).join(wanted, on="id")
            named = pairs.join(little.select("lemma", beside="id"), on="beside")
            found.append(named.group_by("word", feature=pl.format(wording, "lemma")).agg(count=pl.len()))
    return pl.concat(found).group_by("word", "feature").agg(pl.sum("count").cast(pl.Int64))


def form_counts(forms: pl.DataFrame) -> pl.DataFrame:
    return forms.select("word", feature=pl.format('as "{}"', "form"), count="count")


def grammar_shifts(changed: pl.DataFrame, features: pl.DataFrame) -> pl.DataFrame:
    """For those of the `changed` words in which one did, the feature whose share of the uses moved most.

    `changed` has a pair of periods with the word's counts, and `features` has each period's counts.
    """
    table = changed.join(features.select("word", "feature").unique(), on="word")
    for side in ("from", "to"):
        counts = features.select("word", "feature", pl.col("period").alias(f"period_{side}"), uses="count")
        table = table.join(counts, on=["word", "feature", f"period_{side}"], how="left")
        table = table.with_columns((pl.col("uses").fill_null(0) / pl.col(f"count_{side}")).alias(side)).drop("uses")
    before, after = pl.col("from"), pl.col("to")
    shift, middle = (after - before).abs(), (after + before) / 2
    error = (middle * (1 - middle) * (1 / pl.col("count_from") + 1 / pl.col("count_to"))).sqrt()
    percentages = ((100 * share).round().cast(pl.Int64) for share in (before, after))
    return (
        table.filter(shift >= LEAST_SHIFT, shift >= _LEAST_Z * error)
        .sort(-shift.round(2), -after, "feature")
        .unique(["word", *PAIR], keep="first")
        .select("word", *PAIR, grammar=pl.format("{} in {}% of its uses, then in {}%", "feature", *percentages))
    )
