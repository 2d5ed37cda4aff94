"""The contextual route's yardstick: how far words usually drift, and which words stand out on a small sample.

A word's *shift* is half the squared distance between its two periods' mean vectors, with the sampling noise taken
out. So it is zero on average if nothing changed, and its mean over many small samples is the mean true drift.
"""

import numpy as np
import polars as pl
from scipy import special

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.compute.work import Work
from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.metrics import KEY_SCHEMA
from lsc_platform.controls.relabelling import Comparison, unit_means
from lsc_platform.controls.shuffling import Units
from lsc_platform.controls.smoothing import smooth_terms
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

LEAST_WORDS = 20  # fewer say too little about what is usual
LEAST_LEADERS = 50
# The words that did change must not set the standard.
_CAPPED_QUANTILE = 0.95
NO_SHIFTS = pl.DataFrame(schema=KEY_SCHEMA | {"shift": pl.Float64, "noise": pl.Float64})
_KEY = list(KEY_SCHEMA)


def _noise(residuals: Array, earlier: int) -> float:
    """The shift's standard deviation if nothing changed, from the documents' scatter. The earlier ones come first."""
    products = (residuals @ residuals.T)[np.triu_indices(len(residuals), 1)]
    return float(np.sqrt(np.mean(products**2) / 2) * (1 / (earlier - 1) + 1 / (len(residuals) - earlier - 1)))


def p_of_usual_drift(earlier: Array, later: Array, usual: float) -> float:
    """How often documents that scatter as these do would show their shift, if the true one were the `usual`.

    A true move m adds m·e to the shift, where e is the sampling error of the difference between the two means.
    """
    before, after = earlier - earlier.mean(axis=0), later - later.mean(axis=0)
    move = np.sqrt(2 * usual) * unit_rows(later.mean(axis=0) - earlier.mean(axis=0))
    from_the_move = sum((side @ move).var(ddof=1) / len(side) for side in (before, after))
    error = np.sqrt(_noise(np.vstack([before, after]), len(before)) ** 2 + from_the_move + 1e-12)
    shift = Comparison.of_centres(earlier, later).observed
    return float(special.stdtr(len(before) + len(after) - 2, (usual - shift) / error))


def shifts(block: Block) -> pl.DataFrame:
    """Each word's `shift`, and its `noise`: the standard deviation that it would have if nothing had changed."""
    vectors, units, rows = unit_rows(block.vectors), block.usages["unit"].to_numpy(), []
    for *key, before, after in block.comparisons():
        earlier, later = (unit_means(vectors[span], units[span]) for span in (before, after))
        if min(len(earlier), len(later)) >= 2:
            pooled = np.vstack([earlier, later])
            noise = _noise(pooled - pooled.mean(axis=0), len(earlier))
            rows.append((*key, Comparison.of_centres(earlier, later).observed, noise))
    return pl.DataFrame(rows, schema=NO_SHIFTS.schema, orient="row")


def screened_shifts(work: Work, inputs: Artefacts, units: Units) -> pl.DataFrame:
    matrices = units.open_matrices(inputs, "screen", "screen")
    return pl.concat([NO_SHIFTS, *matrices.map(work, "measuring drift", shifts, "unit")])


def _with_log_count(words: pl.DataFrame, frequencies: pl.DataFrame) -> pl.DataFrame:
    for side in PAIR:
        counts = frequencies.select("word", pl.col("period").alias(side), pl.col("count").alias(f"count_{side}"))
        words = words.join(counts, on=["word", side], maintain_order="left")
    return words.with_columns(log_count=(2 / pl.sum_horizontal(1 / pl.col(f"count_{side}") for side in PAIR)).log())


def usual_shifts(measured: pl.DataFrame, words: pl.DataFrame, frequencies: pl.DataFrame) -> pl.DataFrame:
    """For each of `words` and its pair of periods, the mean shift of the `measured` words that are as frequent."""
    measured, words = (_with_log_count(table, frequencies) for table in (measured, words.select(_KEY)))
    found = [pl.DataFrame(schema=KEY_SCHEMA | {"usual": pl.Float64})]
    for (earlier, later), peers in measured.group_by(PAIR, maintain_order=True):
        if len(peers) >= LEAST_WORDS:
            log_counts, values = peers["log_count"].to_numpy(), peers["shift"].to_numpy()
            capped = np.clip(values, *np.quantile(values, [1 - _CAPPED_QUANTILE, _CAPPED_QUANTILE]))
            design, order = smooth_terms(log_counts), np.argsort(log_counts)
            curve = design @ np.linalg.lstsq(design, capped)[0]
            own = words.filter(period_from=earlier, period_to=later)
            usual = np.interp(own["log_count"].to_numpy(), log_counts[order], curve[order])
            found.append(own.select(_KEY).with_columns(usual=pl.Series(np.maximum(usual, 0))))
    return pl.concat(found)


def choose_leaders(screened: pl.DataFrame, eligible: pl.Series, share: float) -> pl.DataFrame:
    """Mark the words whose shift, less its noise, is largest in any pair of periods."""
    promise = (pl.col("shift") - pl.col("noise")).alias("promise")
    words = screened.filter(pl.col("word").is_in(eligible.to_list())).group_by("word").agg(promise.max())
    count = max(LEAST_LEADERS, round(share * len(words)))
    chosen = words.sort("promise", "word", descending=[True, False])["word"].head(count)
    return screened.with_columns(is_leader=pl.col("word").is_in(chosen.to_list())).sort(*PAIR, -promise, "word")
