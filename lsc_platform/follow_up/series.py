"""A word's frequency and its senses' shares by year or decade, with 95% intervals that count by document."""

from typing import Literal

import polars as pl
import scipy

Step = Literal["year", "decade"]
_MOST_YEARS_SHOWN_SINGLY = 30
_Z = 1.96
_STRETCH = ["year_from", "year_to"]


def default_step(documents: pl.DataFrame) -> Step:
    span = documents.select(pl.max("year") - pl.min("year")).item() or 0
    return "year" if span < _MOST_YEARS_SHOWN_SINGLY else "decade"


def _in_stretches(table: pl.DataFrame, step: Step) -> pl.DataFrame:
    length = 1 if step == "year" else 10
    first = (pl.col("year") // length * length).cast(pl.Int64)
    return table.drop_nulls("year").with_columns(year_from=first, year_to=first + length - 1)


def frequency_series(uses: pl.DataFrame, documents: pl.DataFrame, step: Step) -> pl.DataFrame:
    """`uses` are all those of some words.

    The interval is Poisson's, widened by how unevenly the word is spread over a stretch's documents.
    """
    wholes = uses.select("word", whole=documents["whole"].gather(uses["document"]))
    counts = wholes.group_by("word", "whole").agg(count=pl.len().cast(pl.Int64)).sort("word", "whole")
    sizes = _in_stretches(documents.group_by("whole").agg(pl.first("year"), pl.sum("words")), step)
    stretches = sizes.filter(pl.col("words") > 0).group_by(_STRETCH).agg(pl.sum("words"), texts=pl.len())
    used = counts.join(sizes, on="whole", maintain_order="left").group_by("word", *_STRETCH)
    counted = used.agg(pl.sum("count"), documents=pl.len(), squares=(pl.col("count") ** 2 / pl.col("words")).sum())
    grid = (
        counts.select("word")
        .unique(maintain_order=True)
        .join(stretches.sort(_STRETCH), how="cross", maintain_order="left_right")
    )
    table = grid.join(counted, on=["word", *_STRETCH], how="left", maintain_order="left").fill_null(0)
    is_used = pl.col("count") > 0
    pearson = (pl.col("squares") * pl.col("words") / pl.col("count") - pl.col("count")).filter(is_used).sum()
    freedom = (pl.col("texts") - 1).filter(is_used).sum().clip(1)
    unevenness = table.select((pearson / freedom).over("word").clip(1).round(6)).to_series()
    events, scale = table["count"] / unevenness, 1e6 * unevenness / table["words"]
    return table.select(
        "word", *_STRETCH, "count", "documents", "words",
        per_million=1e6 * pl.col("count") / pl.col("words"),
        per_million_low=(pl.Series(scipy.stats.gamma.ppf(0.025, events)).fill_nan(0) * scale),
        per_million_high=pl.Series(scipy.stats.gamma.ppf(0.975, events + 1)) * scale,
    )  # fmt: skip


def share_series(usages: pl.DataFrame, names: pl.DataFrame, step: Step) -> pl.DataFrame:
    """Each usage has a `sense`, and `stands_for` so many uses of its year. `names` lists each word's senses.

    The interval is Wilson's, for as many usages as the documents' weights are worth (Kish's effective size).
    """
    key, placed = ["word", *_STRETCH], _in_stretches(usages, step)
    documents = placed.group_by(*key, "whole").agg(pl.sum("stands_for"), sampled=pl.len()).sort(*key, "whole")
    weight = pl.col("stands_for")
    totals = documents.group_by(key).agg(
        pl.sum("sampled"), total=weight.sum(), size=weight.sum() ** 2 / (weight**2).sum()
    )
    counted = placed.group_by(*key, "sense").agg(weight.sum(), usages=pl.len())
    seen = names.join(placed, on=["word", "sense"], how="semi")
    table = totals.join(seen, on="word").join(counted, on=[*key, "sense"], how="left")
    table = table.with_columns(pl.col("usages").fill_null(0), share=(weight.fill_null(0) / pl.col("total")).round(9))
    share, spread = pl.col("share"), _Z**2 / pl.col("size")
    middle = (share + spread / 2) / (1 + spread)
    margin = (spread * share * (1 - share) + spread**2 / 4).sqrt() / (1 + spread)
    return table.sort(*key, "sense").select(
        *key, "sense", "name", "usages", "sampled", "share",
        share_low=(middle - margin).round(9).clip(0, share),
        share_high=(middle + margin).round(9).clip(share, 1),
    )  # fmt: skip
