"""The report in real Chromium, opened from disk."""

import csv
import io
import re

import polars as pl
import pytest
from playwright.sync_api import expect

from lsc_platform.report import payload
from lsc_platform.report.figures import study_figures
from lsc_platform.report.page import render_report
from lsc_platform_tests.support.corpora import MARKUP, PLANTED, TOPIC_WORDS
from lsc_platform_tests.support.pages import (
    assert_fits_a_phone_with_legible_charts,
    go,
    listed,
    opened,
    report_of,
    saved_by,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def page(browser, finished):
    with opened(browser, report_of(finished)) as page:
        yield page


@pytest.fixture
def ranked(finished):
    return finished.result("ranked_change").filter(period_from="1700-1799", period_to="1900-1999")


def test_the_first_screen_is_one_list_that_says_what_changed_how_and_when_even_on_a_phone(page, ranked):
    assert listed(page) == ranked.filter(method="consensus", set_apart=False)["word"][:50].to_list()
    page.set_viewport_size({"width": 390, "height": 700})
    first = page.locator("#list tbody tr").first
    expect(first.locator(".word")).to_have_text(PLANTED)
    # It took its topic's words for neighbours until 1859, and those of trade from 1950.
    assert set(re.findall(r"\w+", first.locator(".later").inner_text())) - {"near"} <= set(TOPIC_WORDS[1])
    assert set(re.findall(r"\w+", first.locator(".earlier").inner_text())) - {"near"} <= set(TOPIC_WORDS[0])
    assert 1860 <= int(first.locator(".when").inner_text()[:4]) <= 1950
    expect(first.locator(".sure")).to_contain_text(re.compile("strong|moderate"))
    for cell in (".word", ".meaning", ".sure"):
        expect(first.locator(cell)).to_be_in_viewport(ratio=1)


def test_filters_live_in_the_address_and_the_csv_has_the_list_as_it_is(page, ranked):
    page.click("text=More filters")
    page.get_by_label("Noise").select_option("name")
    assert "smith" in listed(page)
    page.get_by_label("Noise").select_option("all")
    page.get_by_label("Least uses").fill("1000")
    assert listed(page) == ["the"]
    page.get_by_label("Least uses").fill("")
    page.locator("[name=method]").select_option("contextual")
    page.get_by_label("Order").select_option("word")
    page.reload()
    expected = ranked.filter(method="contextual").sort("word")
    assert listed(page) == expected["word"].to_list()
    saved = list(csv.DictReader(io.StringIO(saved_by(page, page.locator("#download")).decode("utf-8-sig"))))
    assert [row["word"] for row in saved] == expected["word"].to_list()
    assert [float(row["score"]) for row in saved] == pytest.approx(expected["score"].to_list(), rel=1e-5)


def test_search_is_on_every_view_finds_any_form_and_keeps_noise_hidden(page):
    go(page, "methods")
    search = page.get_by_label("Find a word")
    search.fill("“RIVER’s”")
    assert listed(page) == ["river"]
    search.fill("smith")
    assert listed(page) == []
    assert b"smith" not in saved_by(page, page.locator("#download"))
    expect(page.locator("#hints a")).to_have_text("smith")
    page.click("text=Show them")
    assert listed(page) == ["smith"]
    search.fill("SAID")
    assert listed(page) == ["say"]
    search.fill("cafe")
    assert listed(page) == ["café"]


def test_a_word_without_a_rank_says_why_and_shows_its_counts(page):
    page.get_by_label("Find a word").fill("1960")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("A rank takes 20 uses in each of two periods")
    assert page.locator("#word tbody td:nth-child(2)").all_inner_texts()[:3] == ["0", "0", "25"]


def test_back_returns_to_the_same_row_and_each_page_has_its_title(page):
    page.set_viewport_size({"width": 1000, "height": 500})
    link = page.locator("#list td.word a").nth(40)
    word, title = link.inner_text(), page.title()
    link.click()
    expect(page.locator("#word h1")).to_be_focused()
    assert page.title() == f"{word} · study" != title
    page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()


def test_a_words_page_has_one_verdict_and_an_early_and_a_late_sentence(page, ranked):
    go(page, f"word/en/{PLANTED}")
    verdict = page.locator(".verdict").inner_text()
    assert "from 1800-1899 to 1900-1999. That is not shown from 1700-1799 to 1800-1899." in verdict
    early, late = (set(re.findall(r"\w+", text)) for text in page.locator(".contrast blockquote p").all_inner_texts())
    assert early & set(TOPIC_WORDS[0]) and late & set(TOPIC_WORDS[1])
    assert set(page.locator("#word mark").all_text_contents()) == {PLANTED}
    expect(page.locator(".sense .note").first).to_contain_text(re.compile(r"% in 1700-1799 \(\d+ of 25\)"))
    page.click("text=Scores and tests")
    shown = page.locator("tr", has_text="SGNS").first.locator("td").nth(3).inner_text()
    exact = ranked.filter(word=PLANTED, method="sgns")["score"].item()
    assert shown == f"{exact:.{len(shown.partition('.')[2])}f}"


def test_every_significant_word_has_sentences_even_past_the_budget(browser, finished, tmp_path, monkeypatch):
    monkeypatch.setattr(payload, "FULL_EVIDENCE_BUDGET", 0)
    planner = finished.planner()
    report = render_report(planner.study, planner.latest(), study_figures(planner.study, planner.latest()))
    (tmp_path / "report.html").write_text(report, encoding="utf-8")
    with opened(browser, (tmp_path / "report.html").as_uri()) as page:
        for word in set(finished.result("ranked_change").filter(pl.col("q_value") < 0.05)["word"]):
            go(page, f"word/en/{word}")
            assert page.locator(".contrast mark").count() == 2


def test_a_chart_saves_as_svg_and_png(page):
    go(page, f"word/en/{PLANTED}")
    chart = page.locator("#word figure").first
    assert f"{PLANTED}: " in saved_by(page, chart.get_by_role("button", name="SVG")).decode()
    assert saved_by(page, chart.get_by_role("button", name="PNG")).startswith(b"\x89PNG")


def test_markup_in_a_corpus_sentence_is_shown_as_text(page):
    go(page, "word/en/café")
    expect(page.locator("#word blockquote").last).to_contain_text(MARKUP)
    assert page.locator("img, #word b").count() == 0


def test_a_cut_quotation_opens_to_its_whole_sentence(page):
    go(page, "word/en/café")
    quotation = page.locator("#word blockquote p").last
    expect(quotation).to_have_text(re.compile(r"/ … Show all$"))
    quotation.get_by_role("button", name="Show all").click()
    expect(quotation).to_have_text(re.compile(r"^=1\+1 said the café .*/ number \d+\.$"))


def test_the_methods_cite_in_full_just_the_works_that_they_name(page):
    go(page, "methods")
    text = " ".join(page.locator(".paper p").all_inner_texts())
    assert all(part in text for part in ("8 dimensions, window 6", "q < 0.05", "were set apart", "English texts"))
    named = set(re.findall(r"\(?([A-Z]\w+)(?: et al\.| and \w+| lsc-platform contributors)? \(?(?:19|20)\d\d\)", text))
    references = page.locator(".references li").all_inner_texts()
    assert named == {re.match(r"\w+", each)[0] for each in references}
    assert {"Betschart", "Słowińska", "Simes"} <= named and "Cassotti" not in named
    assert saved_by(page, page.get_by_role("button", name="BibTeX")).decode().count("@") == len(references)


def test_every_view_fits_a_phone(page):
    for view in ("words", "new", "experiments", "methods", f"word/en/{PLANTED}", "word/en/1960", "word/en/absent%"):
        assert_fits_a_phone_with_legible_charts(page, view)
