"""The report in real Chromium, opened from disk."""

import csv
import io

import pytest
from playwright.sync_api import expect

from lsc_platform_tests.conftest import MARKUP
from lsc_platform_tests.corpora import PLANTED


@pytest.fixture
def page(browser, finished):
    """Fails the test on any console error, dialog or request for another file."""
    page, faults, address = browser.new_page(), [], (finished.root / "results/study/report.html").as_uri()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on(
        "request",
        lambda request: request.url.startswith((address, "blob:", "data:")) or faults.append(request.url),
    )
    page.goto(address)
    page.wait_for_selector("body[data-ready]")
    yield page
    page.close()
    assert faults == []


def listed(page):
    return page.locator("#words tbody td:nth-child(2)").all_inner_texts()


def test_the_overview_has_top_words_charts_and_failed_checks(page):
    expect(page.locator(".chips a").first).to_contain_text(PLANTED)
    expect(page.locator("#overview figure svg")).to_have_count(4)
    expect(page.locator("#overview")).to_contain_text("1700-1799")
    page.click("text=Methods")
    expect(page.locator(".paper")).to_contain_text("8 dimensions, window 6")


def test_search_filter_sort_and_download(page, finished):
    ranked = finished.result("ranked_change").filter(period_from="1700-1799", period_to="1900-1999")
    sgns = ranked.filter(method="sgns")
    page.click("nav >> text=Ranking")
    expect(page.locator("#ranking")).to_be_visible()
    assert listed(page) == sgns.filter(set_apart=False)["word"].to_list()
    page.get_by_label("Search").fill("CAFE")
    assert listed(page) == ["café"]
    page.get_by_label("Search").fill("")
    page.get_by_label("Flags").select_option("name")
    assert "smith" in listed(page)
    page.get_by_label("Flags").select_option("all")
    page.get_by_label("Significance").select_option("0.05")
    assert listed(page) == sgns.filter(sgns["q_value"] < 0.05)["word"].to_list()
    page.get_by_label("Significance").select_option("")
    page.get_by_label("Least count").fill("1000")
    assert listed(page) == ["the"]
    page.get_by_label("Least count").fill("")
    page.locator("[name=method]").select_option("contextual")
    page.get_by_role("button", name="word", exact=True).click()
    assert listed(page) == sorted(ranked.filter(method="contextual")["word"])
    with page.expect_download() as download:
        page.click("#download")
    assert [
        row["word"] for row in csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig")))
    ] == listed(page)


def test_a_word_opens_by_keyboard_and_has_its_own_link(page):
    page.locator(".chips a").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#word h1")).to_be_focused()
    page.reload()
    expect(page.locator("#word h2")).to_have_text(["Nearest neighbours", "Senses", "Example sentences"])
    expect(page.locator("#word figure svg")).to_have_count(5)
    assert set(page.locator("#word mark").all_inner_texts()) == {PLANTED}


def test_markup_in_a_corpus_sentence_is_shown_as_text(page):
    page.evaluate("location.hash = 'word/en/café'")
    expect(page.locator("#word blockquote").last).to_contain_text(MARKUP)
    assert page.locator("img, #word b").count() == 0


@pytest.mark.parametrize("view", ["overview", "ranking", "experiments", "methods", f"word/en/{PLANTED}"])
def test_no_view_is_wider_than_a_phone(page, view):
    page.set_viewport_size({"width": 375, "height": 3000})
    page.evaluate(f"location.hash = '{view}'")
    section = page.locator(f"#{view.partition('/')[0]}")
    expect(section).to_be_visible()
    expect(section.locator("figure svg")).to_have_count(section.locator("figure").count())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
