"""Repeat an experiment on the corpora with time shuffled out, and say whether its effect is still there."""

import numpy as np
import polars as pl

from lsc_platform.controls.statistics import SIGNIFICANCE, prediction_interval
from lsc_platform.experiments.thesis import SCORE_KEYS, Experiment, on_each_score

_KEYS = [*SCORE_KEYS, "languages"]
_EFFECTS = {
    "origin_experiment": "The gap in stability between the two origins",
    "cognate_experiment": "The correlation between cognates",
    "pos_experiment": "The gap in stability between closed and open classes",
}
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["experiment", *_KEYS], pl.String),
        **dict.fromkeys(("effect", "null_mean", "null_low", "null_high"), pl.Float64),
        "exceeds_null": pl.Boolean,
        "reading": pl.String,
    }
)


def control_experiment(
    name: str, experiment: Experiment, effects: pl.DataFrame, null_scores: pl.DataFrame
) -> pl.DataFrame:
    """Each of the real `effects` beside those that the shuffles, numbered by `replica`, give."""
    shuffles = null_scores.partition_by("replica") or [null_scores]
    nulls = pl.concat(on_each_score(experiment, each)[name] for each in shuffles).drop_nulls("effect")
    paired = effects.drop_nulls("effect").join(
        nulls.group_by(_KEYS).agg(nulls="effect"), on=_KEYS, maintain_order="left"
    )
    rows = []
    for *keys, effect, p_given_frequency, found in paired.select(*_KEYS, "effect", "p_given_frequency", "nulls").rows():
        if len(found) < 2:
            continue
        null = np.sort(found)
        low, high = prediction_interval(null)
        if name == "cognate_experiment":  # a correlation
            low, high = max(low, -1), min(high, 1)
        exceeds = effect > high if effect > 0 else effect < low
        reading = f"{_EFFECTS[name]} ({keys[-1]}: {effect:.3f}) {'exceeds' if exceeds else 'does not exceed'} "
        reading += f"what corpora with time shuffled out give (95% range {low:.3f} to {high:.3f})"
        if not exceeds:
            reading += ", so it is no evidence of change over time"
        elif p_given_frequency is not None and p_given_frequency >= SIGNIFICANCE:
            reading += ", but it is not significant once frequency is allowed for"
        rows.append((name, *keys, effect, null.mean(), low, high, exceeds, f"{reading}."))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")
