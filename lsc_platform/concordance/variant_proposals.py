"""Propose rows for `variants.csv`: one spelling that took over from another, and forms that took over their lemma."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.concordance.index import Index

_LEAST_COUNT, _LEAST_LETTERS, _MOST_WORDS = 10, 5, 30_000
_LEAST_SWING = 0.5  # of the share that a spelling has of the pair, or a form of its lemma
_LEAST_LIKENESS = 0.25
_USES_COMPARED = 300
_WORDS_AT_ONCE = 1_000
_SCHEMA = pl.Schema({"variant": pl.String, "word": pl.String, "count": pl.Int64, "evidence": pl.String})


def _one_edit_apart(lemmas: list[str]) -> pl.DataFrame:
    pairs = []
    for first in range(0, len(lemmas), _WORDS_AT_ONCE):
        distances = process.cdist(
            lemmas[first : first + _WORDS_AT_ONCE], lemmas, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8
        )
        pairs += [(lemmas[first + row], lemmas[column]) for row, column in np.argwhere(distances == 1).tolist()]
    return pl.DataFrame(pairs, {"variant": pl.String, "word": pl.String}, orient="row")


def _swings(shares: pl.DataFrame) -> pl.DataFrame:
    """The pairs whose `share` moved far between two periods in which they have enough uses, with `low` and `high`."""
    ordered = shares.filter(pl.col("total") >= _LEAST_COUNT).sort("share", "period")
    ends = {
        "low": pl.first("share"),
        "high": pl.last("share"),
        "low_in": pl.first("period"),
        "high_in": pl.last("period"),
    }
    swings = ordered.group_by("variant", "word").agg(pl.sum("count"), **ends)
    return swings.filter(pl.col("high") - pl.col("low") >= _LEAST_SWING, pl.col("count") >= _LEAST_COUNT)


def _evidence(whole: str) -> pl.Expr:
    low, high = ((100 * pl.col(end)).round().cast(pl.Int64) for end in ("low", "high"))
    return pl.format(f"{{}}% of {whole} in {{}}, and {{}}% in {{}}", high, "high_in", low, "low_in")


def _likeness(index: Index, pairs: pl.DataFrame) -> list[float]:
    """The cosine between two lemmas' company, each word of which counts by how far it exceeds chance."""
    lemmas = pl.concat([pairs["variant"], pairs["word"]]).unique().implode()
    rows = index.rows_of(index.types.filter(pl.col("lemma").is_in(lemmas))["type"])
    uses = index.uses_at(rows).with_columns(lemma=index.types["lemma"].gather(index.tokens[rows]))
    uses = uses.filter(pl.int_range(pl.len()).shuffle(0).over("lemma") < _USES_COMPARED)
    rates = index.types.group_by("word").agg(rate=pl.sum("count") / len(index.tokens))
    near = index.company(uses).with_columns(lemma=pl.lit(uses["lemma"]).gather(pl.col("usage")))
    share = pl.col("len") / pl.sum("len").over("lemma")
    weighted = near.group_by("lemma", "word").len().join(rates, on="word")
    weighted = weighted.with_columns(weight=(share.sqrt() * (share / pl.col("rate")).log().clip(0)))
    company = {lemma: dict(own.select("word", "weight").iter_rows()) for (lemma,), own in weighted.group_by("lemma")}
    found = []
    for pair in pairs.select("variant", "word").iter_rows():
        sides = [company.get(lemma, {}) for lemma in pair]
        words = sorted(sides[0].keys() | sides[1].keys())
        first, second = unit_rows(np.array([[side.get(word, 0) for word in words] for side in sides], float))
        found.append(float(first @ second))
    return found


def _spellings(index: Index, counts: pl.DataFrame) -> pl.DataFrame:
    """The spelling that is commoner in the last period is proposed as the word, as an encoder knows it better."""
    lately = pl.col("count").filter(period=counts["period"][-1]).sum()
    totals = counts.group_by("lemma").agg(pl.sum("count"), lately=lately).sort(-pl.col("count"), "lemma")
    is_long = pl.col("lemma").str.contains(rf"^[\p{{L}}-]{{{_LEAST_LETTERS},}}$")
    ranked = (
        totals.filter(is_long, pl.col("count") >= _LEAST_COUNT)
        .head(_MOST_WORDS)
        .sort(-pl.col("lately"), "lemma")["lemma"]
    )
    place = {name: pl.col(name).cast(pl.Enum(ranked)).to_physical() for name in ("variant", "word")}
    is_other_ending = pl.col("variant").str.head(-1).eq(pl.col("word")) | pl.col("word").str.head(-1).eq(
        pl.col("variant")
    )
    pairs = _one_edit_apart(ranked.to_list()).filter(place["variant"] > place["word"], ~is_other_ending)
    shares = (
        pairs.join(counts.select("period").unique(), how="cross")
        .join(counts.rename({"lemma": "variant"}), on=["variant", "period"], how="left")
        .join(counts.rename({"lemma": "word", "count": "other"}), on=["word", "period"], how="left")
        .fill_null(0)
        .with_columns(total=pl.col("count") + pl.col("other"))
    )
    swings = _swings(shares.with_columns(share=pl.col("count") / pl.col("total")))
    if swings.is_empty():
        return _SCHEMA.to_frame()
    alike = swings.filter(np.array(_likeness(index, swings)) >= _LEAST_LIKENESS)
    return alike.select("variant", "word", "count", evidence=_evidence("the two spellings") + ", in like company")


def _forms_apart(counts: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """A plural or a case that takes over is no word of its own, so the form must add at least three letters."""
    derived = forms.filter(pl.col("form").str.len_chars() >= pl.col("lemma").str.len_chars() + 3)
    shares = (
        derived.select("lemma", "form").unique()
        .join(counts.rename({"count": "total"}), on="lemma")
        .join(derived, on=["lemma", "form", "period"], how="left")
        .fill_null(0)
        .select("period", "count", "total", variant="form", word="lemma", share=pl.col("count") / pl.col("total"))
    )  # fmt: skip
    evidence = _evidence("the uses") + pl.format(' of "{}", and perhaps a word of its own', "word")
    return _swings(shares).select("variant", pl.col("variant").alias("word"), "count", evidence=evidence)


def propose_variants(index: Index, frequencies: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """From each `period`'s counts of words and of their forms. The most frequent come first."""
    counts = frequencies.group_by("lemma", "period", maintain_order=True).agg(pl.sum("count"))
    named = forms.join(frequencies.select("word", "lemma").unique(), on="word")
    apart = _forms_apart(counts, named.group_by("lemma", "form", "period").agg(pl.sum("count")))
    return pl.concat(table.sort(-pl.col("count"), pl.all()) for table in (_spellings(index, counts), apart))
