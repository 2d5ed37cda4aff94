"""Repeat an experiment on the corpora with time shuffled out, and say whether its effect is still there."""

import polars as pl

from lsc_platform.analysis.experiments import SCORE_KEYS, Experiment, on_each_score
from lsc_platform.analysis.statistics import beyond_null

SIGNIFICANCE = 0.05
_KEYS = [*SCORE_KEYS, "languages"]
_EFFECTS = {
    "origin_experiment": "The gap in stability between the two origins",
    "cognate_experiment": "The correlation between cognates",
    "pos_experiment": "The gap in stability between closed and open classes",
}
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["experiment", *_KEYS], pl.String),
        **dict.fromkeys(("effect", "null_mean", "null_lowest", "null_highest", "p_value"), pl.Float64),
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
    for *keys, effect, found in paired.select(*_KEYS, "effect", "nulls").iter_rows():
        null = pl.Series(found).sort().to_numpy()
        p_value = beyond_null(effect, null)
        # Beyond the null means further from it in the effect's own direction.
        exceeds = p_value is not None and p_value < SIGNIFICANCE and (effect - null.mean()) * effect > 0
        verdict = (
            "exceeds what shuffled corpora give ({}), so time plays a part in it"
            if exceeds
            else "does not exceed what shuffled corpora give ({}), so it is no evidence of change over time"
        )
        reading = f"{_EFFECTS[name]} ({keys[-1]}: {effect:.3f}) {verdict.format(f'{null[0]:.3f} to {null[-1]:.3f}')}."
        rows.append((name, *keys, effect, null.mean(), null[0], null[-1], p_value, bool(exceeds), reading))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")
