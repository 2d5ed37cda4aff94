"""Propose phrases: words that follow each other far more often than they come apart."""

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.concordance.index import Index
from lsc_platform.corpus.dictionary import frequency

PROPOSED = 500
LEAST_COUNT, LEAST_DOCUMENTS = 20, 5
_LEAST_LOG_DICE = 8
# The commonest words neither start nor end a phrase, though one may stand inside it: "secretary of state".
_LITTLE_WORDS, _LITTLE_RATE = 100, 7e-4
_ROWS_AT_ONCE = 2_000_000
_PARTS = ["first", "link", "last"]
_NOTHING = -1


def _sequences(forms: Array, is_content: Array, is_link: Array, documents: Array) -> pl.DataFrame:
    """Pairs of content words, side by side or with one little word between, counted with their documents."""
    pairs = np.flatnonzero(is_content[:-1] & is_content[1:])
    triples = np.flatnonzero(is_content[:-2] & is_link[1:-1] & is_content[2:])
    found = [
        pl.DataFrame({"first": forms[rows], "link": links, "last": forms[rows + reach], "document": documents[rows]})
        for rows, links, reach in (
            (pairs, np.full(len(pairs), _NOTHING, np.int32), 1),
            (triples, forms[triples + 1], 2),
        )
    ]
    return pl.concat(found).group_by(_PARTS).agg(count=pl.len(), documents=pl.n_unique("document"))


def _little_forms(forms: pl.DataFrame, language: str) -> pl.Expr:
    """Those that are very common in the corpus and, if we know its word frequencies, in the language too."""
    commonest = forms.filter("is_word").sort(-pl.col("count"), "form")["form"][
        : min(3 * _LITTLE_WORDS, len(forms) // 10)
    ]
    rates = [frequency(form, language) for form in commonest]
    little = commonest.filter(np.array(rates) >= _LITTLE_RATE) if any(rates) else commonest[:_LITTLE_WORDS]
    return pl.col("form").is_in(little.implode())


def propose_phrases(index: Index, language: str) -> pl.DataFrame:
    """The most frequent of those whose two ends have a high logDice. Phrases that the user has listed are left out."""
    is_word = (pl.col("extent") == 1) & pl.col("form").str.contains(r"^\p{L}[\p{L}\p{M}-]*$")
    forms = index.types.group_by("form").agg(pl.sum("count"), is_word=is_word.any()).sort("form").with_row_index("id")
    forms = forms.with_columns(pl.col("id").cast(pl.Int32), is_little=_little_forms(forms, language))
    types = index.types.select("form", is_own=is_word).join(forms, on="form", maintain_order="left")
    is_content = (types["is_own"] & ~types["is_little"] & (types["count"] >= LEAST_COUNT)).to_numpy()
    is_link, ids = (types["is_own"] & types["is_little"]).to_numpy(), types["id"].to_numpy()
    counted: list[pl.DataFrame] = []
    for first in range(0, len(index.tokens), _ROWS_AT_ONCE):
        block = index.tokens[first : first + _ROWS_AT_ONCE]
        documents = index.document_of(first + np.arange(len(block)))
        found = _sequences(ids[block], is_content[block], is_link[block], documents)
        counted.append(found.filter(pl.col("count") > 1))  # lone ones would fill the memory
    table = pl.concat(counted).group_by(_PARTS).sum()
    form = {part: pl.lit(forms["form"]).gather(pl.col(part).replace(_NOTHING, None)) for part in _PARTS}
    apart = sum(pl.lit(forms["count"]).gather(pl.col(part)) for part in ("first", "last"))
    return (
        table.filter(pl.col("count") >= LEAST_COUNT, pl.col("documents") >= LEAST_DOCUMENTS)
        .select(
            phrase=pl.concat_str(form.values(), separator=" ", ignore_nulls=True),
            count=pl.col("count").cast(pl.Int64),
            log_dice=14 + (2 * pl.col("count") / apart).log(2),
        )
        .filter(pl.col("log_dice") >= _LEAST_LOG_DICE)
        .sort(-pl.col("count"), "phrase")
        .head(PROPOSED)
    )
