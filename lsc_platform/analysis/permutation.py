"""Is a word's contextual change more than its usages differ anyway?

Each document's usages of the word are averaged as unit vectors. The statistic is the mean cosine distance
between documents of different periods, less the mean within periods. A word with several senses has
large distances of both kinds, so its statistic stays near zero unless the mix of senses changed.
The score is the statistic as a share of the similarity within periods: PRT without its sampling bias.
"""

from functools import lru_cache

import numpy as np
import polars as pl
from scipy import special

from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.metrics import KEY_SCHEMA, apd_and_prt
from lsc_platform.runtime.arrays import Array, unit_rows
from lsc_platform.runtime.files import derive_seed

PERMUTATIONS = 2_000
BOOTSTRAP_DRAWS = 400
# With fewer permutations at least as extreme, their share is too coarse and the tail is fitted.
_ENOUGH_EXTREMES = 10
_LEAST_SIMILARITY = 0.1
_SCHEMA = KEY_SCHEMA | dict.fromkeys(("score", "score_low", "score_high", "p_value"), pl.Float64)
_NULL_SCHEMA = KEY_SCHEMA | {"replica": pl.Int64, "apd": pl.Float64, "prt": pl.Float64}


@lru_cache(maxsize=256)
def _weightings(earlier: int, later: int, seed: int) -> tuple[Array, Array]:
    """Each document's weight in each period: in row 0 as observed, then permuted, then bootstrapped."""
    generator = np.random.default_rng(seed)
    observed = np.arange(earlier + later) < earlier
    labels = np.vstack([observed, generator.permuted(np.tile(observed, (PERMUTATIONS, 1)), axis=1)])
    drawn = np.hstack(
        [generator.multinomial(size, np.full(size, 1 / size), BOOTSTRAP_DRAWS) for size in (earlier, later)]
    )
    first, second = np.vstack([labels, drawn * observed]), np.vstack([~labels, drawn * ~observed])
    return first.astype(np.float32), second.astype(np.float32)


def _gaps(cosines: Array, first: Array, second: Array) -> Array:
    """The statistic for each row of weights. A document is never compared with itself."""
    towards_first, towards_second = first @ cosines, second @ cosines
    with np.errstate(invalid="ignore", divide="ignore"):  # a bootstrap draw may hold one document only
        within = [
            np.einsum("ij,ij->i", towards, weights) / (weights[0].sum() ** 2 - np.einsum("ij,ij->i", weights, weights))
            for towards, weights in ((towards_first, first), (towards_second, second))
        ]
    between = np.einsum("ij,ij->i", towards_first, second) / (first[0].sum() * second[0].sum())
    return np.asarray((within[0] + within[1]) / 2 - between, np.float64)


def _p_value(observed: float, permuted: Array, earlier: int, later: int) -> float:
    """Counted where that is exact enough; else from a gamma curve with the permutations' three moments.

    Counting alone stops at 1 in 2,001, which no word could pass among thousands of tests.
    """
    extremes = int((permuted >= observed - 1e-6).sum())
    counted = (extremes + 1) / (len(permuted) + 1)
    if extremes >= _ENOUGH_EXTREMES:
        return counted
    standard = (permuted - permuted.mean()) / permuted.std()
    shape = 4 / max(float(np.mean(standard**3)), 0.1) ** 2
    tail = special.gammaincc(shape, shape + np.sqrt(shape) * (observed - permuted.mean()) / permuted.std())
    least_possible = (1 + (earlier == later)) / special.comb(earlier + later, earlier)
    return float(max(tail, extremes / (len(permuted) + 1), least_possible, 1e-300))


def _by_unit(vectors: Array, units: Array) -> Array:
    members = np.unique(units)[:, None] == units
    return np.asarray((members / members.sum(axis=1, keepdims=True)).astype(np.float32) @ vectors)


def _mean_cosine(means: Array) -> float:
    return float((np.square(means.sum(axis=0)).sum() - np.square(means).sum()) / (len(means) * (len(means) - 1)))


def permutation_test(block: Block, seed: int) -> pl.DataFrame:
    """Score, 95% bootstrap interval and p for each word. `unit` marks usages that stay together.

    A word seen in one unit of a period cannot be told from that unit's habits, and gets no row.
    """
    vectors, units = unit_rows(block.vectors), block.usages["unit"].to_numpy()
    rows = []
    for *key, before, after in block.comparisons():
        earlier, later = _by_unit(vectors[before], units[before]), _by_unit(vectors[after], units[after])
        if min(len(earlier), len(later)) < 2:
            continue
        pooled = np.vstack([earlier, later])
        within = np.mean([_mean_cosine(earlier), _mean_cosine(later)])
        pooled -= pooled.mean(axis=0)  # the statistic ignores a common shift, and float32 gains digits
        cosines = pooled @ pooled.T
        np.fill_diagonal(cosines, 0)
        gaps = _gaps(cosines, *_weightings(len(earlier), len(later), seed))
        resampled = gaps[PERMUTATIONS + 1 :]
        low, high = np.quantile(resampled[np.isfinite(resampled)], [0.025, 0.975])
        p_value = _p_value(gaps[0], gaps[1 : PERMUTATIONS + 1], len(earlier), len(later))
        scores = np.array([gaps[0], min(low, gaps[0]), max(high, gaps[0])]) / max(within, _LEAST_SIMILARITY)
        rows.append((*key, *scores, p_value))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def shuffled_metrics(block: Block, shuffles: int, seed: int) -> pl.DataFrame:
    """APD and PRT after dealing each word's units to the two periods at random, for the experiments' null."""
    units, rows = block.usages["unit"].to_numpy(), []
    for *key, before, after in block.comparisons():
        generator, members = np.random.default_rng(derive_seed(seed, *key)), np.r_[before, after]
        distinct, unit_of = np.unique(units[members], return_inverse=True)
        for replica in range(shuffles if len(distinct) > 1 else 0):
            places = generator.permutation(len(distinct))[unit_of]
            ends = np.cumsum(np.bincount(places))[:-1]
            cut = ends[np.argmin(np.abs(ends - (before.stop - before.start)))]
            dealt = block.vectors[members[np.argsort(places)]]
            rows.append((*key, replica, *apd_and_prt(dealt, np.array([[0, cut, cut, len(dealt)]]))[0]))
    return pl.DataFrame(rows, schema=_NULL_SCHEMA, orient="row")
