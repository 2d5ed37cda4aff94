"""Is a word's contextual change more than its usages differ anyway?

Each document's usages of the word are averaged as unit vectors. The statistic is the mean cosine distance
between documents of different periods, less the mean within periods. A word with several senses has
large distances of both kinds, so its statistic stays near zero unless the mix of senses changed.
The score is the statistic as a share of the similarity within periods: PRT without its sampling bias.

A change must pass two tests, against shuffled documents and against the usual drift, so p is the larger of theirs.
"""

from functools import lru_cache

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.metrics import KEY_SCHEMA, apd_and_prt, mean_cosine
from lsc_platform.controls.contrast import Contrast
from lsc_platform.controls.relabelling import MIN_UNITS, Comparison, p_values
from lsc_platform.controls.samples import Means, Sample, Sides
from lsc_platform.files.digests import derive_seed

BOOTSTRAP_DRAWS = 400
_LEAST_SIMILARITY = 0.1
_SCHEMA = KEY_SCHEMA | dict.fromkeys(("score", "score_low", "score_high", "usual_score", "share_within"), pl.Float64)
_NULL_SCHEMA = KEY_SCHEMA | {"replica": pl.Int64, "apd": pl.Float64, "prt": pl.Float64}


@lru_cache(maxsize=256)
def _bootstrap_weights(earlier: int, later: int, seed: int) -> tuple[Array, Array]:
    """Each document's weight in each period, a row a draw."""
    generator = np.random.default_rng(seed)
    drawn = np.hstack(
        [generator.multinomial(size, np.full(size, 1 / size), BOOTSTRAP_DRAWS) for size in (earlier, later)]
    ).astype(np.float32)
    is_earlier = np.arange(earlier + later) < earlier
    return drawn * is_earlier, drawn * ~is_earlier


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


def _interval(comparison: Comparison, seed: int) -> tuple[float, float]:
    resampled = _gaps(comparison.similarities, *_bootstrap_weights(comparison.earlier, comparison.later, seed))
    low, high = np.quantile(resampled[np.isfinite(resampled)], [0.025, 0.975])
    return min(low, comparison.observed), max(high, comparison.observed)


def _shift_interval(means: Means, contrast: Contrast, seed: int) -> tuple[float, float]:
    """By the bootstrap, unless there are strata, which may be too small for it."""
    return contrast.interval() if np.ptp(means.strata) else _interval(Comparison.of_centres(*means), seed)


def permutation_test(block: Block, seed: int, usual: pl.DataFrame | None = None) -> pl.DataFrame:
    """Score, 95% interval and p for each word, within the block's strata.

    With too few units in a period there is a score only. With one, the word cannot be told from that unit's
    habits, and gets no row. A word without a `usual` shift is tested against chance alone.
    """
    own = [] if usual is None else usual.filter(pl.col("word").is_in(list(block.groups))).rows()
    usual_shifts = {tuple(key): shift for *key, shift in own}
    usages = Sample(unit_rows(block.vectors), block.units, block.strata)
    rows, tests, drift_p_values = [], list[Comparison | None](), []
    for *key, before, after in block.comparisons():
        whole = Sides.of(usages, before, after)
        (earlier, later, _), sides = whole.means(), whole.in_shared_strata()
        if not (overall := Contrast.of(earlier, later)):
            continue
        within = max((mean_cosine(earlier) + mean_cosine(later)) / 2, _LEAST_SIMILARITY)
        means, drift = sides.means(), usual_shifts.get(tuple(key), 0.0)
        contrast = Contrast.of(*means) if means.fewest_units >= MIN_UNITS else None
        if contrast is None:
            rows.append((*key, overall.shift / within, None, None, drift / within, 1.0))
            tests.append(None)
            drift_p_values.append(0.0)
            continue
        low, high = _shift_interval(means, contrast, seed)
        kept = float(np.clip(contrast.shift / overall.shift, 0, 1)) if overall.shift > 0 else 1.0
        rows.append((*key, contrast.shift / within, low / within, high / within, drift / within, kept))
        tests.append(Comparison.of_centres(*sides.matched().weighted_means()))
        weighted = Contrast.of(*sides.weighted_means())
        drift_p_values.append(weighted.p_beyond(drift) if weighted and drift else 0.0)
    table = pl.DataFrame(rows, schema=_SCHEMA, orient="row")
    return table.with_columns(p_value=pl.Series(p_values(tests, seed, drift_p_values), dtype=pl.Float64))


def _dealt_to_the_later(units: Array, earlier_usages: int, generator: np.random.Generator) -> Array:
    """For each usage of one stratum. Whole units are dealt, so that the earlier period keeps about its size."""
    distinct, unit_of = np.unique(units, return_inverse=True)
    places = generator.permutation(len(distinct))[unit_of]
    sizes = np.cumsum([0, *np.bincount(places)])  # of the earlier period, with each number of units
    misfits = np.abs(sizes - earlier_usages).astype(float)
    if 0 < earlier_usages < len(units) and len(distinct) > 1:  # neither period is left with nothing
        misfits[[0, -1]] = np.inf
    return np.asarray(places >= np.argmin(misfits))


def shuffled_metrics(block: Block, shuffles: int, seed: int) -> pl.DataFrame:
    """APD and PRT after dealing each word's units to the periods within their strata, for the experiments' null."""
    rows = []
    for *key, before, after in block.comparisons():
        generator, members = np.random.default_rng(derive_seed(seed, *key)), np.r_[before, after]
        units, strata, was_earlier = block.units[members], block.strata[members], np.isin(members, np.r_[before])
        for replica in range(shuffles):
            is_later = np.empty(len(members), bool)
            for own in np.unique(strata)[:, None] == strata:
                is_later[own] = _dealt_to_the_later(units[own], int(was_earlier[own].sum()), generator)
            if 0 < (cut := int((~is_later).sum())) < len(members):
                dealt = block.vectors[members[np.argsort(is_later, kind="stable")]]
                rows.append((*key, replica, *apd_and_prt(dealt, np.array([[0, cut, cut, len(dealt)]]))[0]))
    return pl.DataFrame(rows, schema=_NULL_SCHEMA, orient="row")
