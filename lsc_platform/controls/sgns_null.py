"""Is a word's SGNS change more than it shows when time is shuffled out?

1. In each replica, real or shuffled, a smooth function of the word's frequency is taken from the square
   root of its distance. Frequency is the harmonic mean of its two counts, as noise adds up by 1/count;
   so a word that only became rarer is judged among words as noisy as it is.
2. The excess is the mean of that over the real seeds, less its mean over the shuffles.
3. Its variance is the word's own across shuffles, moderated towards that of words of like frequency
   (empirical Bayes, as in Smyth's moderated t), since a handful of shuffles says little about one word.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy

from lsc_platform.compute.arrays import Array
from lsc_platform.controls.profiles import profile_distances
from lsc_platform.controls.smoothing import smooth_terms
from lsc_platform.sgns.alignment import align
from lsc_platform.sgns.change import cosine_change
from lsc_platform.sgns.model import Model
from lsc_platform.study.periods import PAIR, compared_pairs

_MIN_WORDS = 20
_MIN_WORDS_FOR_A_TEST = 50  # fewer say too little about what is usual at a frequency
_LEAST_VARIANCE_QUANTILE = 0.1
_MAX_PRIOR_FREEDOM = 30.0
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("word", *PAIR), pl.String),
        **dict.fromkeys(
            ("score", "score_low", "score_high", "p_value", "cosine_similarity", "null_cosine"), pl.Float64
        ),
    }
)


def testable_words(raw_change: pl.DataFrame, min_count: int) -> pl.DataFrame:
    """The words that are frequent enough in both periods of a pair, commonest first."""
    frequent = raw_change.filter(pl.min_horizontal("count_from", "count_to") >= min_count)
    return frequent.sort(-(pl.col("count_from") + pl.col("count_to")), "word").select("word", *PAIR)


def replica_change(models: dict[str, Model], testable: pl.DataFrame) -> pl.DataFrame:
    """The thesis's cosine for every word, and the profile `distance` for those to be tested."""
    distances = [
        profile_distances(
            models[earlier], models[later], testable.filter(period_from=earlier, period_to=later)["word"]
        ).with_columns(period_from=pl.lit(earlier), period_to=pl.lit(later))
        for earlier, later in compared_pairs(list(models))
    ]
    return cosine_change(align(models)).join(
        pl.concat(distances), on=["word", *PAIR], how="left", maintain_order="left"
    )


def _robust_fit(design: Array, values: Array) -> Array:
    """Huber regression, so that the words which did change do not pull the curve to themselves."""
    weights = np.ones(len(values))
    for _ in range(8):
        fitted = design @ np.linalg.lstsq(design * weights[:, None], values * weights)[0]
        misfit = np.abs(values - fitted)
        weights = np.sqrt(np.minimum(1, 2 * np.median(misfit) / np.maximum(misfit, 1e-12)) + 1e-9)
    return np.asarray(fitted)


def _given_frequency(replica: pl.DataFrame) -> pl.DataFrame:
    log_count = (2 / (1 / replica["count_from"] + 1 / replica["count_to"])).log().to_numpy()
    values = np.sqrt(replica["distance"].to_numpy())
    return replica.with_columns(log_count=log_count, residual=values - _robust_fit(smooth_terms(log_count), values))


@dataclass(frozen=True)
class _Prior:
    variance: Array  # of words of like frequency
    freedom: float


def _fit_prior(variances: Array, freedom: Array, log_counts: Array) -> _Prior:
    """Match the mean and variance of the log variances to a scaled F distribution."""
    known, design = freedom > 0, smooth_terms(log_counts)
    halves = freedom[known] / 2
    logs = np.log(np.maximum(variances[known], 1e-12)) - scipy.special.digamma(halves) + np.log(halves)
    trend = design @ np.linalg.lstsq(design[known], logs)[0]
    spare = float(np.var(logs - trend[known]) - scipy.special.polygamma(1, halves).mean())
    half = _MAX_PRIOR_FREEDOM / 2
    if spare > scipy.special.polygamma(1, half):
        half = scipy.optimize.brentq(lambda value: scipy.special.polygamma(1, value) - spare, 1e-3, half)
    return _Prior(np.exp(trend + scipy.special.digamma(half) - np.log(half)), 2 * half)


