"""`lsc explore` in real Chromium, on a copy of the finished study."""

import shutil
import threading
import urllib.error
import urllib.request
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest
from playwright.sync_api import expect

from lsc_platform_tests.support.corpora import PLANTED, TOPIC_WORDS, Site
from lsc_platform_tests.support.pages import (
    assert_fits_a_phone_with_legible_charts,
    explorer_of,
    go,
    listed,
    opened,
    saved_by,
    settle,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def explored(finished, tmp_path_factory, workers):
    site = Site(shutil.copytree(finished.root, tmp_path_factory.mktemp("explored") / "data"), workers)
    with explorer_of(site) as site.address:
        yield site


@pytest.fixture
def page(browser, explored):
    with opened(browser, explored.address) as page:
        yield page
    shutil.rmtree(explored.folder.annotations("study"), ignore_errors=True)


def saved(site, table):
    return pl.read_csv(site.folder.annotations("study") / f"{table}.csv")


def sense_names(page):
    return page.locator(".sense h3")


def choose(within, menu, choice):
    settle(within.page)
    details = within.locator(".menu", has_text=menu).first
    details.locator("summary").click()
    details.get_by_role("button", name=choice, exact=True).click()


def rename(page, place, name):
    settle(page)
    page.get_by_role("button", name="Rename").nth(place).click()
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def test_the_concordance_has_every_line_with_filters_collocates_and_a_csv(page, explored):
    texts = [path.read_text() for path in (explored.root / "raw/en").glob("195*.txt")]
    count = sum(text.count("the bank") + text.count("The bank") for text in texts)
    page.click("nav >> text=Sentences")
    page.get_by_label("Word, phrase or wildcard").fill("the ban*k")
    page.get_by_label("Years").fill("1950s")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#lines strong")).to_have_text(f"{count} uses")
    assert len(pl.read_csv(saved_by(page, page.get_by_role("button", name="Save all")))) == count
    page.click("text=The words that stand near it")
    expect(page.locator("#lines li").first).to_be_visible()
    page.locator("text=Last").first.click()
    expect(page.locator(".line")).to_have_count(count % 50 or 50)
    go(page, "lines?query=bank&years=soon")
    expect(page.locator("#lines .warning")).to_contain_text("are no years")


def test_a_phrase_is_read_on_demand(page):
    page.get_by_label("Find a word").fill("the bank")
    page.click("text=as a phrase")
    expect(page.locator(".verdict")).to_contain_text("its use shifted in")
    assert {text.lower() for text in page.locator("#word mark").all_text_contents()} == {"the bank"}


def test_verdicts_from_two_tabs_and_a_spreadsheet_all_hold_and_can_be_undone(page, browser, explored):
    with opened(browser, explored.address) as other:
        go(page, f"word/en/{PLANTED}")
        go(other, "word/en/river")
        page.get_by_role("button", name="only its topic").click()
        expect(page.locator(".answer")).to_contain_text("one of topic only")
        with (explored.folder.annotations("study") / "words.csv").open("a") as file:
            file.write("boat,noise\n")
        other.get_by_role("button", name="noise").click()
        expect(other.locator(".answer")).to_contain_text("You marked it as noise")
    assert saved(explored, "words").rows() == [(PLANTED, "topic"), ("boat", "noise"), ("river", "noise")]
    page.click("nav >> text=Your edits")
    settle(page)
    go(page, "words?rows=200")
    assert not {PLANTED, "boat", "river"} & set(listed(page))
    go(page, "edits")
    page.locator("#edits tr", has_text=PLANTED).get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Redo")).to_be_visible()
    go(page, "words")
    assert listed(page)[0] == PLANTED


def test_senses_are_named_split_merged_and_undone_and_the_timeline_and_a_run_follow(page, explored):
    go(page, f"word/en/{PLANTED}")
    expect(sense_names(page)).to_have_count(2)
    is_river_first = any(word in page.locator(".sense blockquote").first.inner_text() for word in TOPIC_WORDS[0])
    names = ["riverside", "=lender"] if is_river_first else ["=lender", "riverside"]
    for place, name in enumerate(names):
        rename(page, place, name)
        expect(sense_names(page).nth(place)).to_contain_text(name)
    expect(page.locator(".verdict")).to_contain_text("“riverside” lost ground to “=lender”")
    expect(page.locator("#word figure").first).to_contain_text("riverside")
    assert set(saved(explored, "senses")["sense"]) == {"riverside", "'=lender"}

    moved = page.locator(".sense blockquote").first
    sentence = moved.locator("p").inner_text()
    choose(moved, "Move to sense…", "a new sense…")
    page.keyboard.type("third")
    page.keyboard.press("Enter")
    expect(page.locator(".sense", has_text=". third")).to_contain_text(sentence)
    choose(page.locator(".sense", has_text=". third"), "Merge into…", "riverside")
    expect(page.locator(".sense", has_text=". third")).to_have_count(0)
    settle(page)
    page.click("#message >> text=Undo")
    expect(page.locator(".sense", has_text=". third")).to_have_count(1)

    explored.run("senses")
    assert set(explored.result("senses").filter(word=PLANTED)["name"]) - {"none of these"} == {*names, "third"}


def test_a_tab_that_is_behind_makes_no_phantom_sense_and_a_typo_blanks_nothing(page, explored):
    go(page, "word/en/river")
    rows = "word,sense,sentence\nriver,stream,The river and the boat.\n"
    explored.write("annotations/study/senses.csv", rows)
    rename(page, 0, "waterway")
    expect(page.locator("#message")).to_contain_text("edited elsewhere")
    expect(sense_names(page).first).to_contain_text("stream")
    explored.write("annotations/study/words.csv", "word;verdict\nriver;nois\n")
    go(page, "words")
    page.reload()
    expect(page.locator("#outdated")).to_contain_text('line 2: "nois" is no verdict')
    assert listed(page)[0] == PLANTED
    assert (explored.root / "annotations/study/senses.csv").read_text() == rows


def test_the_explorers_own_views_fit_a_phone(page):
    go(page, f"word/en/{PLANTED}")
    page.get_by_role("button", name="keep").click()
    expect(page.locator("[aria-pressed=true]")).to_be_visible()
    for view in (f"lines?query={PLANTED}", "edits", f"word/en/{PLANTED}"):
        assert_fits_a_phone_with_legible_charts(page, view)


def test_another_sites_page_can_neither_read_nor_write(browser, explored, tmp_path):
    (tmp_path / "index.html").write_text("<p>Another site</p>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        outcomes = page.evaluate(
            """async (address) => {
              const body = JSON.stringify({ language: "en", word: "river", verdict: "noise" });
              const ours = { "X-LSC-Explorer": "1", "Content-Type": "application/json" };
              const tries = [["", {}], ["packs/ranking", { headers: ours }], ["verdicts", { method: "POST", body, headers: ours }], ["verdicts", { method: "POST", body, mode: "no-cors" }]];
              return Promise.all(tries.map(([path, options]) => fetch(address + path, options).then((answer) => answer.text(), () => "")));
            }""",
            explored.address,
        )
        page.close()
        server.shutdown()
    assert outcomes == [""] * 4
    assert not explored.folder.annotations("study").exists()
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(urllib.request.Request(explored.address, headers={"Host": "elsewhere.example"}))
