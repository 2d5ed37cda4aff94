"""Smooth curves of a word's frequency, against which both routes judge it."""

import numpy as np

from lsc_platform.compute.arrays import Array

_WORDS_PER_KNOT = 300


def smooth_terms(values: Array) -> Array:
    """The design of a spline, or of a straight line where there are few words."""
    knots = min(len(values) // _WORDS_PER_KNOT + 1, 6)
    if knots < 3 or len(np.unique(np.quantile(values, np.linspace(0, 1, knots)))) < knots:
        return np.column_stack([np.ones(len(values)), values - values.mean()])
    from sklearn.preprocessing import SplineTransformer

    return np.asarray(SplineTransformer(knots, degree=2, knots="quantile").fit_transform(values[:, None]))
