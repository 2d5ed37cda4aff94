"""Name the kind of change in a word's senses (Słowińska 2024, section 4.3), where documents bear it out."""

import numpy as np
import polars as pl
import scipy

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.labelled import Labelled
from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.metrics import KEY_SCHEMA
from lsc_platform.contextual.novelty import novelty
from lsc_platform.contextual.senses import MIN_SENSE_DOCUMENTS, Senses, find_senses
from lsc_platform.controls.relabelling import MIN_UNITS, Comparison, p_values
from lsc_platform.controls.samples import Sample, Sides
from lsc_platform.controls.statistics import SIGNIFICANCE, with_q_values
from lsc_platform.study.periods import PAIR

_GAINED, _LOST, _GAINED_AND_LOST = "sense gained", "sense lost", "sense gained and lost"
SENSE_CHANGES = (_GAINED, _LOST, _GAINED_AND_LOST)
TOO_LITTLE_DATA = "too little data"
MIN_USAGES = 10
_STANDS_OUT = 0.01
# A sense is absent from a period where its share is at most this part of its share in the other.
ABSENT_RATIO = 0.15
_NOVEL = 0.3  # of the distance between senses
_SCHEMA = KEY_SCHEMA | {
    "change": pl.String,
    "breadth": pl.String,
    "share_moved": pl.Float64,
    "new_or_lost_in_sample": pl.Boolean,
}


def compare_senses(block: Block, seed: int, labelled: Labelled | None = None) -> tuple[Senses, pl.DataFrame]:
    """The senses, and the change that each word seems to show, with its p."""
    senses = find_senses(block, labelled)
    labels, units = senses.assigned["sense"].to_numpy() - 1, block.units
    vectors = unit_rows(block.vectors)
    one_hot = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    rows: list[tuple[object, ...]] = []
    share_tests, breadth_tests = list[Comparison | None](), list[Comparison | None]()
    for *key, earlier, later in block.comparisons():
        moved = float(np.abs(one_hot[earlier].mean(axis=0) - one_hot[later].mean(axis=0)).sum() / 2)
        shares = Sides.of(Sample(one_hot, units, block.strata), earlier, later).in_shared_strata()
        means = shares.means()
        if means.fewest_units < MIN_UNITS or min(len(side.units) for side in shares) < MIN_USAGES:
            share_tests.append(None)
            breadth_tests.append(None)
            rows.append((*key, None, None, moved, None))
            continue
        alike = Sides.of(Sample(vectors, units, block.strata), earlier, later).in_shared_strata().matched()
        spreads = Comparison.of_spreads(*alike.means())
        share_tests.append(Comparison.of_centres(*shares.matched().weighted_means()))
        breadth_tests.append(spreads)
        breadth = "widening" if spreads.observed > 0 else "narrowing"
        is_seen = novelty(vectors, units, earlier, later) > _NOVEL * block.geometry.sense_distance
        rows.append((*key, _kind(means.earlier, means.later), breadth, moved, is_seen))
    compared = pl.DataFrame(rows, schema=_SCHEMA, orient="row").with_columns(
        p_value=pl.Series(p_values(share_tests, seed), dtype=pl.Float64),
        breadth_p_value=pl.Series(p_values(breadth_tests, seed), dtype=pl.Float64),
    )
    return senses, compared


def _kind(before: Array, after: Array) -> str:
    """What it is, if the shares did change. A row holds one document's shares."""
    gained, lost = _appears(before, after), _appears(after, before)
    if gained:
        return _GAINED_AND_LOST if lost else _GAINED
    return _LOST if lost else "distribution shifted"


def _appears(absent: Array, present: Array) -> bool:
    """Whether a sense is all but absent from one period, and in more documents of the other than chance explains."""
    few, many = (absent > 0).sum(axis=0), (present > 0).sum(axis=0)
    is_new = (absent.mean(axis=0) <= ABSENT_RATIO * present.mean(axis=0)) & (many >= MIN_SENSE_DOCUMENTS)
    if not is_new.any():
        return False
    chance = scipy.stats.hypergeom.cdf(few, len(absent) + len(present), few + many, len(absent))
    return bool((is_new & (chance < SIGNIFICANCE)).any())


def name_changes(compared: pl.DataFrame) -> pl.DataFrame:
    """Keep the labels that hold once the tests of all words are taken together."""

    def label(name: str, p_value: str, q_value: str, otherwise: str) -> pl.Expr:
        # A word that stands out, though not from so many, is not shown to be stable either.
        return (
            pl.when(pl.col(q_value) < SIGNIFICANCE).then(name)
            .when(pl.col(p_value) >= _STANDS_OUT).then(pl.lit(otherwise))
            .otherwise(pl.lit(TOO_LITTLE_DATA)).alias(name)
        )  # fmt: skip

    tested = with_q_values(with_q_values(compared, PAIR), PAIR, "breadth_p_value", "breadth_q_value")
    return tested.with_columns(
        label("change", "p_value", "q_value", "stable"),
        label("breadth", "breadth_p_value", "breadth_q_value", "unchanged"),
    ).drop("breadth_p_value")
