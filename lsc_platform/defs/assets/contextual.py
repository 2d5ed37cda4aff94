"""The contextual route: sample usages, encode them, and compare the periods' vectors."""

from functools import partial

import polars as pl

from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.matrices import UsageMatrices, default_metric
from lsc_platform.contextual.settling import study_checkpoint
from lsc_platform.defs import sources
from lsc_platform.defs.assets.corpus import corpus, tokens
from lsc_platform.defs.assets.lexicon import lemma_lists, word_ids
from lsc_platform.defs.checks import contextual as checks
from lsc_platform.defs.checks.results import whole_documents_are_shuffled
from lsc_platform.defs.recipes import GPU_POOL, Step, study_asset
from lsc_platform.files.digests import derive_seed
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Contextual, Study

ENCODER_SETTINGS = ("name", "contextual.model", "contextual.layer", "contextual.precision")
_BACKGROUND_USAGES = 256


def has_contextual(study: Study) -> bool:
    return study.contextual is not None


def checkpoint_of(step: Step) -> Checkpoint:
    return study_checkpoint(step.study, step.folder)


def _settings(step: Step) -> Contextual:
    assert step.study.contextual
    return step.study.contextual


@study_asset(
    by="language",
    group="contextual",
    kinds={"polars"},
    ins=[lemma_lists],
    deps=[sources.target_list],
    settings=[f"contextual.{key}" for key in ("targets", "min_count", "skip_most_frequent", "max_words")],
    when=has_contextual,
    checks=[checks.targets_occur],
)
def target_words(step: Step) -> Output:
    """The words whose usages are encoded: the user's list, or the shared words less the commonest."""
    from lsc_platform.files.tables import read_words
    from lsc_platform.lexicon.lists import contextual_targets

    settings, lists = _settings(step), step.inputs.table("lemma_lists")
    asked = read_words(step.folder.resolve(settings.targets)) if isinstance(settings.targets, str) else settings.targets
    chosen, absent = contextual_targets(lists, settings, asked, step.language)
    table = lists.filter(pl.col("word").is_in(chosen)).select("language", "word", "mean_count", "min_count")
    return Output(
        results={"target_words": table}, metadata={"words": len(chosen)}, checks=[checks.targets_occur(absent)]
    )


@study_asset(
    by="period",
    group="contextual",
    kinds={"polars"},
    ins=[corpus, tokens, word_ids, target_words],
    settings=["seed", "contextual.usages"],
    when=has_contextual,
    checks=[checks.samples_are_full, checks.spans_hold_targets],
)
def usages(step: Step) -> Output:
    """A seeded random sample of each target's usages: sentence, offsets, document and date."""
    from lsc_platform.contextual.usages import PeriodText, write_thesis_jsonl

    text, words = PeriodText.each(step.inputs)[step.period], step.inputs.table("target_words")["word"].to_list()
    count, seed = _settings(step).usages, derive_seed(step.study.seed, "usages")
    calls = [partial(text.sample, words, count, seed), partial(text.background, _BACKGROUND_USAGES, seed + 1)]
    sample, background = step.map("sampling", calls)
    write_thesis_jsonl(sample, step.result_file(f"usages/{step.language}/{step.period}.jsonl"))
    return Output(
        results={"usages": step.labelled(sample)},
        tables={"background": background},
        metadata={"usages": len(sample), "words": sample["word"].n_unique()},
        checks=[
            checks.samples_are_full(sample, words, count),
            checks.spans_hold_targets(sample, base_code(step.language)),
        ],
    )


@study_asset(
    by="period",
    group="contextual",
    kinds={"pytorch", "numpy"},
    ins=[usages],
    deps=[sources.encoder],
    settings=ENCODER_SETTINGS,
    when=has_contextual,
    checks=[checks.few_usages_are_truncated, checks.vectors_are_finite],
    pool=GPU_POOL,
)
def usage_matrices(step: Step) -> Output:
    """One vector for each sampled usage, from the study's encoder."""
    from lsc_platform.contextual.embedding import write_matrices

    checkpoint = checkpoint_of(step)
    found = write_matrices(step, step.inputs.one("usages"), checkpoint, base_code(step.language), step.out)
    return Output(
        metadata={
            "usages": found.usages,
            "usages encoded now": found.newly_encoded,
            "dimensions": found.dimensions,
            "model": checkpoint.location if checkpoint.revision else _settings(step).model,
            "revision": checkpoint.revision or checkpoint.content or "",
            "precision": checkpoint.precision or "",
            "pooling": "marked target" if found.marks_targets else "target sub-words",
        },
        checks=[
            checks.few_usages_are_truncated(found.truncated, found.usages),
            checks.vectors_are_finite(found.not_finite, found.usages),
        ],
    )


@study_asset(
    by="language", group="contextual", kinds={"numpy", "polars"}, ins=[usages, usage_matrices], when=has_contextual
)
def contextual_change(step: Step) -> Output:
    """APD, PRT, AMD and SAMD for each target, with the top lists, their overlap and the extremes."""
    from lsc_platform.contextual.metrics import METRICS, measure
    from lsc_platform.contextual.summaries import change_tables
    from lsc_platform.report.charts import metric_scatter

    matrices = UsageMatrices.open(step.inputs)
    change, metric = pl.concat(matrices.map(step, "measuring", measure)), default_metric(matrices.scaling)
    tables = change_tables(change, METRICS, metric)
    return Output(
        results={name: step.labelled(table) for name, table in tables.items()},
        metadata={"words": change["word"].n_unique(), "default metric": metric},
        chart=metric_scatter(tables["contextual_change"]),
    )


@study_asset(
    by="language",
    group="contextual",
    kinds={"scipy", "polars"},
    ins=[corpus, usages, usage_matrices],
    settings=["seed", "controls.shuffle_by"],
    when=has_contextual,
    checks=[whole_documents_are_shuffled],
)
def senses(step: Step) -> Output:
    """Each target's senses with their share in each period, and whether one was gained, lost or shifted."""
    from lsc_platform.controls.sense_change import compare_senses, name_changes
    from lsc_platform.controls.shuffling import Units

    units, comparing = (
        Units.of(step.inputs, step.study.controls.shuffle_by),
        partial(compare_senses, seed=step.study.seed),
    )
    parts = units.open_matrices(step.inputs).map(step, "clustering", comparing, "sentence", "form", "unit")
    found, compared, assigned = (pl.concat(tables) for tables in zip(*parts, strict=True))
    changes = name_changes(compared)
    return Output(
        results={"senses": step.labelled(found), "sense_change": step.labelled(changes)},
        tables={"usage_senses": step.labelled(assigned)},
        metadata=dict(changes["change"].value_counts().sort("change").iter_rows()),
        checks=[whole_documents_are_shuffled(units.name, step.study.controls.shuffle_by)],
    )
