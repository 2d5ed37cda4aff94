"""The contextual route's answer to whether the change is real."""

from functools import partial

import polars as pl

from lsc_platform.defs.assets.contextual import contextual_change, usage_matrices, usages
from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.lexicon import frequencies
from lsc_platform.defs.assets.screening import leaders, screen
from lsc_platform.defs.checks.results import usual_drift_is_known, whole_documents_are_shuffled
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.sealing import Output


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
