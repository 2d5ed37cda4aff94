"""Each route's answer to whether the change is real."""

from functools import partial

import polars as pl

from lsc_platform.defs.assets.contextual import contextual_change, usage_matrices, usages
from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.lexicon import frequencies, word_ids
from lsc_platform.defs.assets.screening import leaders, screen
from lsc_platform.defs.assets.sgns import sgns_change, sgns_model
from lsc_platform.defs.checks.results import usual_drift_is_known, whole_documents_are_shuffled
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.files.digests import derive_seed
from lsc_platform.store.sealing import Output
from lsc_platform.study.schema import Study


def _controls_sgns(study: Study) -> bool:
    return bool(study.sgns and study.controls.shuffles)


@study_asset(
    by="language",
    group="sgns",
    kinds={"numpy"},
    ins=[corpus, word_ids, sgns_model, sgns_change],
    settings=["sgns", "seed", "controls"],
    when=_controls_sgns,
    checks=[whole_documents_are_shuffled],
    can_wait=True,
)
def sgns_replicas(step: Step) -> Output:
    """SGNS change again: with other seeds, and on corpora whose documents are shuffled across periods."""
    from lsc_platform.controls.sgns_replicas import replicate
    from lsc_platform.controls.shuffling import Units

    settings, controls, seed = step.study.sgns, step.study.controls, derive_seed(step.study.seed, step.language)
    assert settings
    units = Units.of(step.inputs, controls.shuffle_by, controls.within)
    table, trained = replicate(step, step.inputs, units, settings, controls, seed)
    return Output(
        tables={"sgns_replicas": step.labelled(table)},
        metadata={"models trained now": trained},
        facts={"shuffled": units.name},
        checks=[whole_documents_are_shuffled(units.name, controls.shuffle_by)],
    )


@study_asset(by="language", group="sgns", kinds={"scipy", "polars"}, ins=[sgns_replicas], when=_controls_sgns)
def sgns_controls(step: Step) -> Output:
    """Each word's SGNS change beyond the shuffled null, judged against words of like frequency."""
    from lsc_platform.controls.sgns_null import control_sgns
    from lsc_platform.report.charts import sgns_frequency_scatter

    replicas = step.inputs.one("sgns_replicas")
    table = control_sgns(replicas.table()).with_columns(shuffled=pl.lit(replicas.facts["shuffled"]))
    return Output(
        results={"sgns_controls": step.labelled(table)},
        metadata={"words": table["word"].n_unique()},
        chart=sgns_frequency_scatter(replicas.table()),
    )


@study_asset(
    by="language",
    group="contextual",
    kinds={"numpy", "polars"},
    ins=[corpus, frequencies, screen, leaders, usages, usage_matrices, contextual_change],
    settings=["seed", "controls.shuffles", "controls.shuffle_by", "controls.within"],
    when=lambda study: study.contextual and study.controls.shuffles,
    checks=[whole_documents_are_shuffled, usual_drift_is_known],
    can_wait=True,
)
def contextual_controls(step: Step) -> Output:
    """Each target's change with a bootstrap interval, tested against shuffled documents and the usual drift."""
    from lsc_platform.controls.drift import screened_shifts, usual_shifts
    from lsc_platform.controls.permutation import permutation_test, shuffled_metrics
    from lsc_platform.controls.shuffling import Units

    controls, seed = step.study.controls, step.study.seed
    units = Units.of(step.inputs, controls.shuffle_by, controls.within)
    matrices, measured = units.open_matrices(step.inputs), step.inputs.table_or_none("leaders")
    if measured is None:
        measured = screened_shifts(step, step.inputs, units)
    usual = usual_shifts(measured, step.inputs.table("contextual_change"), step.inputs.table("frequencies"))
    testing, shuffling = (
        partial(permutation_test, seed=seed, usual=usual),
        partial(shuffled_metrics, shuffles=controls.shuffles, seed=seed),
    )
    tested = pl.concat(matrices.map(step, "permuting", testing))
    null = pl.concat(matrices.map(step, "shuffling", shuffling))
    return Output(
        results={"contextual_controls": step.labelled(tested.with_columns(shuffled=pl.lit(units.name)))},
        tables={"null": step.labelled(null)},
        metadata={"words": tested["word"].n_unique()},
        facts={"shuffled": units.name},
        checks=[whole_documents_are_shuffled(units.name, controls.shuffle_by), usual_drift_is_known(tested, usual)],
    )
