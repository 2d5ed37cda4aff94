"""The three experiments of the SGNS thesis, and their controls."""

import polars as pl

from lsc_platform.defs.assets.contextual import contextual_change
from lsc_platform.defs.assets.contextual_controls import contextual_controls
from lsc_platform.defs.assets.etymology import cognate_sets, etymology
from lsc_platform.defs.assets.lexicon import lemma_lists
from lsc_platform.defs.assets.sgns import sgns_change
from lsc_platform.defs.assets.sgns_controls import sgns_replicas
from lsc_platform.defs.checks.results import effect_is_measured
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.defs.sources import has_cognates, has_scores
from lsc_platform.store.sealing import Output
from lsc_platform.study.schema import Study

_SCORES = (lemma_lists, sgns_change, contextual_change)


def _has_origins(study: Study) -> bool:
    return has_scores(study) and study.etymology is not None


def _has_pos(study: Study) -> bool:
    return has_scores(study) and any(language.has_pos for language in study.languages.values())


def _run(step: Step, name: str, remedy: str) -> Output:
    from lsc_platform.experiments.scores import experiment_named, real_scores
    from lsc_platform.experiments.thesis import on_each_score
    from lsc_platform.report.experiment_charts import experiment_charts

    tables = on_each_score(experiment_named(name, step.study, step.inputs), real_scores(step.inputs))
    return Output(
        results=tables,
        checks=[effect_is_measured(tables[name], remedy)],
        chart=next(iter(experiment_charts(name, tables).values()), None),
    )


@study_asset(
    by="study",
    group="experiments",
    kinds={"scipy", "polars"},
    ins=[*_SCORES, etymology],
    settings=["etymology.origin"],
    when=_has_origins,
    checks=[effect_is_measured],
)
def origin_experiment(step: Step) -> Output:
    """Do words of one origin change more than others, and still so given their frequency?"""
    return _run(step, "origin_experiment", "Raise content_words or lower document_share in [lists].")


@study_asset(
    by="study",
    group="experiments",
    kinds={"scipy", "polars"},
    ins=[*_SCORES, cognate_sets],
    when=lambda study: has_scores(study) and has_cognates(study),
    checks=[effect_is_measured],
)
def cognate_experiment(step: Step) -> Output:
    """Do cognates change alike across languages, and still so given their frequency?"""
    remedy = "Accept proposals from sheets/cognates.csv, or name a table of cognates in [etymology]."
    return _run(step, "cognate_experiment", remedy)


@study_asset(
    by="study", group="experiments", kinds={"scipy", "polars"}, ins=_SCORES, when=_has_pos, checks=[effect_is_measured]
)
def pos_experiment(step: Step) -> Output:
    """Which parts of speech are the most stable?"""
    return _run(step, "pos_experiment", "The scored words need both open and closed classes among them.")


_EXPERIMENTS = (origin_experiment, cognate_experiment, pos_experiment)


@study_asset(
    by="study",
    group="experiments",
    kinds={"scipy", "polars"},
    ins=[lemma_lists, etymology, cognate_sets, *_EXPERIMENTS, sgns_replicas, contextual_controls],
    settings=["etymology.origin"],
    when=lambda study: study.controls.shuffles and (_has_origins(study) or _has_pos(study)),
)
def experiment_controls(step: Step) -> Output:
    """Each experiment again on the shuffled corpora, with a sentence on whether its effect exceeds that null."""
    from lsc_platform.experiments.nulls import control_experiment
    from lsc_platform.experiments.scores import experiment_named, null_scores

    null, names = null_scores(step.inputs), [each.name for each in _EXPERIMENTS if each.name in step.inputs]
    table = pl.concat(
        control_experiment(name, experiment_named(name, step.study, step.inputs), step.inputs.table(name), null)
        for name in names
    )
    return Output(
        results={"experiment_controls": table},
        metadata={"effects beyond the null": f"{table['exceeds_null'].sum()} of {len(table)}"},
    )
