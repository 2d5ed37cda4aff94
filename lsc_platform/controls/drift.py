"""The contextual route's yardstick: how far words usually drift."""

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.compute.work import Work
from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.metrics import KEY_SCHEMA
from lsc_platform.controls.contrast import Contrast
from lsc_platform.controls.samples import Sample, Sides
from lsc_platform.controls.shuffling import Units
from lsc_platform.controls.smoothing import smooth_terms
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

LEAST_WORDS = 20  # fewer say too little about what is usual
# The words that did change must not set the standard.
_CAPPED_QUANTILE = 0.95
NO_SHIFTS = pl.DataFrame(schema=KEY_SCHEMA | {"shift": pl.Float64, "noise": pl.Float64})
_KEY = list(KEY_SCHEMA)


def shifts(block: Block) -> pl.DataFrame:
    """Each word's `shift`, and its `noise`: the standard deviation that it would have if nothing had changed."""
    usages, rows = Sample(unit_rows(block.vectors), block.units, block.strata), []
    for *key, earlier, later in block.comparisons():
        if contrast := Contrast.of(*Sides.of(usages, earlier, later).means()):
            rows.append((*key, contrast.shift, contrast.noise))
    return pl.DataFrame(rows, schema=NO_SHIFTS.schema, orient="row")


def screened_shifts(work: Work, inputs: Artefacts, units: Units) -> pl.DataFrame:
    matrices = units.open_matrices(inputs, "screen", "screen")
    return pl.concat([NO_SHIFTS, *matrices.map(work, "measuring drift", shifts)])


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
