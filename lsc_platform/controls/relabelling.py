"""Permutation tests on documents: how often does dealing them to the periods at random give as large a difference?

Every p is counted, never taken from a fitted curve. Only the extreme words need many permutations, so the count
goes on until a word has been matched often enough (Besag and Clifford 1991).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import comb, prod
from typing import Self

import numpy as np

from lsc_platform.compute.arrays import Array

# With fewer documents in a period, even the most extreme deal has p above 0.01 or so.
MIN_UNITS = 5
BATCH = 2_000
_TIE = 1e-6
_ENOUGH_MATCHES = 20
_LEAST_BATCHES, _MOST_BATCHES = 10, 1_000
# Multiplications that the extreme words of one call share. The more of them there are, the larger a p will do.
_BUDGET = 1e10


@dataclass(frozen=True)
class Comparison:
    """A weighted sum of documents' mean similarities: within the earlier period, within the later, and between them."""

    similarities: Array  # the earlier period's documents first; zero on the diagonal
    earlier: int
    strata: Array  # documents are dealt only within these
    weights: tuple[float, float, float]
    is_two_sided: bool = False

    @classmethod
    def of_centres(cls, earlier: Array, later: Array, strata: Array) -> Self:
        """Are documents more alike within the periods than between them?"""
        return cls(_similarities(earlier, later), len(earlier), strata, (0.5, 0.5, -1))

    @classmethod
    def of_spreads(cls, earlier: Array, later: Array, strata: Array) -> Self:
        """Are documents more alike within one period than within the other? Positive if within the earlier."""
        return cls(_similarities(earlier, later), len(earlier), strata, (1, -1, 0), is_two_sided=True)

    @property
    def later(self) -> int:
        return len(self.similarities) - self.earlier

    @cached_property
    def _form(self) -> tuple[Array, float]:
        """M and c such that the statistic is xᵀMx + c, where x is 1 for the earlier period's documents."""
        pairs = (self.earlier * (self.earlier - 1), self.later * (self.later - 1), self.earlier * self.later)
        first, second, between = (weight / count for weight, count in zip(self.weights, pairs, strict=True))
        totals = self.similarities.sum(axis=1)
        matrix = (first + second - between) * self.similarities + np.diag((between - 2 * second) * totals)
        return matrix.astype(np.float32), second * float(totals.sum())

    def statistics(self, labels: Array, order: Array | None = None) -> Array:
        """The statistic for each row of labels, which stand for the documents in the given order."""
        matrix, constant = self._form
        ordered = matrix if order is None else matrix[np.ix_(order, order)]
        return np.asarray(np.einsum("ij,ij->i", labels @ ordered, labels) + constant)

    @cached_property
    def observed(self) -> float:
        is_earlier = np.arange(len(self.similarities)) < self.earlier
        return float(self.statistics(is_earlier[None].astype(np.float32))[0])

    @cached_property
    def _sizes(self) -> list[tuple[int, int]]:
        """Each stratum's earlier and later documents."""
        members = np.unique(self.strata)[:, None] == self.strata
        return [(int(own[: self.earlier].sum()), int(own[self.earlier :].sum())) for own in members]

    @property
    def possible_deals(self) -> int:
        return prod(comb(earlier + later, earlier) for earlier, later in self._sizes)

    def matches(self, generator: np.random.Generator, seed: int) -> int:
        """How many of a batch of random deals are at least as extreme. Reordering makes old labels new."""
        shuffled = generator.permutation(len(self.similarities))
        order = shuffled[np.argsort(self.strata[shuffled], kind="stable")]
        # Strata of equal sizes share their labels, so each takes the rows in another order.
        labels = [np.roll(_labels(*sizes, seed), number, axis=0) for number, sizes in enumerate(self._sizes)]
        dealt = self.statistics(np.hstack(labels, dtype=np.float32), order)
        dealt, observed = (np.abs(dealt), abs(self.observed)) if self.is_two_sided else (dealt, self.observed)
        return int((dealt >= observed - _TIE).sum())


def _similarities(earlier: Array, later: Array) -> Array:
    pooled = np.vstack([earlier, later]).astype(np.float64)
    products = pooled @ pooled.T
    products -= products.mean()  # the statistics ignore a common shift, and float32 gains digits
    np.fill_diagonal(products, 0)
    return np.asarray(products, np.float32)


@lru_cache(maxsize=512)
def _labels(earlier: int, later: int, seed: int) -> Array:
    observed = np.tile(np.arange(earlier + later) < earlier, (BATCH, 1))
    return np.random.default_rng(seed).permuted(observed, axis=1)


def p_values(comparisons: Sequence[Comparison | None], seed: int, floors: Sequence[float] = ()) -> list[float | None]:
    """One p for each comparison, and None for None. A p is not counted out below its floor, and is at least that."""
    tests = {number: each for number, each in enumerate(comparisons) if each}
    generators = {number: np.random.default_rng([seed, 1]) for number in tests}
    matches = {number: test.matches(generators[number], seed) for number, test in tests.items()}
    floors = floors or [0.0] * len(comparisons)
    extreme = sum(count < _ENOUGH_MATCHES and floors[number] < 1 / BATCH for number, count in matches.items())
    found: list[float | None] = [None] * len(comparisons)
    for number, test in tests.items():
        affordable = _BUDGET / max(extreme, 1) / (BATCH * len(test.similarities) ** 2)
        most, batches = min(max(affordable, _LEAST_BATCHES), _MOST_BATCHES), 1
        while max(matches[number], floors[number] * batches * BATCH) < _ENOUGH_MATCHES and batches < most:
            matches[number] += test.matches(generators[number], seed)
            batches += 1
        found[number] = max((matches[number] + 1) / (batches * BATCH + 1), 1 / test.possible_deals, floors[number])
    return found
