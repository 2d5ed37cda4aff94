"""SplitMix64 (Steele, Lea and Flood 2014): random bits from a counter, the same in every release of every library."""

from typing import Any

import numpy as np

INCREMENT = np.uint64(0x9E3779B97F4A7C15)


def mixed(state: Any) -> Any:
    """Of one uint64 or, element by element, of an array of them."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
