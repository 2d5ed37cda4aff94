"""Count words and their forms, a shard at a time."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from lsc_platform.lexicon.words import WordKind, with_words

TOP_DOCUMENTS = 2
_SHARDS_BETWEEN_MERGES = 25
_FORM = ["word", "lemma", "pos", "form"]


def count_words(shards: Sequence[Path], kind: WordKind) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Words, most frequent first, and the forms behind them.

    `capitalised` counts occurrences with a capital among the `inside` ones, which follow a word or comma.
    """
    forms: list[pl.DataFrame] = []
    spreads: list[pl.DataFrame] = []
    for shard in shards:
        tokens = _words_in_context(pl.read_parquet(shard, glob=False), kind)
        forms.append(
            tokens.group_by(_FORM).agg(pl.len().cast(pl.Int64).alias("count"), pl.sum("inside", "before_stop"))
        )
        spreads.append(
            tokens.group_by("word", "document").len().group_by("word")
            .agg(documents=pl.len(), top=pl.col("len").top_k(TOP_DOCUMENTS))
        )  # fmt: skip
        if len(forms) > _SHARDS_BETWEEN_MERGES:
            forms, spreads = [_merge_forms(forms)], [_merge_spreads(spreads)]
    return _summarise(_merge_forms(forms), _merge_spreads(spreads))


def _words_in_context(tokens: pl.DataFrame, kind: WordKind) -> pl.DataFrame:
    same_sentence = (pl.col("sentence") == pl.col("sentence").shift()) & (
        pl.col("document") == pl.col("document").shift()
    )
    follows_word = pl.col("word").shift().is_not_null() | (pl.col("form").shift() == ",")
    return (
        with_words(tokens, kind)
        .with_columns(
            inside=(same_sentence & follows_word).fill_null(False),
            before_stop=(pl.col("form").shift(-1) == ".").fill_null(False),
        )
        .drop_nulls("word")
    )


def _merge_forms(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames).group_by(_FORM).sum()


def _merge_spreads(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    top = pl.col("top").list.explode().top_k(TOP_DOCUMENTS)
    return pl.concat(frames).group_by("word").agg(pl.sum("documents"), top)


def _summarise(forms: pl.DataFrame, spreads: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    commonest_pos = (
        forms.group_by("word", "pos").agg(pl.sum("count"))
        .sort("count", "pos", descending=[True, False]).unique("word", keep="first").drop("count")
    )  # fmt: skip
    words = (
        forms.group_by("word")
        .agg(
            pl.col("lemma").str.to_lowercase().str.replace_all(r"\s+", "_").min(),
            pl.sum("count", "inside", "before_stop"),
            capitalised=pl.col("inside").filter(pl.col("form").str.contains(r"^\p{Lu}")).sum(),
        )
        .join(commonest_pos, on="word")
        .join(spreads, on="word")
        .select(
            "word", "lemma", "pos", "count", "documents",
            (pl.col("count") * 1e6 / pl.sum("count")).alias("per_million"),
            pl.col("top").list.sum().alias("in_top_documents"),
            "inside", "capitalised", "before_stop",
        )
        .sort("count", "word", descending=[True, False])
    )  # fmt: skip
    lower = forms.group_by("word", pl.col("form").str.to_lowercase()).agg(pl.sum("count"))
    return words, lower.sort("word", "count", "form", descending=[False, True, False])
