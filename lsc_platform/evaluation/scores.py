"""Scores against gold data."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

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


def spearman_interval(first: ArrayLike, second: ArrayLike, seed: int = 0) -> tuple[float, float] | None:
    """A 95% percentile interval for Spearman's rho, by resampling the pairs."""
    pairs = np.array([first, second], float)
    drawn = pairs[:, np.random.default_rng(seed).integers(pairs.shape[1], size=(BOOTSTRAP_DRAWS, pairs.shape[1]))]
    ranks = stats.rankdata(drawn[:, np.ptp(drawn, axis=2).all(axis=0)], axis=2)
    if not ranks.size:
        return None
    low, high = np.quantile(stats.pearsonr(*ranks, axis=1).statistic, [0.025, 0.975])
    return float(low), float(high)
