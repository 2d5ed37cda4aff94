"""Name each sense by words that could stand in its place, and by words that stand near it."""

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.concordance.index import SPAN
from lsc_platform.contextual.labelled import Labelled
from lsc_platform.contextual.senses import Senses
from lsc_platform.corpus.tagsets import OPEN_CLASSES
from lsc_platform.store.artefacts import Artefacts

SUBSTITUTES, COLLOCATES, IN_A_NAME = 5, 6, 3
COMMONEST_WORDS = 100  # which say nothing about a sense
_LEAST_LIFT = 8  # how much commoner near the sense than in the corpus
_LEAST_USAGES_OF_A_SUBSTITUTE = 3
_CANDIDATES = 3 * SUBSTITUTES
_STEM = 4  # letters; "closely" says nothing about a sense of "close"
_SENSES_AT_ONCE = 1_000
_SENSE = ["word", "sense"]


def collocates(usages: pl.DataFrame, company: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """Each sense's `context_words`: the lemmas near it in two or more documents, by documents times log lift.

    `company` has the words near each `usage` of a period, and `counts` the `lemma` and `count` of those that may serve.
    """
    rates = counts.group_by("word", "lemma").agg(pl.sum("count")).with_columns(rate=pl.col("count") / pl.sum("count"))
    telling = rates.sort(-pl.col("count"), "word").slice(min(COMMONEST_WORDS, len(rates) // 10))
    sized = usages.select(*_SENSE, "period", "unit", usage=pl.col("row").cast(pl.Int64), size=pl.len().over(_SENSE))
    lift = pl.col("documents") / (2 * SPAN * pl.col("size") * pl.col("rate"))
    return (
        sized.join(company.select("period", "usage", near="word"), on=["period", "usage"])
        .filter(pl.col("near") != pl.col("word"))
        .group_by(*_SENSE, "near")
        .agg(pl.first("size"), documents=pl.n_unique("unit"))
        .join(telling.rename({"word": "near"}), on="near")
        .filter(pl.col("documents") >= 2, lift >= _LEAST_LIFT)
        .sort(-lift.log() * pl.col("documents"), "near")
        .group_by(_SENSE)
        .agg(context_words=pl.col("lemma").unique(maintain_order=True).head(COLLOCATES))
    )


def substitutes(centres: pl.DataFrame, lexicon: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Each sense's `substitutes`: the words whose mean vector lies nearest, of its own part of speech where known.

    `lexicon` has a `vector` for each of many words' usages, and `words` the `lemma` and `pos` of those that may serve.
    """
    listed = (
        lexicon.with_row_index("row").join(words, on="word").filter(pl.col("pos").is_in(OPEN_CLASSES).fill_null(True))
    )
    listed = listed.group_by("word", "lemma", "pos").agg("row").sort("word")
    listed = listed.filter(pl.col("row").list.len() >= _LEAST_USAGES_OF_A_SUBSTITUTE)
    if listed.is_empty():
        return centres.select(*_SENSE, substitutes=pl.lit([], pl.List(pl.String)))
    vectors = lexicon["vector"].to_numpy()
    means = np.stack([vectors[np.sort(rows)].mean(axis=0) for rows in listed["row"].to_list()])
    middle, found = means.mean(axis=0), []
    candidates, lemmas, tags = (
        unit_rows(means - middle),
        listed["lemma"].to_list(),
        listed["pos"].fill_null("").to_numpy(),
    )
    senses = centres.join(words, on="word", how="left", maintain_order="left")
    senses = senses.with_columns(pl.col("lemma").fill_null(pl.col("word")))  # a word of one period is in no list
    for some in senses.iter_slices(_SENSES_AT_ONCE):
        cosines = unit_rows(some["vector"].to_numpy() - middle) @ candidates.T
        for row, (lemma, pos) in zip(cosines, some.select("lemma", "pos").iter_rows(), strict=True):
            alike = np.flatnonzero(tags == pos) if pos else np.arange(len(row))
            if len(alike) > _CANDIDATES:
                alike = np.sort(alike[np.argpartition(-row[alike], _CANDIDATES)[:_CANDIDATES]])
            nearest = alike[np.argsort(-row[alike], kind="stable")]
            others = (lemmas[place] for place in nearest if not lemmas[place].startswith(lemma[:_STEM]))
            found.append(list(dict.fromkeys(others))[:SUBSTITUTES])
    return centres.select(*_SENSE, substitutes=pl.Series(found, dtype=pl.List(pl.String)))


def describe(senses: Senses, usages: pl.DataFrame, near: pl.DataFrame, alike: pl.DataFrame | None) -> pl.DataFrame:
    """The table `senses`. `usages` have their senses, and `near` and `alike` are collocates and substitutes."""
    sure = usages.filter("is_sure")
    typical = sure.group_by(*_SENSE, "period").agg(typical_sentence=pl.col("sentence").sort_by("typicality").last())
    table = senses.shares.join(near, on=_SENSE, how="left", maintain_order="left")
    if alike is None:
        table = table.with_columns(substitutes=pl.lit([], pl.List(pl.String)))
    else:
        table = table.join(alike, on=_SENSE, how="left", maintain_order="left")

    def listed(column: str, count: int) -> pl.Expr:
        return pl.col(column).list.head(count).list.join(", ").replace("", None)

    company = "near " + listed("context_words", IN_A_NAME)
    name = pl.concat_str(listed("substitutes", IN_A_NAME), company, separator="; ", ignore_nulls=True).replace("", None)
    return table.join(typical, on=[*_SENSE, "period"], how="left", maintain_order="left").select(
        *senses.shares.columns,
        context_words=listed("context_words", COLLOCATES),
        typical_sentence="typical_sentence",
        name=name,
        substitutes=listed("substitutes", SUBSTITUTES),
    )


def name_senses(
    inputs: Artefacts, senses: Senses, usages: pl.DataFrame, company: pl.DataFrame, labelled: Labelled | None
) -> pl.DataFrame:
    """The table `senses`, named with the study's unflagged words, or as the user has named them."""
    flags, words = inputs.table("noise_flags"), inputs.table("lemma_lists").select("word", "lemma", "pos")
    near = collocates(usages, company, inputs.table("frequencies").join(flags, on="word", how="anti"))
    known = [item.table("lexicon") for item in inputs.all("usage_matrices") if item.table_path("lexicon").exists()]
    alike = None
    if known:
        lexicon = pl.concat(known).join(flags, on="word", how="anti", maintain_order="left")
        alike = substitutes(senses.centres, lexicon, words)
    table = describe(senses, usages, near, alike)
    return table.update(labelled.table_of_names(), on=_SENSE, maintain_order="left") if labelled else table