def _by_word(replicas: list[pl.DataFrame]) -> pl.DataFrame:
    """Steps 1 and 2: each word's `excess`, and how its residual varies among the `shuffles` and among the `seeds`."""
    residual, is_real = pl.col("residual"), ~pl.col("shuffled")
    return (
        pl.concat(map(_given_frequency, replicas))
        .group_by("word", *PAIR, maintain_order=True)
        .agg(
            excess=(residual.filter(is_real).mean() - residual.filter("shuffled").mean().fill_null(0)).fill_null(0),
            variance=residual.filter("shuffled").var().fill_null(0),
            shuffles=pl.sum("shuffled").cast(pl.Float64),
            seeds=is_real.sum().cast(pl.Float64),
            seed_variance=residual.filter(is_real).var().fill_null(0),
            log_count=pl.col("log_count").filter(is_real).first().fill_null(0),
            cosine_similarity=pl.col("cosine_similarity").filter(is_real).mean(),
            null_cosine=pl.col("cosine_similarity").filter("shuffled").mean(),
        )
    )


@dataclass(frozen=True)
class _Null:
    """Of each word."""

    variance: Array
    freedom: Array
    least_variance: float  # that a word is scored by


def _moderated(words: pl.DataFrame) -> _Null:
    """Step 3: the mean of a word's own variance and its peers', each weighted by its degrees of freedom."""
    own_variance, own_freedom = words["variance"].to_numpy(), np.maximum(words["shuffles"].to_numpy() - 1, 0)
    prior = _fit_prior(own_variance, own_freedom, words["log_count"].to_numpy())
    freedom = prior.freedom + own_freedom
    variance = (prior.freedom * prior.variance + own_freedom * own_variance) / freedom
    return _Null(variance, freedom, float(np.quantile(prior.variance, _LEAST_VARIANCE_QUANTILE)))


def _standard_errors(words: pl.DataFrame, null: _Null) -> Array:
    """Of the excess: the real corpus's own variance, and that of the shuffles' mean. NaN where there is no test.

    A shuffle's variance includes the trainer's noise, which averaging over seeds has reduced in the real corpus.
    """
    if len(words) < _MIN_WORDS_FOR_A_TEST:
        return np.full(len(words), np.nan)
    # A word of very few documents is missing from a period in most shuffles.
    is_tested = pl.col("shuffles") >= 2
    seed_variance, variance = words.filter(is_tested).select("seed_variance", "variance").mean().row(0)
    trainers_share = min(1.0, seed_variance / max(variance, 1e-12))
    of_the_real = 1 - trainers_share * (1 - 1 / pl.col("seeds"))
    factor = words.select(pl.when(is_tested).then(of_the_real + 1 / pl.col("shuffles"))).to_series()
    return np.asarray(np.sqrt(null.variance * factor.to_numpy()))


def _control_pair(replicas: pl.DataFrame) -> pl.DataFrame:
    usable = [part for part in replicas.partition_by("shuffled", "replica") if len(part) >= _MIN_WORDS]
    if sum(part["shuffled"][0] for part in usable) < 2:
        return _SCHEMA.to_frame()
    words = _by_word(usable)
    null, excess = _moderated(words), words["excess"].to_numpy()
    error = _standard_errors(words, null)
    margin = scipy.stats.t.ppf(0.975, null.freedom) * error
    # The commonest words have so little noise that a slight shift of style would put them first.
    unit = np.sqrt(np.maximum(null.variance, null.least_variance))
    tested = words.with_columns(
        score=excess / unit,
        score_low=(excess - margin) / unit,
        score_high=(excess + margin) / unit,
        p_value=scipy.stats.t.sf(excess / error, null.freedom),
    )
    return tested.select(_SCHEMA.names()).fill_nan(None)


def control_sgns(replicas: pl.DataFrame) -> pl.DataFrame:
    """Each word's excess in standard deviations of its null, with a 95% interval and a one-sided p."""
    ordered = replicas.drop_nulls("distance").sort(*PAIR, "shuffled", "replica", "word")
    return pl.concat([_SCHEMA.to_frame(), *(_control_pair(pair) for pair in ordered.partition_by(PAIR))])
