"""Stages for the three experiments of the SGNS thesis, and their controls."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from lsc_platform.pipeline.stage import Job, Output, check, stage
from lsc_platform.pipeline.stages.ranking import has_scores
from lsc_platform.runtime.artefacts import Artefacts
from lsc_platform.study.schema import Study

if TYPE_CHECKING:
    from lsc_platform.analysis.experiments import Experiment

_SCORES = ("lemma_lists", "sgns_change", "contextual_change")
_EXPERIMENTS = ("origin_experiment", "cognate_experiment", "pos_experiment")


def _has_origins(study: Study) -> bool:
    return has_scores(study) and study.etymology is not None


def _has_pos(study: Study) -> bool:
    return has_scores(study) and any(language.has_pos for language in study.languages.values())


def _similarities(
    inputs: Artefacts, sgns: pl.DataFrame | None, contextual: pl.DataFrame | None, *keep: str
) -> pl.DataFrame:
    """Every method's score as a similarity, so that higher is more stable as in the thesis."""
    from lsc_platform.analysis.experiments import with_lists

    measures = [
        ("sgns", sgns, pl.col("cosine_similarity")),
        *((name, contextual, 1 - pl.col(name)) for name in ("apd", "prt")),
    ]
    scores = pl.concat(
        (
            table.select(
                "language",
                "word",
                "period_from",
                "period_to",
                *keep,
                method=pl.lit(method),
                similarity=similarity,
            )
            for method, table, similarity in measures
            if table is not None
        ),
        how="vertical_relaxed",
    )
    return with_lists(scores, inputs.table("lemma_lists"))


def _experiment(job: Job, name: str) -> "Experiment":
    from lsc_platform.analysis import experiments

    if name == "origin_experiment":
        assert job.study.etymology
        return partial(
            experiments.origin_experiment,
            etymology=job.inputs.table("etymology"),
            origin=job.study.etymology.origin,
        )
    if name == "cognate_experiment":
        return partial(experiments.cognate_experiment, sets=job.inputs.table("cognate_sets"))
    return experiments.pos_experiment


def _run(job: Job, name: str, remedy: str) -> Output:
    from lsc_platform.analysis.experiments import on_each_score
    from lsc_platform.report.experiment_charts import experiment_charts

    scores = _similarities(
        job.inputs, job.inputs.table_or_none("sgns_change"), job.inputs.table_or_none("contextual_change")
    )
    tables = on_each_score(_experiment(job, name), scores)
    measured = len(tables[name].drop_nulls("effect"))
    return Output(
        results=tables,
        checks=[
            check(
                "effect_is_measured",
                measured,
                f"Comparisons with enough words for a test: {measured}.",
                remedy,
            )
        ],
        chart=next(iter(experiment_charts(name, tables).values()), None),
    )


@stage(
    "study",
    needs=[*_SCORES, "etymology"],
    reads=["etymology.origin"],
    when=_has_origins,
    checks=["effect_is_measured"],
)
def origin_experiment(job: Job) -> Output:
    """Do words of one origin change more than others, and still so given their frequency?"""
    return _run(job, "origin_experiment", "Raise content_words or lower document_share in [lists].")


@stage(
    "study",
    needs=[*_SCORES, "cognate_sets"],
    when=lambda study: _has_origins(study) and len(study.languages) > 1,
    checks=["effect_is_measured"],
)
def cognate_experiment(job: Job) -> Output:
    """Do cognates change alike across languages, and still so given their frequency?"""
    return _run(
        job,
        "cognate_experiment",
        "Accept proposals from sheets/cognates.csv, or name a table of cognates in [etymology].",
    )


@stage("study", needs=_SCORES, when=_has_pos, checks=["effect_is_measured"])
def pos_experiment(job: Job) -> Output:
    """Which parts of speech are the most stable?"""
    return _run(job, "pos_experiment", "The scored words need both open and closed classes among them.")


@stage(
    "study",
    needs=["lemma_lists", "etymology", "cognate_sets", *_EXPERIMENTS, "sgns_replicas", "contextual_controls"],
    reads=["etymology.origin"],
    when=lambda study: study.controls.shuffles and (_has_origins(study) or _has_pos(study)),
)
def experiment_controls(job: Job) -> Output:
    """Each experiment again on the shuffled corpora, with a sentence on whether its effect exceeds that null."""
    from lsc_platform.analysis.experiment_controls import control_experiment

    replicas = job.inputs.table_or_none("sgns_replicas")
    shuffled = None if replicas is None else replicas.filter("shuffled")
    null = _similarities(job.inputs, shuffled, job.inputs.table_or_none("contextual_controls", "null"), "replica")
    table = pl.concat(
        control_experiment(name, _experiment(job, name), job.inputs.table(name), null)
        for name in _EXPERIMENTS
        if name in job.inputs
    )
    return Output(
        results={"experiment_controls": table},
        metadata={"effects beyond the null": f"{table['exceeds_null'].sum()} of {len(table)}"},
    )
