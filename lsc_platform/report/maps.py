"""Project vectors onto a plane, for the maps of neighbours and usages."""

from typing import Any

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.sgns.model import Model

SEVERAL_PERIODS = "several periods"
_NEIGHBOURS_ON_MAP = 16
_LABEL_HEIGHT, _LETTER_WIDTH = 0.06, 0.0155  # as shares of the map
_SCHEMA: dict[str, Any] = {
    "word": pl.String,
    "label": pl.String,
    "period": pl.String,
    "target": pl.Boolean,
    "order": pl.Int64,
    **dict.fromkeys(("x", "y"), pl.Float64),
}


def project(vectors: Array) -> Array:
    """The first two principal components, each stretched from 0 to 1."""
    centred = vectors - vectors.mean(axis=0)
    plane = np.linalg.eigh(centred @ centred.T)[1][:, [-1, -min(2, len(vectors))]].astype(np.float64)
    plane *= np.where(plane[0] > 0, -1, 1)
    return np.asarray(((plane - plane.min(axis=0)) / np.maximum(np.ptp(plane, axis=0), 1e-9)).round(3))


def _spread_apart(points: Array, labels: list[str]) -> Array:
    """Move points up, lowest first, until no two labels overlap; then fit them into the map again."""
    placed: list[tuple[float, float, float]] = []
    heights = points[:, 1].copy()
    for number in np.argsort(heights):
        x, y, half = points[number, 0], heights[number], len(labels[number]) * _LETTER_WIDTH / 2
        for _, other_y, _ in sorted(
            (each for each in placed if abs(each[0] - x) < half + each[2]), key=lambda each: each[1]
        ):
            if abs(other_y - y) < _LABEL_HEIGHT:
                y = other_y + _LABEL_HEIGHT
        heights[number] = y
        placed.append((x, y, half))
    return np.asarray(heights / max(heights.max(), 1))


def neighbour_map(models: dict[str, Model], neighbours: pl.DataFrame) -> pl.DataFrame:
    """Each word's position in every period, among its nearest neighbours from all of them."""
    row_of = {
        period: {word: row for row, word in enumerate(model.vocabulary["word"])} for period, model in models.items()
    }
    nearest = neighbours.filter(pl.col("rank") <= max(2, _NEIGHBOURS_ON_MAP // len(models)))
    rows = []
    for word, names, periods in nearest.group_by("word", maintain_order=True).agg("neighbour", "period").iter_rows():
        homes: dict[str, list[str]] = {}
        for name, period in zip(names, periods, strict=True):
            homes.setdefault(name, []).append(period)
        points = [(word, [period]) for period in models if word in row_of[period]] + list(homes.items())
        vectors = [
            unit_rows(np.stack([models[period].vectors[row_of[period][name]] for period in found])).mean(axis=0)
            for name, found in points
        ]
        labels = [f"{word} {found[0]}" if name == word else name for name, found in points]
        plane = project(unit_rows(np.stack(vectors)))
        for order, ((name, found), label, x, y) in enumerate(
            zip(points, labels, plane[:, 0], _spread_apart(plane, labels), strict=True)
        ):
            rows.append((word, label, found[0] if len(found) == 1 else SEVERAL_PERIODS, name == word, order, x, y))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")
