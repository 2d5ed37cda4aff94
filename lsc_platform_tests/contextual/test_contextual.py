import json
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, cosine
from scipy.stats import pmean

from lsc_platform.contextual import summaries
from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.metrics import measure
from lsc_platform.errors import UserError
from lsc_platform.lexicon.lists import contextual_targets, word_lists
from lsc_platform.store.artefacts import Node
from lsc_platform.study.schema import Contextual, Lists
from lsc_platform_tests.support.corpora import PLANTED
from lsc_platform_tests.support.statuses import materialise


@given(st.integers(0, 1000), st.integers(1, 5), st.integers(1, 5))
def test_metrics_follow_their_formulas(seed, first, second):
    vectors = np.random.default_rng(seed).normal(0.5, 1, (first + second, 20)).astype(np.float32)
    usages = pl.DataFrame({"word": "w", "period": ["a"] * first + ["b"] * second, "unit": range(first + second)})
    distances = cdist(vectors[:first], vectors[first:], "cosine")
    wide = distances if first <= second else distances.T
    expected = (
        distances.mean(),
        cosine(vectors[:first].mean(axis=0), vectors[first:].mean(axis=0)),
        (distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2,
        min(wide[range(len(wide)), list(order)].mean() for order in permutations(range(wide.shape[1]), len(wide))),
        pmean(distances, 3, axis=None),
    )
    assert measure(Block(usages, vectors, ["a", "b"])).select("apd", "prt", "amd", "samd", "apd3").row(
        0
    ) == pytest.approx(expected, abs=1e-5)


def measured(before, after, unit=None):
    """A word with so many usages of two unrelated senses in two periods, each from its own document."""
    senses = np.repeat([0, 1, 0, 1], [*before, *after])
    periods = ["a"] * sum(before) + ["b"] * sum(after)
    usages = pl.DataFrame({"word": "w", "period": periods, "unit": unit or range(len(periods))})
    return measure(Block(usages, np.eye(2, dtype=np.float32)[senses], ["a", "b"])).row(0, named=True)


def test_novelty_needs_a_sense_that_one_period_lacks_and_several_documents_of_the_other_have():
    assert measured([40, 0], [36, 4])["novelty"] == measured([36, 4], [40, 0])["novelty"] == 1
    assert measured([38, 2], [10, 30])["novelty"] == 0
    assert measured([40, 0], [30, 10], unit=[*range(70), *[70] * 10])["novelty"] == 0


def test_the_size_counts_a_shift_of_senses_far_more_than_having_them():
    def size(before, after):
        return measured(before, after)["size"]

    assert size([40, 0], [0, 40]) == pytest.approx(1.2 * 40 / 48)
    assert size([40, 0], [40, 0]) == pytest.approx(0, abs=1e-5)
    assert size([20, 20], [20, 20]) == pytest.approx(0.2 * 20 / 39 * 40 / 48)
    assert size([40, 0], [20, 20]) > 2 * size([20, 20], [20, 20])


def test_top_lists_overlap_and_extremes():
    values = np.arange(150.0)
    change = pl.DataFrame(
        {
            "word": [f"w{each}" for each in range(150)],
            "period_from": "a",
            "period_to": "b",
            "apd": values,
            "prt": values[::-1],
        }
    )
    assert summaries.top_overlap(summaries.top_words(change, ["apd", "prt"])).select("listed", "shared").rows() == [
        (100, 50)
    ]
    assert summaries.extremes(change, ["apd"]).row(0)[2:] == ("apd", "w149", 149, "w0", 0, 74.5)


def test_lemma_lists_follow_both_theses():
    rows = [
        ("a", "the", "DET", 900, 10), ("a", "dog", "NOUN", 80, 6), ("a", "run", "VERB", 40, 9), ("a", "cat", "NOUN", 25, 5), ("a", "elk", "NOUN", 24, 1),
        ("b", "the", "DET", 900, 10), ("b", "dog", "NOUN", 90, 6), ("b", "elk", "NOUN", 70, 1), ("b", "run", "VERB", 30, 5), ("b", "cat", "NOUN", 25, 9),
        ("b", "new", "ADJ", 20, 9),
    ]  # fmt: skip
    frequencies = pl.DataFrame(rows, schema=["period", "word", "pos", "count", "documents"], orient="row").with_columns(
        lemma="word"
    )
    lists = word_lists(frequencies, {"a": 10, "b": 10}, Lists(content_words=3, all_words=2))
    flagged = [lists.filter(flag)["word"].to_list() for flag in ("top_content", "top_all", "widespread")]
    assert flagged == [["dog", "run"], ["the", "dog"], ["the", "dog"]]
    assert contextual_targets(lists, lists["word"], Contextual(skip_most_frequent=1), None, "en") == (
        ["dog", "run", "cat"],
        [],
    )
    assert contextual_targets(lists, lists["word"], Contextual(skip_most_frequent=1, max_words=2), None, "en") == (
        ["dog", "run"],
        [],
    )
    assert contextual_targets(lists, lists["word"], Contextual(), ["Elk", "new"], "en") == (["elk"], ["new"])


@pytest.mark.slow
def test_every_usage_points_into_its_document_and_the_export_is_inclusive(finished):
    usages = finished.result("usages")
    sizes = usages.group_by("word", "period").len().join(finished.result("frequencies"), on=["word", "period"])
    assert sizes["len"].to_list() == sizes["count"].clip(upper_bound=25).to_list()
    for usage in usages.iter_rows(named=True):
        text = (finished.root / "raw/en" / usage["document_name"]).read_text(encoding="utf-8")
        assert text[usage["sentence_start"] :].startswith(usage["sentence"])
        assert usage["sentence"][usage["start"] : usage["end"]] == usage["word"]
        assert usage["date"] == usage["document_name"][:4]
    for line in (finished.root / "results/study/usages/en/1900-1999.jsonl").read_text(encoding="utf-8").splitlines():
        usage = json.loads(line)
        assert usage["sentence"][usage["first_index"] : usage["last_index"] + 1] == usage["lemma"]


@pytest.mark.slow
def test_adding_a_target_changes_nothing_for_the_others(site, plain_encoder):
    site.add_texts()
    site.write("targets.txt", "river\nsong\n")
    site.study(contextual={"model": str(plain_encoder), "targets": "targets.txt"})
    site.build("contextual_change")
    usages, change = site.result("usages"), site.result("contextual_change")
    site.write("targets.txt", f"{PLANTED}\nriver\nsong\nunheard\n")
    built = site.build("contextual_change")
    assert site.result("usages").filter(pl.col("word") != PLANTED).equals(usages)
    assert site.result("contextual_change").filter(pl.col("word") != PLANTED).equals(change)
    assert 0 < built["usage_matrices en 1800-1899"].record.metadata["usages encoded now"] <= 25
    assert "unheard" in built["target_words en"].record.checks[0].finding
    site.study(contextual={"model": str(plain_encoder), "targets": ["river", "song"]}, seed=2)
    site.build("usages")
    assert not site.result("usages").equals(usages)


@pytest.mark.slow
def test_short_samples_truncation_and_broken_vectors_fail_their_checks(site, marked_encoder):
    import torch
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(marked_encoder)
    model.embeddings.word_embeddings.weight.data[:] = torch.nan
    for part in (model, AutoTokenizer.from_pretrained(marked_encoder)):
        part.save_pretrained(site.root / "broken")
    for year in (1850, 1950):
        site.write(f"raw/en/{year}.txt", f"{year} river " + "the water " * 100)
    site.study(contextual={"model": "broken", "targets": ["river"]})
    with pytest.raises(UserError, match=r'NaN or infinity.*precision = "full"'):
        site.run("contextual_change")
    built = site.latest()
    assert [check.passed for check in built["usages en 1800-1899"].record.checks] == [False, True]
    assert [check.passed for check in built["usage_matrices en 1800-1899"].record.checks] == [False, False]
    assert not materialise(site, "contextual_change", partition="en").success  # nor does the UI build on them
    assert "NaN or infinity" in site.planner().statuses()[Node("contextual_change", "en")].failure
    assert "contextual_change en" not in site.latest()


def test_a_corpus_too_small_for_the_default_list_says_what_to_lower(site):
    site.add_texts()
    site.study(contextual={})
    with pytest.raises(UserError, match="Lower skip_most_frequent"):
        site.build("target_words")
