"""How far a word's mean vector moved between two sides, within strata such as genres, and how surely.

Each document's vector is fitted as its stratum's mean plus, on the later side, one *move*. The *shift* is half the
move's squared length, less what sampling noise adds (by HC2 errors; MacKinnon and White 1985). So it is zero on
average if nothing changed. With one stratum, it is the mean cosine within the sides less that between them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from lsc_platform.compute.arrays import Array, unit_rows


def less_stratum_means(values: Array, strata: Array, weights: Array | None = None) -> Array:
    members = np.unique(strata)[:, None] == strata
    weighted = members if weights is None else members * weights
    return np.asarray(values - members.T @ (weighted / weighted.sum(axis=1, keepdims=True) @ values))


def _pair_scatter(residuals: Array) -> float:
    products, count = residuals @ residuals.T, len(residuals)
    return float(np.sqrt((np.square(products).sum() - np.square(np.diag(products)).sum()) / (2 * count * (count - 1))))


@dataclass(frozen=True)
class Contrast:
    centred: Array  # each document's vector, less its stratum's mean
    residuals: Array  # and less its part of the move
    move: Array
    influence: Array  # how much of each document's squared residual goes into the move's variance
    freedom: int

    @classmethod
    def of(cls, earlier: Array, later: Array, strata: Array | None = None) -> Self | None:
        """`strata` has the earlier documents' first. None if too few documents share a stratum with the other side."""
        is_later = np.arange(len(earlier) + len(later)) >= len(earlier)
        strata = np.zeros(len(is_later), np.int64) if strata is None else strata
        _, numbers, sizes = np.unique(strata, return_inverse=True, return_counts=True)
        sides = is_later - (np.bincount(numbers, is_later) / sizes)[numbers]
        if not (information := sides @ sides):
            return None
        leverage = 1 / sizes[numbers] + sides**2 / information
        if leverage[sides != 0].max() > 1 - 1e-9:  # the move rests on one document
            return None
        centred = less_stratum_means(np.vstack([earlier, later]), strata)
        move, influence = sides @ centred / information, (sides / information) ** 2 / np.maximum(1 - leverage, 1e-9)
        return cls(centred, centred - np.outer(sides, move), move, influence, len(sides) - len(sizes) - 1)

    @property
    def shift(self) -> float:
        return float(self.move @ self.move - self.influence @ np.square(self.residuals).sum(axis=1)) / 2

    @property
    def noise(self) -> float:
        """The shift's standard deviation if nothing had changed."""
        return _pair_scatter(self.centred) * float(self.influence.sum())

    def error(self, true_shift: float) -> float:
        """The shift's standard error. A true move m adds m·e to it, where e is the move's sampling error."""
        true_move = np.sqrt(2 * max(true_shift, 0)) * unit_rows(self.move)
        from_the_move = self.influence @ np.square(self.residuals @ true_move)
        return float(np.sqrt((_pair_scatter(self.residuals) * self.influence.sum()) ** 2 + from_the_move + 1e-12))

    def p_beyond(self, usual: float) -> float:
        """How often documents that scatter as these do would show this shift, if the true one were the `usual`."""
        return float(scipy.special.stdtr(self.freedom, (usual - self.shift) / self.error(usual)))

    def interval(self) -> tuple[float, float]:
        margin = float(scipy.special.stdtrit(self.freedom, 0.975)) * self.error(self.shift)
        return self.shift - margin, self.shift + margin
