"""Distances between a word's usages in two periods, X and Y. d is the cosine distance.

PRT   d(mean X, mean Y)                                      (Kutuzov and Giulianelli 2020)
APD   the mean of d(x, y) over all pairs                     (Kutuzov and Giulianelli 2020)
AMD   the mean d from each usage to the nearest one of the other period, averaged over both ways
SAMD  the mean d over the cheapest one-to-one matching of X with Y
APD3  the cube root of the mean of d(x, y) cubed, which heeds distant pairs more than the scatter within a sense
"""

from collections.abc import Callable
from math import hypot
from statistics import harmonic_mean
from typing import Any

import numpy as np
import polars as pl
import scipy
from numba import njit

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.novelty import novelty

KEY_SCHEMA: dict[str, Any] = {"word": pl.String, "period_from": pl.String, "period_to": pl.String}


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def apd_and_prt(vectors: Array, spans: Array) -> Array:
    """Both metrics for each row of `spans`: X's first row and end, then Y's.

    The mean of all pairwise cosines is the dot product of the mean unit vectors, so one pass does.
    """
    found = np.empty((len(spans), 2))
    sums = np.empty((4, vectors.shape[1]), vectors.dtype)
    for number in range(len(spans)):
        sums[:] = 0
        for side in range(2):
            plain, units = sums[side], sums[2 + side]
            first, end = spans[number, 2 * side], spans[number, 2 * side + 1]
            for row in range(first, end):
                vector, square = vectors[row], vectors.dtype.type(1e-30)
                for column in range(len(vector)):
                    square += vector[column] * vector[column]
                weight = vectors.dtype.type(1 / (np.sqrt(square) * (end - first)))
                for column in range(len(vector)):
                    plain[column] += vector[column]
                    units[column] += vector[column] * weight
        between = earlier = later = cosine = 0.0
        for column in range(sums.shape[1]):
            before, after = np.float64(sums[0, column]), np.float64(sums[1, column])
            between, earlier, later = (
                between + before * after,
                earlier + before * before,
                later + after * after,
            )
            cosine += np.float64(sums[2, column]) * sums[3, column]
        found[number, 0] = 1 - cosine
        found[number, 1] = 1 - between / max(np.sqrt(earlier * later), 1e-30)
    return np.maximum(found, 0)


def _amd(distances: Array) -> float:
    return float(distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2


def _samd(distances: Array) -> float:
    return float(distances[scipy.optimize.linear_sum_assignment(distances)].mean())


def _apd3(distances: Array) -> float:
    return float(np.cbrt(np.mean(distances**3)))


# Metrics that need every pairwise distance. Add one here and it reaches the tables and benchmarks.
PAIRWISE_METRICS: dict[str, Callable[[Array], float]] = {"amd": _amd, "samd": _samd, "apd3": _apd3}
METRICS = ("apd", "prt", *PAIRWISE_METRICS)
_FLOOR_SHARE, _NOVELTY_SHARE = 0.2, 0.2
_HALF_TRUSTED_USAGES = 8


def mean_cosine(vectors: Array) -> float:
    """The mean product of two different rows."""
    pairs = len(vectors) * (len(vectors) - 1)
    return float((np.square(vectors.sum(axis=0)).sum() - np.square(vectors).sum()) / pairs)


def size_of_change(apd: float, novelty: float, earlier: Array, later: Array) -> float:
    """What orders the headline: APD less the distance within the periods, which polysemy alone would give.

    Where that is too small to measure, words of varied use have changed more in the gold data, so a fifth of their
    spread is a soft floor. A new sense adds to it even while it is rare. A small sample is trusted less.
    """
    cosines = [mean_cosine(units) for units in (earlier, later) if len(units) > 1]
    within, usages = 1 - float(np.mean(cosines or [1])), harmonic_mean([len(earlier), len(later)])
    size = hypot(max(apd - within, 0), _FLOOR_SHARE * within) + _NOVELTY_SHARE * novelty
    return size * usages / (usages + _HALF_TRUSTED_USAGES)


def measure(block: Block) -> pl.DataFrame:
    """Every metric for every word and compared pair of periods. `unit` tells each usage's document."""
    comparisons = block.comparisons()
    spans = np.array([(x.start, x.stop, y.start, y.stop) for *_, x, y in comparisons], np.int64).reshape(-1, 4)
    units = unit_rows(block.vectors)
    distances = (np.maximum(1 - units[x] @ units[y].T, 0) for *_, x, y in comparisons)
    pairwise = np.array([[metric(each) for metric in PAIRWISE_METRICS.values()] for each in distances])
    values = np.hstack([apd_and_prt(block.vectors, spans), pairwise.reshape(-1, len(PAIRWISE_METRICS))])
    novelties = [novelty(units, block.units, x, y) for *_, x, y in comparisons]
    sizes = [
        size_of_change(apd, new, units[x], units[y])
        for apd, new, (*_, x, y) in zip(values[:, 0], novelties, comparisons, strict=True)
    ]
    return pl.DataFrame([each[:3] for each in comparisons], schema=KEY_SCHEMA, orient="row").with_columns(
        **{name: pl.Series(values[:, column]) for column, name in enumerate(METRICS)},
        usages_from=pl.Series(spans[:, 1] - spans[:, 0]),
        usages_to=pl.Series(spans[:, 3] - spans[:, 2]),
        novelty=pl.Series(novelties, dtype=pl.Float64),
        size=pl.Series(sizes, dtype=pl.Float64),
    )


def paired_distances(vectors: Array) -> Array:
    """The cosine distance from each row of the first half to its like in the second half."""
    first, second = np.split(unit_rows(vectors), 2)
    return np.asarray(1 - np.einsum("ij,ij->i", first, second), np.float64)
