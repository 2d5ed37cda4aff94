import numpy as np
import polars as pl
import pytest

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.contextual.matrices import Block
from lsc_platform.controls.drift import shifts, usual_shifts
from lsc_platform.controls.permutation import permutation_test
from lsc_platform.controls.statistics import q_values

PAIR = {"period_from": pl.lit("a"), "period_to": pl.lit("b")}


def moved_words(distances, usages):
    """Words whose usages scatter round a point, which moves by so much in a direction of its own."""
    generator, words = np.random.default_rng(0), len(distances)
    centres = unit_rows(generator.normal(size=(words, 1, 1, 40)))
    moves = unit_rows(generator.normal(size=(words, 1, 1, 40))) * np.reshape(distances, (-1, 1, 1, 1))
    vectors = centres + moves * np.array([-0.5, 0.5])[:, None, None] + generator.normal(0, 0.08, (words, 2, usages, 40))
    row = pl.int_range(words * 2 * usages)
    table = pl.select(word=(row // (2 * usages)).cast(pl.String), period=(row // usages % 2).replace_strict({0: "a", 1: "b"}), unit=row)  # fmt: skip
    return Block(table, np.float32(vectors.reshape(-1, 40)), ["a", "b"])


def counts_of(values):
    words = pl.DataFrame({"word": np.arange(len(values)).astype(str), "count": values})
    return words.join(pl.DataFrame({"period": ["a", "b"]}), how="cross")


def test_a_small_sample_gives_the_shift_without_bias_and_says_how_noisy_it_is():
    large = moved_words([0.3] * 20, 2_000)
    means = unit_rows(large.vectors).reshape(20, 2, 2_000, -1).mean(axis=2)
    true_shift = np.square(means[:, 0] - means[:, 1]).sum(axis=1).mean() / 2
    assert shifts(moved_words([0.3] * 500, 6))["shift"].mean() == pytest.approx(true_shift, rel=0.06)
    still = shifts(moved_words([0] * 500, 8))
    assert still["shift"].mean() == pytest.approx(0, abs=0.001)
    assert still["noise"].mean() == pytest.approx(still["shift"].std(), rel=0.3)


@pytest.mark.slow
def test_where_every_word_drifts_only_the_one_that_moved_further_passes():
    distances = [0.9, *[0.3] * 99]
    close, screened = moved_words(distances, 40), shifts(moved_words(distances, 8))
    assert (q_values(permutation_test(close, 0)["p_value"]) < 0.05).all()
    tested = permutation_test(close, 0, usual_shifts(screened, screened, counts_of([100] * 100)))
    assert np.flatnonzero(q_values(tested["p_value"]) < 0.05).tolist() == [0]


def test_the_usual_shift_follows_frequency_and_needs_enough_words():
    counts = np.geomspace(20, 20_000, 200)
    measured = pl.DataFrame({"word": np.arange(200).astype(str), "shift": 0.1 - 0.01 * np.log(counts)}).with_columns(**PAIR)  # fmt: skip
    usual = usual_shifts(measured, measured, counts_of(counts))
    np.testing.assert_allclose(usual["usual"], measured["shift"], atol=0.002)
    assert usual_shifts(measured.head(5), measured, counts_of(counts)).is_empty()
