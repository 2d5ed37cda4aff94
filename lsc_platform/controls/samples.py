"""A word's usages on the two sides of a comparison, as the means of the documents that they come from."""

from typing import NamedTuple, Self

import numpy as np

from lsc_platform.compute.arrays import Array
from lsc_platform.controls.contrast import less_stratum_means

# With this many usages, their scatter adds as much to a document's mean as its own habits do.
_HALF_WEIGHT_USAGES = 4


def unit_means(values: Array, units: Array) -> Array:
    """The mean of each unit's rows."""
    members = np.unique(units)[:, None] == units
    return np.asarray((members / members.sum(axis=1, keepdims=True)).astype(np.float32) @ values)


class Means(NamedTuple):
    """A row for each unit of each side, and the units' strata, the earlier side's first."""

    earlier: Array
    later: Array
    strata: Array

    @property
    def fewest_units(self) -> int:
        return min(len(self.earlier), len(self.later))


class Sample(NamedTuple):
    """One side's usages: a row of `values` for each, its unit, and that unit's stratum."""

    values: Array
    units: Array
    strata: Array

    def only(self, rows: Array | slice) -> Sample:
        return Sample(self.values[rows], self.units[rows], self.strata[rows])

    def sizes(self) -> Array:
        return np.unique(self.units, return_counts=True)[1]

    def unit_strata(self) -> Array:
        return np.asarray(self.strata[np.unique(self.units, return_index=True)[1]])

    def cut_like(self, other: Self) -> Sample:
        """Each unit keeps at most as many rows as the other side's unit at the same quantile has."""
        members, other_sizes = np.unique(self.units)[:, None] == self.units, np.sort(other.sizes())
        ranks = np.argsort(np.argsort(members.sum(axis=1), kind="stable"))
        caps = other_sizes[(2 * ranks + 1) * len(other_sizes) // (2 * len(ranks))]
        return self.only((members & (members.cumsum(axis=1) <= caps[:, None])).any(axis=0))  # their order is random


class Sides(NamedTuple):
    earlier: Sample
    later: Sample

    @classmethod
    def of(cls, usages: Sample, earlier: slice, later: slice) -> Self:
        return cls(usages.only(earlier), usages.only(later))

    def in_shared_strata(self) -> Sides:
        earlier, later = self
        return Sides(
            earlier.only(np.isin(earlier.strata, later.strata)), later.only(np.isin(later.strata, earlier.strata))
        )

    def matched(self) -> Sides:
        """With each side's units cut to sizes like the other's.

        A mean of few usages is noisy. Where one period's documents have fewer usages of the word than the other's, they
        would stand out from any random deal though nothing had changed.
        """
        return Sides(self.earlier.cut_like(self.later), self.later.cut_like(self.earlier))

    def means(self) -> Means:
        earlier, later = (unit_means(side.values, side.units) for side in self)
        return Means(earlier, later, np.concatenate([side.unit_strata() for side in self]))

    def weighted_means(self) -> Means:
        """How each unit departs from its stratum. That counts for less, the fewer usages it rests on."""
        (earlier, later, strata), sizes = self.means(), np.concatenate([side.sizes() for side in self])
        weights = sizes / (sizes + _HALF_WEIGHT_USAGES)
        departures = less_stratum_means(np.vstack([earlier, later]), strata, weights)
        weighted = (weights / weights.mean())[:, None] * departures
        return Means(weighted[: len(earlier)], weighted[len(earlier) :], strata)
