"""Score a study against gold data, and tune SGNS on it."""

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.contextual import contextual_change
from lsc_platform.defs.assets.lexicon import lemma_lists, word_ids
from lsc_platform.defs.assets.ranking import ranked_change
from lsc_platform.defs.assets.screening import ENCODER_SETTINGS, checkpoint_of
from lsc_platform.defs.assets.sgns import sgns_change
from lsc_platform.defs.checks.results import targets_are_scored
from lsc_platform.defs.recipes import GPU_POOL, Step, study_asset
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.store.sealing import Output


def _gold_and_inputs(step: Step) -> tuple[pl.DataFrame, Artefacts]:
    """The gold words, and the inputs of their language."""
    from lsc_platform.evaluation.gold_words import read_gold, with_study_words

    own = step.inputs.of(step.sightings[sources.gold_words].content["language"])
    return with_study_words(read_gold(step.folder.resolve(step.study.gold.words or "")), own.table("lemma_lists")), own


@study_asset(
    by="study",
    group="evaluation",
    kinds={"scipy", "polars"},
    ins=[lemma_lists, sgns_change, contextual_change, ranked_change],
    deps=[sources.gold_words],
    settings=["gold.words", "periods"],
    when=lambda study: study.gold.words and sources.has_scores(study),
    checks=[targets_are_scored],
)
def gold_evaluation(step: Step) -> Output:
    """Each score against gold change from the first period to the last: Spearman, and binary accuracy."""
    from lsc_platform.evaluation.gold_words import evaluate_study

    table = evaluate_study(*_gold_and_inputs(step), step.study.periods)
    correlations = table.select("score", "spearman").drop_nulls().iter_rows()
    return Output(
        results={"gold_evaluation": table},
        metadata={f"Spearman, {name}": round(rho, 3) for name, rho in correlations},
        checks=[targets_are_scored(table)],
    )


@study_asset(
    by="study",
    group="on_request",
    kinds={"numpy", "polars"},
    ins=[word_ids, lemma_lists],
    deps=[sources.gold_words],
    settings=["gold.words", "sgns", "tuning", "seed"],
    when=lambda study: study.tuning,
)
def sgns_tuning(step: Step) -> Output:
    """Every SGNS setting of the grid scored against the gold data, and the best ones run again."""
    from lsc_platform.evaluation.tuning import SETTING, tune
    from lsc_platform.report.charts import tuning_chart

    (gold, own), study = _gold_and_inputs(step), step.study
    assert study.sgns and study.tuning
    tables = tune(step, own.all("word_ids"), gold, study.sgns, study.tuning, study.seed)
    return Output(
        results=tables,
        metadata=tables["tuning_repeats"].select(SETTING).row(0, named=True),
        chart=tuning_chart(tables["sgns_tuning"]),
    )


@study_asset(
    by="study",
    group="evaluation",
    kinds={"pytorch", "scipy"},
    deps=[sources.encoder, sources.dwug_data],
    settings=["gold.dwug", *ENCODER_SETTINGS],
    when=lambda study: study.gold.dwug,
    pool=GPU_POOL,
)
def dwug_benchmark(step: Step) -> Output:
    """The study's encoder on a DWUG set: each metric's Spearman with graded change, with a bootstrap interval."""
    from lsc_platform.evaluation.encoder_benchmarks import benchmark_dwug, dwug_table

    assert step.study.gold.dwug
    scores = benchmark_dwug(step.folder.resolve(step.study.gold.dwug), checkpoint_of(step), step)
    return Output(
        results={"dwug_benchmark": dwug_table(scores)}, metadata={"words": scores["words"], "usages": scores["usages"]}
    )


@study_asset(
    by="study",
    group="evaluation",
    kinds={"pytorch"},
    deps=[sources.encoder, sources.wic_data],
    settings=["gold.wic", *ENCODER_SETTINGS],
    when=lambda study: study.gold.wic,
    pool=GPU_POOL,
)
def wic_benchmark(step: Step) -> Output:
    """The study's encoder on MCL-WiC's test sets, with thresholds chosen on its dev sets."""
    from lsc_platform.evaluation.encoder_benchmarks import benchmark_wic, wic_table

    assert step.study.gold.wic
    scores = benchmark_wic(step.folder.resolve(step.study.gold.wic), checkpoint_of(step), step)
    return Output(results={"wic_benchmark": wic_table(scores)})
