"""Score SGNS settings against gold data (Betschart 2024, section 4.2.1)."""

from functools import partial
from itertools import product

import polars as pl

from lsc_platform.compute.work import Work
from lsc_platform.evaluation.gold_words import evaluate
from lsc_platform.files.digests import derive_seed, digest
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns.alignment import align
from lsc_platform.sgns.change import cosine_change
from lsc_platform.sgns.selection import Selection
from lsc_platform.sgns.training import train
from lsc_platform.store.artefacts import Artefact
from lsc_platform.store.cache import TUNING, Cache
from lsc_platform.study.schema import Sgns, Tuning

SETTING = ["dimensions", "window", "min_count"]


def grid(tuning: Tuning) -> list[dict[str, int]]:
    combinations = dict.fromkeys(product(tuning.dimensions, tuning.windows, tuning.min_counts))
    return [dict(zip(SETTING, values, strict=True)) for values in combinations]


def try_setting(
    cache: Cache,
    key: str,
    sources: dict[str, WordIds],
    settings: Sgns,
    gold: pl.DataFrame,
    seed: int,
    run: int,
) -> None:
    """Train, align and score once, and store the result so that a killed search resumes."""
    models = {
        period: train([Selection(source)], settings, derive_seed(seed, period, run))
        for period, source in sources.items()
    }
    scores = cosine_change(align(models)).select(
        "word", score=1 - pl.col("cosine_similarity"), q_value=pl.lit(None, pl.Float64)
    )
    found = evaluate(gold, scores)
    row = {
        "key": key,
        **settings.model_dump(include=set(SETTING)),
        "run": run,
        **{name: found[name] for name in ("spearman", "p_value", "scored")},
    }
    cache.put([key], [pl.DataFrame([row], schema_overrides={"spearman": pl.Float64, "p_value": pl.Float64})])


def best_first(trials: pl.DataFrame) -> pl.DataFrame:
    return trials.sort("spearman", *SETTING, descending=[True, False, False, False], nulls_last=True).drop("key")


def tuning_tables(searched: pl.DataFrame, repeated: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Every setting (the thesis's Table 17), the best and worst five (Table 6), and the repeats (Table 7)."""
    ranked = best_first(searched).drop("run")
    ends = [
        ranked.head(5).with_columns(end=pl.lit("best")),
        ranked[5:].tail(5).with_columns(end=pl.lit("worst")),
    ]
    repeats = repeated.drop("key").sort(*SETTING, "run").with_columns(mean=pl.mean("spearman").over(SETTING))
    return {
        "sgns_tuning": ranked,
        "tuning_extremes": pl.concat(ends),
        "tuning_repeats": repeats.sort("mean", descending=True, nulls_last=True, maintain_order=True),
    }


def tune(
    work: Work, word_ids: list[Artefact], gold: pl.DataFrame, base: Sgns, plan: Tuning, seed: int
) -> dict[str, pl.DataFrame]:
    """Try the grid on the first and the last period, and the best settings several times more."""
    first, *_, last = word_ids
    sources = {"first": WordIds(first.path), "last": WordIds(last.path)}
    cache = Cache.of(work.folder, TUNING, first.record.version, last.record.version, gold.rows())

    def run_trials(task: str, settings: list[dict[str, int]], runs: int) -> pl.DataFrame:
        trials = [(base.model_copy(update=each), run) for each in settings for run in range(1, runs + 1)]
        keys, index = [digest(each.model_dump(), seed, run) for each, run in trials], cache.index()
        new = [(key, *trial) for key, trial in zip(keys, trials, strict=True) if key not in index]
        calls = [partial(try_setting, cache, key, sources, each, gold, seed, run) for key, each, run in new]
        work.map(task, calls, [each.dimensions * each.window for _, each, _ in new])
        return work.use(cache, keys).scan(keys).collect()

    searched = run_trials("searching", grid(plan), 1)
    best = best_first(searched).head(plan.best).select(SETTING).to_dicts()
    return tuning_tables(searched, run_trials("repeating the best", best, plan.repeats))
