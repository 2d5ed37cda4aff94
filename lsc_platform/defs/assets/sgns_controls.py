"""SGNS's answer to whether the change is real."""

import polars as pl

from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.lexicon import word_ids
from lsc_platform.defs.assets.sgns import sgns_change, sgns_model
from lsc_platform.defs.checks.results import whole_documents_are_shuffled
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
