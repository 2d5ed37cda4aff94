"""Scores against gold data."""

import warnings

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lsc_platform.compute.arrays import Array

BOOTSTRAP_DRAWS = 2_000


def classification(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float | None]:
    """The confusion counts, accuracy, precision, recall and F1. A ratio of nothing is None, not 0."""
    actual, said = np.asarray(truth, bool), np.asarray(predicted, bool)
    hits, false_alarms = int((actual & said).sum()), int((~actual & said).sum())
    misses, rejections = int((actual & ~said).sum()), int((~actual & ~said).sum())

    def ratio(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    return {
        "true_positives": hits,
        "false_positives": false_alarms,
        "false_negatives": misses,
        "true_negatives": rejections,
        "accuracy": ratio(hits + rejections, len(actual)),
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "f1": ratio(2 * hits, 2 * hits + false_alarms + misses),
    }


def _rank_correlation(first: Array, second: Array, axis: int) -> Array:
    ranks = scipy.stats.rankdata(first, axis=axis), scipy.stats.rankdata(second, axis=axis)
    return np.asarray(scipy.stats.pearsonr(*ranks, axis=axis).statistic)


def spearman_interval(first: ArrayLike, second: ArrayLike, seed: int = 0) -> tuple[float, float] | None:
    """A 95% percentile interval for Spearman's rho, by resampling the pairs."""
    pairs = np.array([first, second], float)
    if pairs.shape[1] < 2 or not np.ptp(pairs, axis=1).all():
        return None
    with warnings.catch_warnings(action="ignore"):  # a draw of equal values has no rho, and is left out
        drawn = scipy.stats.bootstrap(
            pairs, _rank_correlation, paired=True, n_resamples=BOOTSTRAP_DRAWS, method="percentile", rng=seed
        )
    low, high = np.nanquantile(drawn.bootstrap_distribution, [0.025, 0.975])
    return float(low), float(high)
