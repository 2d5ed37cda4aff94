"""The scores that experiments run on: every method's, real or with time shuffled out."""

from functools import partial

import polars as pl

from lsc_platform.experiments import thesis
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR
from lsc_platform.study.schema import Study


def real_scores(inputs: Artefacts) -> pl.DataFrame:
    return _similarities(inputs, inputs.table_or_none("sgns_change"), inputs.table_or_none("contextual_change"))


def null_scores(inputs: Artefacts) -> pl.DataFrame:
    """Those of each shuffle, numbered by `replica`."""
    replicas = inputs.table_or_none("sgns_replicas")
    shuffled = None if replicas is None else replicas.filter("shuffled")
    return _similarities(inputs, shuffled, inputs.table_or_none("contextual_controls", "null"), "replica")


def _similarities(
    inputs: Artefacts, sgns: pl.DataFrame | None, contextual: pl.DataFrame | None, *keep: str
) -> pl.DataFrame:
    """Every method's score as a similarity, so that higher is more stable as in the thesis."""
    measures = [
        ("sgns", sgns, pl.col("cosine_similarity")),
        *((name, contextual, 1 - pl.col(name)) for name in ("apd", "prt")),
    ]
    scores = [
        table.select("language", "word", *PAIR, *keep, method=pl.lit(method), similarity=similarity)
        for method, table, similarity in measures
        if table is not None
    ]
    return thesis.with_lists(pl.concat(scores, how="vertical_relaxed"), inputs.table("lemma_lists"))


def experiment_named(name: str, study: Study, inputs: Artefacts) -> thesis.Experiment:
    """The experiment, given the origins or cognates that it needs."""
    if name == "origin_experiment":
        assert study.etymology
        return partial(thesis.origin_experiment, etymology=inputs.table("etymology"), origin=study.etymology.origin)
    if name == "cognate_experiment":
        return partial(thesis.cognate_experiment, sets=inputs.table("cognate_sets"))
    return thesis.pos_experiment
