"""Stages that ask whether the change is real."""

from functools import partial

import polars as pl

from lsc_platform.pipeline.stage import Job, Output, stage
from lsc_platform.pipeline.stages.contextual import MATRIX_INPUTS, map_words, open_matrices_by_unit
from lsc_platform.pipeline.stages.corpus_checks import check_units
from lsc_platform.pipeline.stages.sgns import load_models
from lsc_platform.runtime.cache import Cache, CacheIndex
from lsc_platform.runtime.code import module_version
from lsc_platform.runtime.files import derive_seed, digest


def _replica_change(index: CacheIndex, keys: dict[str, str], testable: pl.DataFrame) -> pl.DataFrame:
    from lsc_platform.analysis.sgns_null import replica_change
    from lsc_platform.sgns.replicas import load_replica

    return replica_change({period: load_replica(index, key) for period, key in keys.items()}, testable)


@stage(
    "language",
    needs=["corpus", "word_ids", "sgns_model", "sgns_change"],
    reads=["sgns", "seed", "controls"],
    when=lambda study: study.sgns and study.controls.shuffles,
    checks=["whole_documents_are_shuffled"],
    is_control=True,
)
def sgns_replicas(job: Job) -> Output:
    """SGNS change again: with other seeds, and on corpora whose documents are shuffled across periods."""
    from lsc_platform.analysis.sgns_null import replica_change, testable_words
    from lsc_platform.analysis.shuffling import Units, shuffled_periods
    from lsc_platform.lexicon.word_ids import WordIds
    from lsc_platform.sgns.replicas import train_into
    from lsc_platform.sgns.text import Selection

    settings, controls, numbered = job.study.sgns, job.study.controls, job.inputs.by_period("word_ids")
    assert settings
    sources = {period: WordIds(item.path) for period, item in numbered.items()}
    versions = {item.path: item.record.version for item in numbered.values()}
    units, seed = Units.of(job.inputs, controls.shuffle_by), derive_seed(job.study.seed, job.language)
    corpora = {
        (False, number): {period: [Selection(source)] for period, source in sources.items()}
        for number in range(1, controls.seeds)
    }
    corpora |= {
        (True, number): shuffled_periods(sources, units, derive_seed(seed, number))
        for number in range(controls.shuffles)
    }
    cache = Cache.of(job.folder, "models", module_version("lsc_platform.sgns.replicas"), settings.model_dump())
    index, calls, keys = cache.index(), [], {replica: dict[str, str]() for replica in corpora}
    for replica, periods in corpora.items():
        for period, parts in periods.items():
            own_seed = derive_seed(seed, replica, period)
            key = keys[replica][period] = digest(
                own_seed, [(versions[part.source.folder], part.documents, part.lots) for part in parts]
            )
            if key not in index:
                calls.append(partial(train_into, cache, key, parts, settings, own_seed))
    job.map("training controls", calls)
    index = cache.index()
    job.keep(index.packs_of(key for each in keys.values() for key in each.values()))
    testable = testable_words(job.inputs.table("sgns_change"), controls.min_count)
    changes = job.map(
        "aligning controls",
        [partial(_replica_change, index.only(each.values()), each, testable) for each in keys.values()],
    )
    tables = {
        (False, 0): replica_change(load_models(job.inputs, "sgns_model"), testable),
        **dict(zip(keys, changes, strict=True)),
    }
    table = pl.concat(
        change.with_columns(shuffled=shuffled, replica=number) for (shuffled, number), change in tables.items()
    )
    return Output(
        tables={"sgns_replicas": job.labelled(table)},
        metadata={"models trained now": len(calls), "shuffled": units.name},
        checks=[check_units(units.name, controls.shuffle_by)],
    )


@stage(
    "language",
    needs=["sgns_replicas"],
    when=lambda study: study.sgns and study.controls.shuffles,
)
def sgns_controls(job: Job) -> Output:
    """Each word's SGNS change beyond the shuffled null, judged against words of like frequency."""
    from lsc_platform.analysis.sgns_null import control_sgns
    from lsc_platform.report.charts import sgns_frequency_scatter

    replicas = job.inputs.one("sgns_replicas")
    table = control_sgns(replicas.table())
    table = job.labelled(table.with_columns(shuffled=pl.lit(replicas.record.metadata["shuffled"])))
    return Output(
        results={"sgns_controls": table},
        metadata={"words": table["word"].n_unique()},
        chart=sgns_frequency_scatter(replicas.table()),
    )


@stage(
    "language",
    needs=["corpus", *MATRIX_INPUTS],
    reads=["seed", "controls.shuffles", "controls.shuffle_by"],
    when=lambda study: study.contextual and study.controls.shuffles,
    checks=["whole_documents_are_shuffled"],
    is_control=True,
)
def contextual_controls(job: Job) -> Output:
    """A permutation test and bootstrap interval for each target, with a document's usages kept together."""
    from lsc_platform.analysis.permutation import permutation_test, shuffled_metrics

    controls, seed = job.study.controls, job.study.seed
    matrices, units = open_matrices_by_unit(job)
    tested = pl.concat(map_words(job, "permuting", partial(permutation_test, seed=seed), matrices, "unit"))
    null = pl.concat(
        map_words(
            job,
            "shuffling",
            partial(shuffled_metrics, shuffles=controls.shuffles, seed=seed),
            matrices,
            "unit",
        )
    )
    return Output(
        results={"contextual_controls": job.labelled(tested.with_columns(shuffled=pl.lit(units)))},
        tables={"null": job.labelled(null)},
        metadata={"words": tested["word"].n_unique(), "shuffled": units},
        checks=[check_units(units, controls.shuffle_by)],
    )
