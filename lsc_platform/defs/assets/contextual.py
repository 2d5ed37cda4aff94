"""The contextual route: sample usages, encode them, and compare the periods' vectors."""

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.corpus import corpus, tokens
from lsc_platform.defs.assets.lexicon import frequencies, word_ids
from lsc_platform.defs.assets.screening import (
    ENCODER_SETTINGS,
    checkpoint_of,
    draw,
    has_contextual,
    leaders,
    screens,
    settings_of,
    target_words,
)
from lsc_platform.defs.checks import contextual as checks
from lsc_platform.defs.recipes import GPU_POOL, Step, study_asset
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code


@study_asset(
    by="period",
    group="contextual",
    kinds={"polars"},
    ins=[corpus, tokens, frequencies, word_ids, target_words, leaders],
    settings=["seed", "contextual.model", "contextual.usages", "contextual.min_count"],
    when=has_contextual,
    checks=[checks.samples_are_full.only(lambda study: not screens(study)), checks.spans_hold_targets],
)
def usages(step: Step) -> Output:
    """A seeded random sample of each target's usages: sentence, offsets, document and date."""
    from lsc_platform.contextual.sampling import even_plan, final_plan
    from lsc_platform.contextual.usages import PeriodText, write_thesis_jsonl

    settings, words = settings_of(step), step.inputs.table("target_words")["word"]
    is_screened = "leaders" in step.inputs
    if is_screened:
        chosen = step.inputs.table("leaders").filter("is_leader")["word"].unique()
        plan = final_plan(words, chosen, step.inputs.table("frequencies"), settings)
    else:
        plan = even_plan(words, settings.usages)
    drawn = draw(step, plan, for_naming=True)
    sample, metadata = drawn.sample, PeriodText.each(step.inputs)[step.period].metadata()
    fullness = [] if is_screened else [checks.samples_are_full(sample, plan)]
    write_thesis_jsonl(sample, step.result_file(f"usages/{step.language}/{step.period}.jsonl"))
    return Output(
        results={"usages": step.labelled(sample.join(metadata, on="document", maintain_order="left"))},
        tables={
            "background": drawn.background,
            "company": step.labelled(drawn.company),
            "bystanders": drawn.bystanders,
        },
        metadata={"usages": len(sample), "words": sample["word"].n_unique()},
        checks=[*fullness, checks.spans_hold_targets(sample, base_code(step.language))],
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
    from lsc_platform.contextual.embedding import lexicon, write_matrices

    checkpoint, sampled, language = checkpoint_of(step), step.inputs.one("usages"), base_code(step.language)
    is_on_hub = checkpoint.revision and not checkpoint.adapters
    found = write_matrices(step, sampled.table(), sampled.table("background"), checkpoint, language, step.out)
    bystanders = sampled.table("bystanders")
    return Output(
        tables={"lexicon": lexicon(step, bystanders, checkpoint, language)} if len(bystanders) else {},
        metadata={
            "usages": found.usages,
            "usages encoded now": found.newly_encoded,
            "dimensions": found.dimensions,
            "model": checkpoint.location if is_on_hub else settings_of(step).model,
        },
        facts={
            "revision": checkpoint.release,
            "precision": checkpoint.precision or "",
            "pooling": found.geometry.pooling,
        },
        checks=[
            checks.few_usages_are_truncated(found.truncated, found.usages),
            checks.vectors_are_finite(found.not_finite, found.usages),
        ],
    )


@study_asset(
    by="language",
    group="contextual",
    kinds={"numpy", "polars"},
    ins=[corpus, leaders, usages, usage_matrices],
    when=has_contextual,
)
def contextual_change(step: Step) -> Output:
    """APD, PRT and other distances for each target, with the top lists, their overlap and the extremes."""
    from lsc_platform.contextual.metrics import METRICS, measure
    from lsc_platform.contextual.summaries import change_tables
    from lsc_platform.controls.shuffling import Units
    from lsc_platform.report.charts import metric_scatter

    matrices = Units.of(step.inputs, column=None).open_matrices(step.inputs)
    change, metric = pl.concat(matrices.map(step, "measuring", measure)), matrices.geometry.default_metric
    chosen = step.inputs.table_or_none("leaders")
    threshold = matrices.geometry.beyond_topics
    tables = change_tables(change, METRICS, metric, chosen)
    return Output(
        results={name: step.labelled(table) for name, table in tables.items()},
        facts={"default metric": metric} | ({} if threshold is None else {"beyond topics": threshold}),
        metadata={"words": change["word"].n_unique()},
        chart=metric_scatter(tables["contextual_change"], chosen),
    )
