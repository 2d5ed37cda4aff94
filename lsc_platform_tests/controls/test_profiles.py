import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import ortho_group

from lsc_platform.controls.profiles import SHARPNESS, profile_distances
from lsc_platform.sgns.model import Model

WORDS = pl.Series("word", [f"w{number}" for number in range(400)])
HALF = np.random.default_rng(0).normal(size=(200, 6))
VECTORS = np.vstack([HALF, -HALF])  # each word has an opposite, so that centring changes nothing


def distances(later):
    models = (Model(WORDS.to_frame().with_columns(count=1), each.astype(np.float32)) for each in (VECTORS, later))
    return profile_distances(*models, WORDS)["distance"].to_numpy()


@pytest.mark.parametrize("seed", range(3))
def test_turning_the_whole_space_is_no_change(seed):
    assert distances(VECTORS @ ortho_group.rvs(6, random_state=seed)).max() < 1e-6


def test_a_word_that_moved_has_the_distance_of_the_formula_and_the_others_next_to_none():
    moved = VECTORS.copy()
    moved[[0, 200]] = VECTORS[[0, 200], ::-1]
    units = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
    expected = cosine(*(np.exp(SHARPNESS * units[1:] @ unit) for unit in (units[0], units[0, ::-1])))
    found = distances(moved)
    assert found[0] == pytest.approx(expected, rel=0.03)  # the move also tilts the alignment a little
    assert np.delete(found, [0, 200]).max() < found[0] / 100
