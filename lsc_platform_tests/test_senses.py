import numpy as np
import polars as pl
import pytest

from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.senses import find_senses

CONTEXTS = ["the bank of this river", "the bank lends money", "the bank of clouds"]


def senses_of(before, after):
    """Senses for a word with so many usages of each true sense in two periods."""
    true = np.concatenate([np.repeat(np.arange(len(counts)), counts) for counts in (before, after)])
    vectors = np.eye(30)[true] + np.random.default_rng(0).normal(0, 0.05, (len(true), 30))
    periods = ["a"] * sum(before) + ["b"] * sum(after)
    usages = pl.DataFrame(
        {"word": "bank", "form": "bank", "period": periods, "sentence": [CONTEXTS[each] for each in true]}
    )
    return find_senses(Block(usages.with_row_index("row"), vectors, ["a", "b"]))


@pytest.mark.parametrize(
    ("before", "after", "count", "change", "breadth"),
    [
        ([25], [25], 1, "stable", "unchanged"),
        ([10, 8, 7], [9, 8, 8], 3, "stable", "unchanged"),
        ([25, 0], [13, 12], 2, "sense gained", "widening"),
        ([13, 12], [25, 0], 2, "sense lost", "narrowing"),
        ([25, 0], [0, 25], 2, "sense gained and lost", "unchanged"),
        ([19, 6], [6, 19], 2, "distribution shifted", "unchanged"),
        ([25, 0], [24, 1], 1, "stable", "unchanged"),
    ],
)
def test_the_number_of_senses_and_the_kind_of_change(before, after, count, change, breadth):
    senses, changes, _ = senses_of(before, after)
    assert (senses["sense"].max(), *changes.select("change", "breadth").row(0)) == (count, change, breadth)


def test_a_sense_has_its_shares_sentences_and_context_words():
    senses, _, _ = senses_of([20, 0], [15, 5])
    found = senses.filter(sense=2).select(
        "period", "share", "first_seen_in_corpus", "context_words", "typical_sentence"
    )
    assert found.rows() == [
        ("a", 0, "b", "lends, money", None),
        ("b", 0.25, "b", "lends, money", CONTEXTS[1]),
    ]
