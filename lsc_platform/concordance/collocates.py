"""The words that stand near a query's matches, by logDice (Rychlý 2008), and those that rose and fell."""

import polars as pl

from lsc_platform.concordance.index import Index

_LEAST_TOGETHER, _LEAST_DOCUMENTS = 3, 2
# A collocate rose or fell if its rate beside the query moved by this many standard errors, counting by document.
_LEAST_Z, _LEAST_MATCHES = 2, 20
_HITS_AT_ONCE = 200_000


def _together(index: Index, hits: pl.DataFrame) -> pl.DataFrame:
    """For each `document` and `word`, the hits that have the word near them."""
    counted = [
        index.company(some).unique().with_columns(document=pl.lit(some["document"]).gather(pl.col("usage")))
        .group_by("document", "word").agg(together=pl.len().cast(pl.Int64))
        for some in list(hits.iter_slices(_HITS_AT_ONCE)) or [hits]
    ]  # fmt: skip
    return pl.concat(counted).group_by("document", "word").sum()


def _in_one_part(index: Index, hits: pl.DataFrame, documents: pl.Series) -> pl.DataFrame:
    own = hits.filter(pl.col("document").is_in(documents.implode()))
    sizes = own.group_by("document").agg(size=pl.len().cast(pl.Int64))
    together, size, rate = pl.col("together"), pl.col("size"), pl.col("together") / len(own)
    # The sum over documents of (together - rate * size) squared, without a row for those that lack the word.
    scatter = pl.col("squares") - 2 * rate * pl.col("products") + rate**2 * int((sizes["size"] ** 2).sum())
    return (
        _together(index, own).join(sizes, on="document")
        .group_by("word")
        .agg(together.sum(), documents=pl.len(), squares=(together**2).sum(), products=(together * size).sum())
        .join(index.word_counts(documents), on="word")
        .select(
            "word", "together", "documents", "count",
            dice=2 * together / (len(own) + pl.col("count")),
            rate=rate,
            variance=pl.max_horizontal(scatter, together * (1 - rate)) / len(own) ** 2,
            hits=pl.lit(len(own)),
        )
    )  # fmt: skip


def _trends(first: pl.DataFrame, last: pl.DataFrame) -> pl.DataFrame:
    both = first.join(last, on="word", how="full", coalesce=True, suffix="_to").fill_null(0)
    sizes = first["hits"][0], last["hits"][0]
    pooled = (pl.col("together") + pl.col("together_to")) / sum(sizes)
    # Where a word is never seen, its own variance is zero, though a small sample would miss it anyway.
    variance = pl.max_horizontal(
        pl.col("variance") + pl.col("variance_to"), pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1])
    )
    z, gain = (pl.col("rate_to") - pl.col("rate")) / variance.sqrt(), pl.col("dice_to") - pl.col("dice")
    trend = pl.when(z >= _LEAST_Z, gain > 0).then(pl.lit("rose")).when(z <= -_LEAST_Z, gain < 0).then(pl.lit("fell"))
    return both.filter(variance > 0).select("word", trend=trend, dice_change=gain)


def collocates(index: Index, hits: pl.DataFrame, parts: dict[str, pl.Series], by: str = "period") -> pl.DataFrame:
    """Each part's collocates, strongest first. `trend` compares the first and the last period with enough matches.

    `parts` has each one's documents. Other values than periods have no order, so only two of them have a trend.
    logDice is 14 + log2(2 * together / (matches + count)).
    """
    counted = {name: _in_one_part(index, hits, documents) for name, documents in parts.items()}
    large = [name for name, table in counted.items() if len(table) and table["hits"][0] >= _LEAST_MATCHES]
    table = pl.concat(table.with_columns(pl.lit(name).alias("part")) for name, table in counted.items())
    if len(large) == 2 or (len(large) > 2 and by == "period"):
        trends = _trends(counted[large[0]], counted[large[-1]])
        table = table.join(trends, on="word", how="left").with_columns(between=pl.lit(f"{large[0]} and {large[-1]}"))
    else:
        nothing = pl.lit(None, pl.String)
        table = table.with_columns(trend=nothing, dice_change=nothing.cast(pl.Float64), between=nothing)
    return (
        table.filter(pl.col("together") >= _LEAST_TOGETHER, pl.col("documents") >= _LEAST_DOCUMENTS)
        .sort(pl.col("part").cast(pl.Enum(list(parts))), -pl.col("dice"), "word")
        .select(
            pl.col("part").alias(f"metadata_{by}" if by in table.columns else by),
            pl.col("word").alias("collocate"),
            (14 + pl.col("dice").log(2)).alias("log_dice"),
            "together", "documents", "count", "trend", "dice_change", "between",
        )
    )  # fmt: skip
