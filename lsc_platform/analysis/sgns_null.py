"""Is a word's SGNS change more than it shows when time is shuffled out?

1. In each replica, real or shuffled, a smooth function of the word's two counts is taken from its log
   distance. What is left no longer follows frequency, nor a change of frequency.
2. The excess is the mean of that over the real seeds, less its mean over the shuffles.
3. Its variance is the word's own across shuffles, moderated towards that of words of like frequency
   (empirical Bayes, as in Smyth's moderated t), since a handful of shuffles says little about one word.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import optimize, special, stats
from sklearn.preprocessing import SplineTransformer

from lsc_platform.runtime.arrays import Array, unit_rows
from lsc_platform.sgns.alignment import align
from lsc_platform.sgns.change import cosine_change
from lsc_platform.sgns.model import Model

PAIR = ["period_from", "period_to"]
_WORDS_PER_KNOT = 300
_MIN_WORDS = 20
_MAX_PRIOR_FREEDOM = 30.0
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("word", *PAIR), pl.String),
        **dict.fromkeys(
            ("score", "score_low", "score_high", "p_value", "cosine_similarity", "null_cosine"), pl.Float64
        ),
    }
)


def replica_change(models: dict[str, Model]) -> pl.DataFrame:
    """The thesis's cosine, and `distance`: the cosine distance once each space is centred.

    All SGNS vectors share a direction whose weight depends on frequency; centring takes it out.
    """
    centred = {}
    for period, model in models.items():
        units = unit_rows(model.vectors)
        centred[period] = Model(model.vocabulary, units - units.mean(axis=0))
    distances = cosine_change(align(centred)).select("word", *PAIR, distance=1 - pl.col("cosine_similarity"))
    return cosine_change(align(models)).join(distances, on=["word", *PAIR], maintain_order="left")


def _smooth_terms(values: Array) -> Array:
    knots = min(len(values) // _WORDS_PER_KNOT + 1, 6)
    if knots < 3 or len(np.unique(np.quantile(values, np.linspace(0, 1, knots)))) < knots:
        return np.column_stack([np.ones(len(values)), values - values.mean()])
    return np.asarray(SplineTransformer(knots, degree=2, knots="quantile").fit_transform(values[:, None]))


def _robust_fit(design: Array, values: Array) -> Array:
    """Huber regression, so that the words which did change do not pull the curve to themselves."""
    weights = np.ones(len(values))
    for _ in range(8):
        fitted = design @ np.linalg.lstsq(design * weights[:, None], values * weights)[0]
        misfit = np.abs(values - fitted)
        weights = np.sqrt(np.minimum(1, 2 * np.median(misfit) / np.maximum(misfit, 1e-12)) + 1e-9)
    return np.asarray(fitted)


def _given_frequency(replica: pl.DataFrame) -> pl.DataFrame:
    before, after = np.log(replica["count_from"].to_numpy()), np.log(replica["count_to"].to_numpy())
    level, shift = _smooth_terms((before + after) / 2), after - before
    design = np.hstack([level, level * shift[:, None], level * np.abs(shift)[:, None], shift[:, None] ** 2])
    values = np.log(np.maximum(replica["distance"].to_numpy(), 1e-9))
    return replica.with_columns(residual=values - _robust_fit(design, values))


@dataclass(frozen=True)
class _Prior:
    variance: Array  # of words of like frequency
    freedom: float


def _fit_prior(variances: Array, freedom: Array, log_counts: Array) -> _Prior:
    """Match the mean and variance of the log variances to a scaled F distribution."""
    logs = np.log(np.maximum(variances, 1e-12)) - special.digamma(freedom / 2) + np.log(freedom / 2)
    design = _smooth_terms(log_counts)
    trend = design @ np.linalg.lstsq(design, logs)[0]
    spare = float(np.var(logs - trend) - special.polygamma(1, freedom / 2).mean())
    half = _MAX_PRIOR_FREEDOM / 2
    if spare > special.polygamma(1, half):
        half = optimize.brentq(lambda value: special.polygamma(1, value) - spare, 1e-3, half)
    return _Prior(np.exp(trend + special.digamma(half) - np.log(half)), 2 * half)


def _control_pair(replicas: pl.DataFrame, min_count: int) -> pl.DataFrame:
    real = ~pl.col("shuffled")
    ranked = replicas.filter(real, pl.min_horizontal("count_from", "count_to") >= min_count)["word"].unique()
    parts = replicas.filter(pl.col("word").is_in(ranked.implode())).partition_by("shuffled", "replica")
    if len(ranked) < _MIN_WORDS:
        return _SCHEMA.to_frame()
    residual = pl.col("residual")
    words = (
        pl.concat(map(_given_frequency, parts))
        .group_by("word", *PAIR, maintain_order=True)
        .agg(
            excess=residual.filter(real).mean() - residual.filter("shuffled").mean(),
            variance=residual.filter("shuffled").var(),
            shuffles=pl.sum("shuffled"),
            seeds=real.sum(),
            seed_variance=residual.filter(real).var().fill_null(0),
            count=(pl.col("count_from") + pl.col("count_to")).max(),
            cosine_similarity=pl.col("cosine_similarity").filter(real).mean(),
            null_cosine=pl.col("cosine_similarity").filter("shuffled").mean(),
        )
        .filter(pl.col("shuffles") >= 2)
    )
    excess, variance, shuffles, seeds, seed_variance, count = (
        words[name].to_numpy().astype(float)
        for name in ("excess", "variance", "shuffles", "seeds", "seed_variance", "count")
    )
    prior = _fit_prior(variance, shuffles - 1, np.log(count))
    freedom = prior.freedom + shuffles - 1
    moderated = (prior.freedom * prior.variance + (shuffles - 1) * variance) / freedom
    # A shuffle's variance includes the trainer's own noise, which averaging over seeds has reduced.
    from_seeds = min(1.0, seed_variance.mean() / max(variance.mean(), 1e-12))
    error = np.sqrt(moderated * (1 + 1 / shuffles - from_seeds * (1 - 1 / seeds)))
    margin, usual = stats.t.ppf(0.975, freedom) * error, np.sqrt(moderated)
    return words.with_columns(
        score=excess / usual,
        score_low=(excess - margin) / usual,
        score_high=(excess + margin) / usual,
        p_value=stats.t.sf(excess / error, freedom),
    ).select(_SCHEMA.names())


def control_sgns(replicas: pl.DataFrame, min_count: int) -> pl.DataFrame:
    """Each word's excess in standard deviations of its null, with a 95% interval and a one-sided p."""
    ordered = replicas.sort(*PAIR, "shuffled", "replica", "word")
    return pl.concat(
        [_SCHEMA.to_frame(), *(_control_pair(pair, min_count) for pair in ordered.partition_by(PAIR))]
    )
