"""Find the years in which a word's usages turned, test each turn, and date it with an interval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.controls.relabelling import MIN_UNITS
from lsc_platform.controls.samples import unit_means

MOST_CHANGES = 3
CLEAR = 0.01  # p of a turn that counts, and on both sides of which others are sought
_DIRECTIONS = 24  # in which documents differ most; the rest is mostly noise, and would slow the test
_PARTINGS = np.linspace(0.05, 0.95, 19)  # quantiles
_BATCH, _MOST_BATCHES, _ENOUGH_MATCHES = 250, 40, 10
# How alike a document's usages are taken to be, so that a long one does not outvote the others.
_SAME_DOCUMENT_CORRELATION = 0.3


@dataclass(frozen=True)
class Course:
    """A word's usages: the unit vector, year and document of each."""

    vectors: Array
    years: Array
    units: Array

    def between(self, first: float, end: float) -> Course:
        rows = (self.years >= first) & (self.years < end)
        return Course(self.vectors[rows], self.years[rows], self.units[rows])

    @property
    def weights(self) -> Array:
        _, unit, sizes = np.unique(self.units, return_inverse=True, return_counts=True)
        return np.asarray(1 / (1 + (sizes[unit] - 1) * _SAME_DOCUMENT_CORRELATION))


class Turn(NamedTuple):
    year: int  # the first of the new state
    p_value: float


class Date(NamedTuple):
    year: int
    low: int
    high: int
    strength: float  # the scatter between the two sides, as in an analysis of variance


def _strongest_turn(course: Course, generator: np.random.Generator) -> Turn | None:
    """The cut in time at which the documents' means differ most, and how often a random order has as strong a one."""
    sizes = np.unique(course.units, return_counts=True)[1]
    years = np.round(np.bincount(np.unique(course.units, return_inverse=True)[1], course.years) / sizes)
    order, count = np.argsort(years, kind="stable"), len(sizes)
    cuts = np.flatnonzero(np.diff(years[order])) + 1
    cuts = cuts[(cuts >= MIN_UNITS) & (cuts <= count - MIN_UNITS)]
    if not len(cuts):
        return None
    means = unit_means(course.vectors, course.units)
    # Scaled so, documents with few and with many usages scatter alike, as a random order presumes.
    scaled = (means - means.mean(axis=0)) * np.sqrt(sizes / (1 + (sizes - 1) * _SAME_DOCUMENT_CORRELATION))[:, None]
    left, lengths, _ = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)
    points = (left * lengths)[:, :_DIRECTIONS].astype(np.float32)

    def strengths(orders: Array) -> Array:
        sums = points[orders].cumsum(axis=1)[:, cuts - 1]
        return np.asarray(np.einsum("ijk,ijk->ij", sums, sums) / (cuts * (count - cuts)))

    observed, matches, batches = strengths(order[None])[0], 0, 0
    while matches < _ENOUGH_MATCHES and batches < _MOST_BATCHES:
        dealt = generator.permuted(np.tile(order, (_BATCH, 1)), axis=1)
        matches += int((strengths(dealt).max(axis=1) >= observed.max() * (1 - 1e-5)).sum())
        batches += 1
    return Turn(int(years[order][cuts[observed.argmax()]]), (matches + 1) / (batches * _BATCH + 1))


def find_turns(course: Course, seed: int) -> list[Turn]:
    """By binary segmentation. A turn's p is at least that of the turn beside which it was found."""
    generator, found = np.random.default_rng(seed), list[Turn]()
    stretches: list[tuple[float, float, float]] = [(-np.inf, np.inf, 0.0)]
    while stretches and sum(turn.p_value < CLEAR for turn in found) < MOST_CHANGES:
        first, end, least_p = stretches.pop(0)
        if turn := _strongest_turn(course.between(first, end), generator):
            found.append(Turn(turn.year, max(turn.p_value, least_p)))
            if turn.p_value < CLEAR:
                stretches += [(first, turn.year, found[-1].p_value), (turn.year, end, found[-1].p_value)]
    return found


def _places(course: Course, year: int) -> Array:
    """Where each usage lies along the line from the mean before `year` to the mean from it on."""
    sides = np.where(course.years >= year, 1, -1) * course.weights
    sides = sides / np.where(sides > 0, sides[sides > 0].sum(), -sides[sides < 0].sum())
    centred = course.vectors - course.vectors.mean(axis=0)
    _, unit, sizes = np.unique(course.units, return_inverse=True, return_counts=True)
    own_documents = (unit_means(sides[:, None] * centred, course.units) * sizes[:, None])[unit]
    # A document that helped to draw the line would be placed on the side that it was presumed to be on.
    return np.asarray(np.einsum("ij,ij->i", centred, unit_rows(sides @ centred - own_documents)))


def _log_evidence(new: Array, old: Array) -> Array:
    """Of so many usages of each kind, if their share is constant but unknown (Jeffreys's prior)."""
    return np.asarray(scipy.special.betaln(new + 0.5, old + 0.5))


def date_turn(course: Course, year: int) -> Date:
    """The posterior median and 95% interval of the year from which usages of a new kind have another share.

    A usage is of the new kind if it lies beyond some point of the line. Each such point counts by its Bayes factor.
    """
    candidates = np.arange(course.years.min() + 1, course.years.max() + 1)
    is_before, weights = course.years < candidates[:, None], course.weights
    for _ in range(2):  # a better date gives a better line
        places = _places(course, year)
        is_new = places[:, None] > np.quantile(places, _PARTINGS)
        new, old = weights[:, None] * is_new, weights[:, None] * ~is_new
        with_a_turn = sum(_log_evidence(side @ new, side @ old) for side in (is_before, ~is_before))
        factors = with_a_turn - _log_evidence(new.sum(axis=0), old.sum(axis=0))
        posterior = scipy.special.softmax(scipy.special.logsumexp(factors, axis=1))
        low, year, high = candidates[np.searchsorted(np.cumsum(posterior), [0.025, 0.5, 0.975])].tolist()
    sides = [course.years < year, course.years >= year]
    earlier, later = (np.average(course.vectors[side], axis=0, weights=weights[side]) for side in sides)
    information = 1 / sum(1 / weights[side].sum() for side in sides)
    return Date(year, low, high, float(information * np.square(later - earlier).sum()))


def date_turns(course: Course, years: list[int]) -> list[Date]:
    """In order of time. Each is dated on the usages between its neighbours."""
    bounds: list[float] = [-np.inf, *sorted(years), np.inf]
    dates = []
    for place, year in enumerate(sorted(years), 1):
        dates.append(date_turn(course.between(bounds[place - 1], bounds[place + 1]), year))
        bounds[place] = min(dates[-1].year, year)  # so that the next turn keeps usages on its earlier side
    return dates
