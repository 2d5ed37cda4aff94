"""Say of each changed word whether its senses moved, or only its grammar or its topics."""

from functools import partial

import polars as pl

from lsc_platform.compute.work import Work
from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.ranking.grammar import LITTLE_WORDS, form_counts, grammar_shifts, neighbour_counts
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

_KEY = ["word", *PAIR]
# Periods this far apart by the contextual score differ in sense, even where one cluster holds both.
_FAR_APART = 0.3
# So do periods that lie further apart than new topics put them, if that is several times as far as is usual.
_TIMES_THE_USUAL = 3
# In a smaller sample, senses that did move are too often missed to say that they did not.
_ENOUGH_USAGES = 20


def _features(work: Work, inputs: Artefacts, words: list[str]) -> pl.DataFrame:
    totals = inputs.table("frequencies").group_by("word").agg(pl.min("lemma"), pl.sum("count"))
    little_words = totals.sort(-pl.col("count"), "word").head(LITTLE_WORDS).drop("count")
    calls = [partial(neighbour_counts, WordIds(item.path), words, little_words) for item in inputs.all("word_ids")]
    counted = zip(inputs.by_period("frequencies").items(), work.map("reading grammar", calls), strict=True)
    return pl.concat(
        pl.concat([form_counts(item.table("forms")), neighbours]).with_columns(period=pl.lit(period))
        for (period, item), neighbours in counted
    )


def _sample_sizes(inputs: Artefacts) -> pl.DataFrame:
    if "contextual_change" not in inputs:
        return pl.DataFrame(schema=dict.fromkeys(_KEY, pl.String) | {"usages": pl.Int64})
    return inputs.table("contextual_change").select(*_KEY, usages=pl.min_horizontal("usages_from", "usages_to"))


def how_far_apart(tested: pl.DataFrame, beyond_topics: float | None) -> pl.DataFrame:
    """From the contextual route's controlled scores: `is_far_apart` and `is_beyond_topics`."""
    score, is_shown = pl.col("score"), pl.col("p_value") < SIGNIFICANCE
    stands_out = pl.lit(False)
    if beyond_topics is not None:
        stands_out = (score >= beyond_topics) & (score >= _TIMES_THE_USUAL * pl.col("usual_score"))
    return tested.select(*_KEY, is_far_apart=is_shown & (score >= _FAR_APART), is_beyond_topics=is_shown & stands_out)


def _with_distances(changed: pl.DataFrame, inputs: Artefacts) -> pl.DataFrame:
    if "contextual_controls" not in inputs:
        return changed.with_columns(is_far_apart=False, is_beyond_topics=False)
    beyond_topics = inputs.one("contextual_change").facts.get("beyond topics")
    return changed.join(how_far_apart(inputs.table("contextual_controls"), beyond_topics), on=_KEY, how="left")


def what_moved(changed: pl.DataFrame, grammar: pl.DataFrame, sense_change: pl.DataFrame | None) -> pl.DataFrame:
    """Add `moved` and `grammar`. `moved` stays empty where too few usages were read to tell."""
    table = changed.join(grammar, on=_KEY, how="left", maintain_order="left")
    if sense_change is None:
        table = table.with_columns(senses_p=pl.lit(None, pl.Float64))
    else:
        table = table.join(sense_change.select(*_KEY, senses_p="p_value"), on=_KEY, how="left", maintain_order="left")
    # That the word changed is known, so this test needs no correction for all the other words.
    moved = (
        pl.when((pl.col("senses_p") < SIGNIFICANCE) | pl.col("is_far_apart")).then(pl.lit("senses"))
        .when(pl.col("grammar").is_not_null()).then(pl.lit("grammar"))
        .when("is_beyond_topics").then(pl.lit("senses"))  # after grammar, which moves vectors as far
        .when(pl.col("senses_p").is_not_null() & (pl.col("usages") >= _ENOUGH_USAGES)).then(pl.lit("topics"))
    )  # fmt: skip
    return table.select(*_KEY, moved=moved, grammar="grammar")


def with_kinds(work: Work, ranked: pl.DataFrame, inputs: Artefacts) -> pl.DataFrame:
    """The ranking with `moved` and `grammar` on the headline rows that pass."""
    changed = ranked.filter(pl.col("q_value") < SIGNIFICANCE, method="consensus").select(
        *_KEY, "count_from", "count_to"
    )
    changed = _with_distances(changed, inputs).join(_sample_sizes(inputs), on=_KEY, how="left")
    grammar = grammar_shifts(changed, _features(work, inputs, changed["word"].unique().to_list()))
    kinds = what_moved(changed, grammar, inputs.table_or_none("senses", "sense_change"))
    return ranked.join(
        kinds.with_columns(method=pl.lit("consensus")), on=[*_KEY, "method"], how="left", maintain_order="left"
    )
