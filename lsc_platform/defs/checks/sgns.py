"""Checks on the SGNS route."""

import numpy as np

from lsc_platform.compute.arrays import Array
from lsc_platform.defs.checks import Finding, blocking_check, warning_check

# A rotation has about dimensions²/2 free values; with too few words it fits noise and hides change.
_SHARED_WORDS_PER_DIMENSION = 3
_MAX_ORTHOGONALITY_ERROR = 1e-6


@blocking_check
def vectors_are_finite(vectors: Array) -> Finding:
    """No word's vector holds NaN or infinity."""
    broken = int((~np.isfinite(vectors).all(axis=1)).sum())
    return Finding(
        broken == 0,
        f"{broken:,} of {len(vectors):,} vectors hold NaN or infinity.",
        'Training diverged; try trainer = "gensim".',
    )


@warning_check
def enough_shared_words(shared: int, dimensions: int) -> Finding:
    """Any two compared periods share three words for each dimension, so that the rotation does not fit noise."""
    needed = _SHARED_WORDS_PER_DIMENSION * dimensions
    return Finding(
        shared >= needed,
        f"Words shared by two compared periods: {shared:,}. The rotation needs {needed:,}.",
        "Add text, or lower dimensions in [sgns].",
    )


@blocking_check
def rotations_are_orthogonal(error: float) -> Finding:
    """Each rotation keeps the angles between a period's words."""
    return Finding(error < _MAX_ORTHOGONALITY_ERROR, f"The largest entry of R'R - I is {error:.0e}.")
