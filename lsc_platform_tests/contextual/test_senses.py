import numpy as np
import polars as pl
import pytest

from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.naming import collocates, describe
from lsc_platform.controls.sense_change import compare_senses, name_changes

CONTEXTS = ["the bank of this river", "the bank lends money", "the bank of clouds"]
COUNTS = {"the": 90_000, "of": 9_000, "this": 3_000, "bank": 50, "river": 40, "lends": 20, "money": 60, "clouds": 9}


def senses_of(before, after, unit="row"):
    """Senses for a word with so many usages of each true sense in two periods."""
    true = np.concatenate([np.repeat(np.arange(len(counts)), counts) for counts in (before, after)])
    vectors = np.eye(30)[true] + np.random.default_rng(0).normal(0, 0.05, (len(true), 30))
    periods = ["a"] * sum(before) + ["b"] * sum(after)
    usages = pl.DataFrame(
        {"word": "bank", "form": "bank", "period": periods, "sentence": [CONTEXTS[each] for each in true]}
    )
    return named(Block(usages.with_row_index("row").with_columns(unit=unit), vectors, ["a", "b"]))


def named(block):
    senses, compared = compare_senses(block, seed=0)
    usages = block.usages.hstack(senses.assigned.drop("word", "period", "row"))
    counts = pl.DataFrame({"word": list(COUNTS), "lemma": list(COUNTS), "count": list(COUNTS.values())})
    company = usages.select("period", usage=pl.col("row").cast(pl.Int64), word=pl.col("sentence").str.split(" "))
    near = collocates(usages, company.explode("word"), counts)
    described = describe(senses, usages, near, None)
    return described, name_changes(compared), senses.assigned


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
        ([25, 0], [22, 3], 2, "stable", "unchanged"),
        ([2], [2], 1, "too little data", "too little data"),
        ([25, 0], [0, 6], 2, "too little data", "too little data"),
    ],
)
def test_the_number_of_senses_and_the_kind_of_change(before, after, count, change, breadth):
    senses, changes, _ = senses_of(before, after)
    assert (senses["sense"].max(), *changes.select("change", "breadth").row(0)) == (count, change, breadth)


@pytest.mark.parametrize(("earlier", "later", "is_new"), [(0, 3, True), (1, 3, True), (2, 12, False), (1, 2, False)])
def test_the_gold_sets_rule_asks_for_three_documents_against_at_most_one(earlier, later, is_new):
    _, changes, _ = senses_of([25 - earlier, earlier], [25 - later, later])
    assert changes["new_or_lost_in_sample"].item() == is_new


def test_a_sense_has_its_shares_sentences_and_context_words():
    senses, _, _ = senses_of([20, 0], [15, 5])
    found = senses.filter(sense=2).select(
        "period", "share", "first_seen_in_corpus", "context_words", "typical_sentence"
    )
    assert found.rows() == [
        ("a", 0, "b", "lends, money", None),
        ("b", 0.25, "b", "lends, money", CONTEXTS[1]),
    ]


def test_a_usage_between_two_senses_or_far_from_both_is_no_example():
    vectors = np.eye(4)[[0] * 10 + [1] * 10 + [2, 3]]
    vectors[-1] = [1, 0.95, 0, 0]
    periods = ["a"] * 20 + ["b"] * 2
    usages = pl.DataFrame({"word": "bank", "period": periods, "sentence": CONTEXTS[0], "row": range(22)})
    senses, _, assigned = named(Block(usages.with_columns(unit="row"), vectors, ["a", "b"]))
    assert assigned["is_sure"].to_list() == [True] * 20 + [False] * 2
    assert senses.filter(period="b")["typical_sentence"].to_list() == [None, None]


@pytest.mark.slow
def test_a_stray_usage_of_a_later_sense_is_counted_but_neither_shown_nor_dated():
    senses, _, _ = senses_of([24, 1], [5, 20])
    earlier = senses.filter(sense=2, period="a")
    assert earlier.select("usages", "typical_sentence", "first_seen_in_corpus").row(0) == (1, None, "b")


def test_a_sense_of_two_documents_is_not_gained_however_many_its_usages():
    row = pl.col("row")
    senses, changes, _ = senses_of([25, 0], [13, 12], unit=pl.when(row < 38).then(row).otherwise(100 + row % 2))
    assert changes["change"].item() == "stable"
    assert senses.filter(sense=2)["first_seen_in_corpus"].to_list() == [None, None]


def test_with_no_change_and_four_usages_a_document_hardly_a_word_gets_a_label():
    generator, words = np.random.default_rng(0), 300
    senses = np.repeat(generator.integers(3, size=words * 12), 4)  # a document keeps to one sense
    vectors = np.eye(30)[senses] + generator.normal(0, 0.05, (len(senses), 30))
    row = pl.int_range(len(senses))
    usages = pl.select(
        row=row, word=(row // 48).cast(pl.String), period=(row // 24 % 2).cast(pl.String), unit=row // 4
    ).with_columns(form=pl.lit("a"), sentence=pl.lit("a"))
    _, changes, _ = named(Block(usages, np.float32(vectors), ["0", "1"]))
    assert len(changes.filter(pl.min_horizontal("q_value", "breadth_q_value") < 0.05)) <= 0.01 * words
    assert (changes["change"] == "stable").mean() > 0.95
