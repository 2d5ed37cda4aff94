"""The distance that the SGNS controls test: how a word's likeness to the commonest words changed.

The cosine between a word's two vectors counts all directions alike, and most of them hold only
sampling noise. A profile looks along the directions in which words lie, and most at the word's own
surroundings.
"""

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.sgns.alignment import rotations
from lsc_platform.sgns.model import Model

ANCHORS = 2_000
SHARPNESS = 3
_WORDS_AT_ONCE = 2_000


def _centred(vectors: Array) -> tuple[Array, Array]:
    """Directions and lengths without the component that all SGNS vectors share, which follows frequency."""
    units = unit_rows(vectors)
    return unit_rows(units - units.mean(axis=0)), np.linalg.norm(vectors - vectors.mean(axis=0), axis=1, keepdims=True)


def profile_distances(earlier: Model, later: Model, words: pl.Series) -> pl.DataFrame:
    """For those of `words` (commonest first) that both models have: the cosine distance of their profiles.

    A profile is exp(SHARPNESS * v . a) over the anchors a, each the mean of a common word's two directions.
    """
    shared, *sides = earlier.shared_with(later)
    chosen = words.to_frame("word").join(shared.with_row_index("row"), on="word", maintain_order="left")
    if len(chosen) < 2:
        return pl.DataFrame(schema={"word": pl.String, "distance": pl.Float64})
    (before, before_length), (after, after_length) = (_centred(side[chosen["row"].to_numpy()]) for side in sides)
    vocabulary = chosen.select("word", count=0)
    before = before @ rotations([Model(vocabulary, before), Model(vocabulary, after)])[0].astype(np.float32)
    anchors = unit_rows(before[:ANCHORS] + after[:ANCHORS])
    # A word that gains a sense gets a shorter vector, so the two lengths keep their ratio.
    scale = 2 * SHARPNESS / (before_length + after_length)
    sides, distances = [before * before_length * scale, after * after_length * scale], []
    for first in range(0, len(chosen), _WORDS_AT_ONCE):
        profiles = [np.exp(side[first : first + _WORDS_AT_ONCE] @ anchors.T) for side in sides]
        for profile in profiles:
            np.fill_diagonal(profile[:, first:], 0)  # a word is no evidence about itself
        distances.append(np.square(unit_rows(profiles[0]) - unit_rows(profiles[1])).sum(axis=1) / 2)
    return chosen.select("word", distance=np.concatenate(distances).astype(np.float64))
