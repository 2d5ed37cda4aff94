"""Does one period have usages unlike any of the other's? This needs no clusters, whose borders are brittle.

Gold sets call a sense new or lost if it has three usages in one period and at most one in the other (Schlechtweg et
al. 2020). Such a usage's second nearest neighbour is close in its own period, and far in the other.
"""

import numpy as np

from lsc_platform.compute.arrays import Array

_LEAST_USAGES, _LEAST_SHARE = 2, 0.05  # that must stand apart


def _second_least(distances: Array) -> Array:
    return np.asarray(np.partition(distances, 1, axis=1)[:, 1])


def _apartness(own: Array, documents: Array, other: Array) -> Array:
    """How much nearer each usage lies to its own period's other documents than to the other period."""
    at_home = np.where(documents[:, None] == documents, np.inf, 1 - own @ own.T)
    return np.asarray(_second_least(1 - own @ other.T) - _second_least(at_home))


def novelty(vectors: Array, documents: Array, earlier: slice, later: slice) -> float:
    """The apartness that several usages of one period reach. `vectors` have length one.

    Neighbours lie nearer in a larger sample, so both are cut to one size. Their order is random.
    """
    size = min(earlier.stop - earlier.start, later.stop - later.start)
    if size <= _LEAST_USAGES:
        return 0.0
    first, second = (slice(span.start, span.start + size) for span in (earlier, later))
    several = max(_LEAST_USAGES, round(_LEAST_SHARE * size))
    reached = (
        np.sort(_apartness(vectors[own], documents[own], vectors[other]))[-several]
        for own, other in ((first, second), (second, first))
    )
    return max(0.0, *map(float, reached))
