"""Stages that score a study against gold data, and tune SGNS on it."""

from functools import partial
from typing import Any

import polars as pl

from lsc_platform.contextual.checkpoints import find_checkpoint
from lsc_platform.pipeline.stage import Job, Output, Place, check, stage
from lsc_platform.pipeline.stages.contextual import ENCODER_SETTINGS, encode, prepare_encoder, watch_model
from lsc_platform.pipeline.stages.ranking import has_scores
from lsc_platform.runtime.cache import Cache
from lsc_platform.runtime.code import module_version
from lsc_platform.runtime.files import digest
from lsc_platform.runtime.watching import watch_path


def _watch_gold_words(place: Place) -> dict[str, Any]:
    root = place.folder.resolve(place.study.gold.words or "")
    paths = [root / "targets.txt", root / "truth"] if root.is_dir() else [root]
    return {
        "language": place.study.gold_language,
        "files": [watch_path(path, place.folder) for path in paths],
    }


def _gold_words(job: Job) -> pl.DataFrame:
    from lsc_platform.evaluation.gold_words import read_gold, with_study_words

    gold = read_gold(job.folder.resolve(job.study.gold.words or ""))
    return with_study_words(gold, job.inputs.of(job.watched["language"]).table("lemma_lists"))


@stage(
    "study",
    needs=["lemma_lists", "sgns_change", "contextual_change", "ranked_change"],
    reads=["gold.words", "periods"],
    when=lambda study: study.gold.words and has_scores(study),
    watches=_watch_gold_words,
    checks=["targets_are_scored"],
)
def gold_evaluation(job: Job) -> Output:
    """Each score against gold change from the first period to the last: Spearman, and binary accuracy."""
    from lsc_platform.evaluation.gold_words import evaluate

    inputs, gold = job.inputs.of(job.watched["language"]), _gold_words(job)
    widest = {"period_from": job.study.periods[0], "period_to": job.study.periods[-1]}
    raw = [
        ("sgns", "sgns_change", 1 - pl.col("cosine_similarity")),
        *((name, "contextual_change", pl.col(name)) for name in ("apd", "prt")),
    ]
    scores = {
        name: inputs.table(asset).filter(**widest).select("word", score=score, q_value=pl.lit(None, pl.Float64))
        for name, asset, score in raw
        if asset in inputs
    }
    controlled = inputs.table("ranked_change").filter(**widest).drop_nulls("q_value")
    scores |= {f"{method}, controlled": part for (method,), part in controlled.group_by("method", maintain_order=True)}
    table = pl.DataFrame({"score": name, **evaluate(gold, part)} for name, part in scores.items())
    missing = table["without_score"][0]
    finding = f"{table['scored'][0]} of {len(gold)} targets have a score."
    return Output(
        results={"gold_evaluation": table},
        metadata={
            f"Spearman, {name}": round(rho, 3)
            for name, rho in table.select("score", "spearman").drop_nulls().iter_rows()
        },
        checks=[check("targets_are_scored", not missing, finding, f"These are too rare or absent: {missing}")],
    )


@stage(
    "study",
    needs=["word_ids", "lemma_lists"],
    reads=["gold.words", "sgns", "tuning", "seed"],
    when=lambda study: study.tuning,
    watches=_watch_gold_words,
    on_request=True,
)
def sgns_tuning(job: Job) -> Output:
    """Every SGNS setting of the grid scored against the gold data, and the best ones run again."""
    from lsc_platform.evaluation import tuning
    from lsc_platform.lexicon.word_ids import WordIds
    from lsc_platform.report.charts import tuning_chart

    plan, base, gold = job.study.tuning, job.study.sgns, _gold_words(job)
    assert plan and base
    first, *_, last = job.inputs.of(job.watched["language"]).all("word_ids")
    sources = {"first": WordIds(first.path), "last": WordIds(last.path)}
    cache = Cache.of(
        job.folder,
        "tuning",
        module_version("lsc_platform.evaluation.tuning"),
        first.record.version,
        last.record.version,
        gold.rows(),
    )

    def run_trials(task: str, settings: list[dict[str, int]], runs: int) -> pl.DataFrame:
        trials = [(base.model_copy(update=each), run) for each in settings for run in range(1, runs + 1)]
        keys, index = [digest(each.model_dump(), job.study.seed, run) for each, run in trials], cache.index()
        new = [(key, *trial) for key, trial in zip(keys, trials, strict=True) if key not in index]
        calls = [
            partial(tuning.try_setting, cache, key, sources, each, gold, job.study.seed, run) for key, each, run in new
        ]
        job.map(task, calls, [each.dimensions * each.window for _, each, _ in new])
        index = cache.index()
        job.keep(index.packs_of(keys))
        return index.scan(keys).collect()

    searched = run_trials("searching", tuning.grid(plan), 1)
    best = tuning.best_first(searched).head(plan.best).select(tuning.SETTING).to_dicts()
    tables = tuning.tuning_tables(searched, run_trials("repeating the best", best, plan.repeats))
    return Output(
        results=tables,
        metadata=tables["tuning_repeats"].select(tuning.SETTING).row(0, named=True),
        chart=tuning_chart(tables["sgns_tuning"]),
    )


def _encoder_benchmark(kind: str) -> dict[str, Any]:
    return {
        "reads": [f"gold.{kind}", *ENCODER_SETTINGS],
        "when": lambda study: getattr(study.gold, kind),
        "watches": lambda place: [
            watch_model(place),
            watch_path(getattr(place.study.gold, kind), place.folder),
        ],
        "prepares": prepare_encoder,
        "uses_encoder": True,
    }


@stage("study", **_encoder_benchmark("dwug"))
def dwug_benchmark(job: Job) -> Output:
    """The study's encoder on a DWUG set: each metric's Spearman with graded change, with a bootstrap interval."""
    from lsc_platform.evaluation.encoder_benchmarks import benchmark_dwug, dwug_table

    assert job.study.gold.dwug and job.study.contextual
    scores = benchmark_dwug(
        job.folder.resolve(job.study.gold.dwug),
        find_checkpoint(job.study.contextual, job.folder),
        partial(encode, job),
    )
    return Output(
        results={"dwug_benchmark": dwug_table(scores)},
        metadata={"words": scores["words"], "usages": scores["usages"]},
    )


@stage("study", **_encoder_benchmark("wic"))
def wic_benchmark(job: Job) -> Output:
    """The study's encoder on MCL-WiC's test sets, with thresholds chosen on its dev sets."""
    from lsc_platform.evaluation.encoder_benchmarks import benchmark_wic, wic_table

    assert job.study.gold.wic and job.study.contextual
    scores = benchmark_wic(
        job.folder.resolve(job.study.gold.wic),
        find_checkpoint(job.study.contextual, job.folder),
        partial(encode, job),
    )
    return Output(results={"wic_benchmark": wic_table(scores)})
