"""Score SGNS settings against gold data (Betschart 2024, section 4.2.1)."""

from itertools import product

import polars as pl

from lsc_platform.evaluation.gold_words import evaluate
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.runtime.cache import Cache
from lsc_platform.runtime.files import derive_seed
from lsc_platform.sgns.alignment import align
from lsc_platform.sgns.change import cosine_change
from lsc_platform.sgns.text import Selection
from lsc_platform.sgns.training import train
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
