"""Searches, against what a regular expression finds in the same texts."""

import re
from math import log2

import numpy as np
import pytest

from lsc_platform.api import UserError, open_study
from lsc_platform_tests.support.corpora import Site, made_up_text

ODD = {
    1801: "Zażółć gęślą 😀 jaźń. The United\nStates ran well. We are united. States run.",
    1901: "The united states didn't run, and cannot. We can not; self-rule runs. =SUM(A1) is the ſtate of the café.",
    2005: "Beyond the periods, the United States still ran.",
}


@pytest.fixture(scope="module")
def searched(tmp_path_factory, workers):
    site = Site(tmp_path_factory.mktemp("searched"), workers)
    site.add_texts()
    for year, text in ODD.items():
        site.write(f"raw/en/{year}.txt", text)
    site.study()
    site.build("proposed_phrases")
    site.results = open_study("study", site.root)
    return site


def matches(site, query, **options):
    return site.results.search(query, **options).select("year", "match").rows()


@pytest.mark.parametrize(
    ("query", "pattern"),
    [
        ("river", r"\briver\b"),
        ("of the bank", r"\bof the bank\b"),
        ("b*", r"\bb\w*"),
        ("?o?e", r"\b\wo\we\b"),
        ("the * with", r"\bthe \w+ with\b"),
        ("king .", r"\bking\."),
    ],
)
@pytest.mark.slow
def test_a_search_finds_what_a_regular_expression_does_in_order(searched, query, pattern):
    files = sorted((searched.root / "raw/en").iterdir())
    expected = [(int(path.stem), found) for path in files for found in re.findall(pattern, path.read_text(), re.I)]
    assert matches(searched, query, match="form") == expected


def test_lemmas_forms_and_phrases_are_told_apart(searched):
    assert matches(searched, "run") == [(1801, "ran"), (1801, "run"), (1901, "run"), (1901, "runs"), (2005, "ran")]
    assert matches(searched, "RUN", match="form") == [(1801, "run"), (1901, "run")]
    assert matches(searched, "ru*") == [(1801, "run"), (1901, "run"), (1901, "runs")]
    assert matches(searched, "United States") == [
        (1801, "United States"),
        (1901, "united states"),
        (2005, "United States"),
    ]
    assert matches(searched, "self-rule") + matches(searched, "didn’t") == [(1901, "self-rule"), (1901, "didn't")]
    assert matches(searched, "and cannot") + matches(searched, "Cannot") == [(1901, "and cannot"), (1901, "cannot")]
    assert matches(searched, "state", match="form") == [(1901, "ſtate")]


def test_a_line_is_its_whole_sentence_whatever_the_script(searched):
    lines = searched.results.search("jaźń")
    assert lines.select("left", "match", "right", "document").rows() == [("Zażółć gęślą 😀 ", "jaźń", ".", "1801.txt")]


def test_filters_narrow_a_search_and_wrong_ones_say_why(searched):
    assert [year for year, _ in matches(searched, "run", period="1900-1999")] == [1901, 1901]
    assert searched.results.search("run", years="2000s").select("year", "period").rows() == [(2005, None)]
    assert matches(searched, "zebra") == []
    for options, message in (
        ({"period": "1900"}, "Use one of 1800-1899, 1900-1999"),
        ({"years": "late"}, "like 1975"),
        ({"where": {"party": "a"}}, 'no document has the metadata "party"'),
    ):
        with pytest.raises(UserError, match=message):
            searched.results.search("run", **options)
    with pytest.raises(UserError, match="1 to 12 words"):
        searched.results.search("a " * 13)


def test_log_dice_follows_its_formula_and_trends_follow_the_topic(searched):
    table = searched.results.collocates("bank", years="1850-1959")
    sentences = [
        re.findall(r"\w+", each)
        for year in range(1950, 1960)
        for each in made_up_text(year, sum(b"en")).lower().split(". ")
    ]
    banks = [(words, place) for words in sentences for place, word in enumerate(words) if word == "bank"]
    together = sum("money" in words[max(place - 5, 0) : place + 6] for words, place in banks)
    money = sum(words.count("money") for words in sentences)
    row = table.filter(period="1900-1999", collocate="money").row(0, named=True)
    assert (row["together"], row["count"]) == (together, money)
    assert row["log_dice"] == pytest.approx(14 + log2(2 * together / (len(banks) + money)))
    trends = dict(table.drop_nulls("trend").select("collocate", "trend").rows())
    assert {trends.get(word) for word in ("money", "price", "market", "trade", "debt")} - {None} == {"rose"}
    assert {trends.get(word) for word in ("river", "water", "boat", "fish", "shore")} - {None} == {"fell"}
    assert "the" not in trends


@pytest.mark.slow
def test_the_other_years_can_be_left_out(site):
    site.add_texts(years=(1850, 1950, 2050), sentences=20)
    site.study(timeline={"other_years": False})
    site.build("concordance")
    assert set(open_study("study", site.root).search("the")["year"]) == {1850, 1950}


def test_phrases_and_variants_are_proposed_and_not_applied(site):
    generator = np.random.default_rng(0)
    for year in (*range(1850, 1860), *range(1950, 1960)):
        text = made_up_text(year, 0, 120).replace("castle", "Grand Duchy")
        text = re.sub(
            "merchant",
            lambda _, late=year > 1900: "merchant" if late or generator.random() < 0.1 else "merchantt",
            text,
        )
        site.write(f"raw/en/{year}.txt", text + (" They warm it." if year < 1900 else " It is warming."))
    site.study()
    site.build("proposed_phrases")
    assert "grand duchy" in site.result("proposed_phrases")["phrase"]
    assert site.result("proposed_variants").select("variant", "word").rows() == [
        ("merchantt", "merchant"),
        ("warming", "warming"),
    ]
    assert {"merchantt", "duchy"} <= set(site.result("frequencies")["word"])
