"""Rotate the periods' models into one space by orthogonal Procrustes (Hamilton et al. 2016)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.errors import UserError
from lsc_platform.sgns.model import Model

_ROUNDS = 30


def _nearest_rotation(cross: Array) -> Array:
    """The orthogonal R that minimises |AR - B|, given A'B: with A'B = USV', it is UV'."""
    left, _, right = np.linalg.svd(cross)
    return np.asarray(left @ right)


def rotations(models: Sequence[Model]) -> list[Array]:
    """One orthogonal matrix a model, fitted on the unit vectors of the words that each two share.

    The last model stays as it is. With more than two, each is rotated in turn to fit all the others
    (generalised Procrustes), so that no comparison suffers from a chain of alignments.
    """
    cross = {}
    for first, second in combinations(range(len(models)), 2):
        words, earlier, later = models[first].shared_with(models[second])
        if words.is_empty():
            raise UserError("Two periods have no word in common. Check their language, or lower min_count in [sgns].")
        cross[first, second] = (unit_rows(earlier).T @ unit_rows(later)).astype(np.float64)
        cross[second, first] = cross[first, second].T
    last = len(models) - 1
    found = [*(_nearest_rotation(cross[each, last]) for each in range(last)), np.eye(len(cross[0, last]))]
    for _ in range(_ROUNDS if last > 1 else 0):
        for each in range(len(models)):
            others = [cross[each, other] @ found[other] for other in range(len(models)) if other != each]
            found[each] = _nearest_rotation(np.sum(others, axis=0))
    return [rotation @ found[last].T for rotation in found]


def align(models: dict[str, Model]) -> dict[str, Model]:
    found = rotations(list(models.values()))
    return {period: model.rotated(rotation) for (period, model), rotation in zip(models.items(), found, strict=True)}


def orthogonality_error(rotation: Array) -> float:
    return float(np.abs(rotation.T @ rotation - np.eye(len(rotation))).max())
