"""Count words and their forms, a shard at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from lsc_platform.corpus.token_shards import respelt
from lsc_platform.corpus.typography import plain_word
from lsc_platform.lexicon.names import Wording

TOP_DOCUMENTS = 2
_SHARDS_BETWEEN_MERGES = 25
_FORM = ["word", "lemma", "pos", "form"]


def count_words(shards: Sequence[Path], wording: Wording) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Words, most frequent first; the forms behind them; and their uses within names, which are left out.

    `capitalised` counts occurrences with a capital among the `inside` ones, which follow a word or comma.
    """
    forms: list[pl.DataFrame] = []
    spreads: list[pl.DataFrame] = []
    names: Counter[str] = Counter()
    for shard in shards:
        tokens = wording.apply(pl.read_parquet(shard, glob=False))
        names.update(dict(tokens["name"].drop_nulls().value_counts().iter_rows()))
        tokens = tokens.with_columns(before_stop=(pl.col("form").shift(-1) == ".").fill_null(False)).drop_nulls("word")
        forms.append(
            tokens.group_by(_FORM).agg(pl.len().cast(pl.Int64).alias("count"), pl.sum("inside", "before_stop"))
        )
        spreads.append(
            tokens.group_by("word", "document").len().group_by("word")
            .agg(documents=pl.len(), top=pl.col("len").top_k(TOP_DOCUMENTS))
        )  # fmt: skip
        if len(forms) > _SHARDS_BETWEEN_MERGES:
            forms, spreads = [_merge_forms(forms)], [_merge_spreads(spreads)]
    left_out = pl.DataFrame(list(names.items()), {"word": pl.String, "count": pl.Int64}, orient="row")
    all_forms = _merge_forms(forms)
    words = _summarise(all_forms, _merge_spreads(spreads))
    return words, _in_lower_case(all_forms, wording.language), left_out.sort(-pl.col("count"), "word")


def _merge_forms(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames).group_by(_FORM).sum()


def _merge_spreads(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    top = pl.col("top").list.explode().top_k(TOP_DOCUMENTS)
    return pl.concat(frames).group_by("word").agg(pl.sum("documents"), top)


def _summarise(forms: pl.DataFrame, spreads: pl.DataFrame) -> pl.DataFrame:
    commonest_pos = (
        forms.group_by("word", "pos").agg(pl.sum("count"))
        .sort("count", "pos", descending=[True, False]).unique("word", keep="first").drop("count")
    )  # fmt: skip
    return (
        forms.group_by("word")
        .agg(
            pl.col("lemma").str.replace_all(r"\s+", "_").min(),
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


def _in_lower_case(forms: pl.DataFrame, language: str) -> pl.DataFrame:
    lower = forms.group_by("word", respelt(forms["form"], plain_word, language)).agg(pl.sum("count"))
    return lower.sort("word", "count", "form", descending=[False, True, False])
