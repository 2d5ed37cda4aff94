"""One study of 100 speeches in which we know when, in which genre and in which party each word is used how."""

import json

import polars as pl
import pytest

from lsc_platform.api import UserError, open_study
from lsc_platform.concordance.opening import open_indexes
from lsc_platform.follow_up.documents import units_of
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, TOPIC_WORDS, Site, text_with
from lsc_platform_tests.support.pages import assert_fits_a_phone_with_legible_charts, opened, report_of

pytestmark = pytest.mark.slow

TURN = 1927
PERIODS = ["1880-1919", "1940-1979"]  # the turn lies between them
SOURCE = {
    "format": "text",
    "path": "raw/en",
    "name_pattern": "{speaker}_{year}",
    "metadata": "speakers.csv",
    "join_on": ["speaker", "year"],
}


def write_speeches(site):
    """`bank` turns in 1927, `habit` differs by genre, and `slogan` by party. Radio grows from a fifth to four fifths."""
    rows = []
    for year in range(1880, 1980):
        is_radio, party = (year % 5 == 0) == (year < 1930), ("Red", "Blue")[year % 2]
        topics = {PLANTED: int(year >= TURN), "habit": 2 + is_radio, "slogan": 4 + year % 2}
        new = {"newcomer": 3 if year < 1960 else 0} if year >= 1940 else {}
        site.write(f"raw/en/S{year % 7}_{year}.txt", text_with(topics | new, year))
        rows.append((f"s{year % 7}", year, "radio" if is_radio else "print", party))
    table = pl.DataFrame(rows, ["Speaker", "Year", "Genre", "Party"], orient="row")
    site.write("speakers.csv", table.write_csv())


@pytest.fixture(scope="module")
def speeches(tmp_path_factory, workers, sense_encoder):
    site = Site(tmp_path_factory.mktemp("speeches"), workers)
    write_speeches(site)
    targets = [PLANTED, "habit", "slogan", *(words[0] for words in TOPIC_WORDS)]
    site.settings = {
        "periods": PERIODS,
        "languages": {"en": {"sources": [SOURCE]}},
        "sgns": SMALL_SGNS,
        "contextual": {"model": str(sense_encoder), "targets": targets, "usages": 100},
    }
    site.study(**site.settings, groups={"by": "party"})
    site.run()
    site.results = open_study("study", site.root)
    return site


def passing(ranked, method="consensus"):
    return set(ranked.filter(pl.col("q_value") < 0.05, method=method)["word"])


def test_a_change_between_the_periods_is_dated_and_the_steady_words_get_no_date(speeches):
    points = speeches.result("change_points")
    first = points.filter(word=PLANTED).row(0, named=True)
    assert first["year_low"] <= TURN <= first["year_high"]
    assert abs(first["year"] - TURN) <= 1
    assert first["share_after"] - first["share_before"] > 0.5
    assert not set(points["word"]) & {"slogan", *(words[0] for words in TOPIC_WORDS[2:])}


def test_documents_are_the_units_where_shuffle_by_has_too_few_values(speeches):
    index = open_indexes(speeches.planner().study, speeches.folder)["en"]
    assert [units_of(index, column).n_unique() for column in ("speaker", "party", None)] == [7, 100, 100]


def test_timelines_count_every_use_in_every_decade(speeches):
    counted = speeches.result("frequency_timeline").filter(word=PLANTED)
    assert counted.select("year_from", "count", "documents").rows() == [
        (year, 40, 10) for year in range(1880, 1980, 10)
    ]
    assert (counted["per_million"] * counted["words"] / 1e6).to_list() == pytest.approx([40] * 10)
    shares = speeches.result("sense_timeline").filter(word=PLANTED)
    assert shares.group_by("year_from").agg(pl.sum("share"))["share"].to_list() == pytest.approx([1] * 10)
    assert shares.select(pl.col("share").is_between("share_low", "share_high").all()).item()
    assert len(speeches.results.word(PLANTED, by="year").frequency_timeline) == 100


def test_a_genre_that_explains_a_change_is_named_unasked(speeches):
    assert speeches.result("shifting_columns").select("column", "evidence").rows() == [
        ("genre", '"print" has 80% of the text, then 20%')
    ]
    findings = dict(speeches.result("confounds").select("word", "finding").rows())
    assert (findings["habit"], findings[PLANTED]) == ("explains", "holds")
    assert "mix of genre explains" in speeches.results.word("habit").scores[0]["reading"]


def test_holding_the_genre_fixed_clears_the_habit_in_both_routes_and_keeps_the_real_change(speeches):
    speeches.study("within", **speeches.settings, controls={"within": "Genre"})
    speeches.build("ranked_change", "within")
    for method in ("consensus", "sgns", "contextual"):
        assert "habit" in passing(speeches.result("ranked_change"), method)
        held = passing(speeches.result("ranked_change", "within"), method)
        assert PLANTED in held
        assert "habit" not in held


def test_groups_differ_in_the_slogan_and_not_in_what_changed_for_all(speeches):
    compared = speeches.result("group_change")
    assert {*compared["group"], *compared["other"]} == {"Red", "Blue"}
    for method in ("consensus", "sgns", "contextual"):
        assert compared.filter(method=method)["word"][0] == "slogan"
        assert "slogan" in passing(compared, method)
        assert not passing(compared, method) & {PLANTED, "habit"}
    shares = speeches.result("group_senses").filter(word="slogan", sense=1)["share"]
    assert shares.max() - shares.min() > 0.5


def test_a_group_that_only_came_later_does_not_pose_as_a_difference(speeches):
    speeches.study("genres", **speeches.settings, groups={"by": "genre"})
    speeches.build("group_change", "genres")
    found = passing(speeches.result("group_change", "genres"))
    assert "habit" in found
    assert PLANTED not in found


def test_metadata_from_names_and_from_the_joined_table_reaches_every_usage(speeches):
    usages = speeches.result("usages").with_columns(year=pl.col("date").cast(pl.Int64))
    expected = usages.select(speaker=pl.format("S{}", pl.col("year") % 7), is_red=pl.col("year") % 2 == 0)
    assert usages.select("speaker", is_red=pl.col("party") == "Red").equals(expected)
    speeches.assert_columns_are_described()


def test_a_new_word_heads_the_vocabulary_change(speeches):
    table = speeches.result("vocabulary_change")
    assert table.select("word", "change", "count_from", "count_to", "documents_to").row(0) == (
        "newcomer",
        "appears",
        0,
        160,
        40,
    )
    assert table["change"].is_in(["appears", "vanishes"]).sum() == 1


def test_a_word_that_was_not_ranked_gets_senses_and_a_date_on_demand(speeches):
    found = speeches.results.word("newcomer")
    assert not found.scores
    assert abs(found.change_points[0]["year"] - 1960) <= 1
    assert len({row["sense"] for row in found.sense_shares}) == len({row["sense"] for row in found.sense_examples}) >= 2
    assert set(speeches.results.charts("newcomer")) >= {"sense_timeline", "frequency_timeline"}
    printed = speeches.lsc("word", "study", "newcomer")
    assert all(part in printed for part in ("It appears: from 0 in", "its use shifted in 19", "1970-1979", "Sense 2"))


def test_a_phrase_is_read_on_demand(speeches):
    texts = [path.read_text().lower() for path in (speeches.root / "raw/en").iterdir()]
    found = speeches.results.word("The  Bank")
    assert sum(row["count"] for row in found.frequencies) == sum(text.count("the bank") for text in texts)
    assert {row["target"].lower() for row in found.examples} == {"the bank"}
    assert abs(found.change_points[0]["year"] - TURN) <= 1


def test_a_search_by_sense_gives_that_senses_lines(speeches):
    rising = speeches.results.word(PLANTED).change_points[0]["sense"]
    lines = speeches.results.search(PLANTED, sense=rising)
    assert (lines["year"] >= TURN).mean() > 0.95
    assert len(lines) > 0.5 * 4 * (1980 - TURN)
    with pytest.raises(UserError, match='has no sense "money"'):
        speeches.results.search(PLANTED, sense="money")


def test_the_cli_searches_and_shows_tables(speeches, tmp_path):
    lines = json.loads(
        speeches.lsc("search", "study", PLANTED, "--json", "--where", "party=red", "--years", "1920-1929")
    )
    assert [(line["year"], line["party"]) for line in lines] == [
        (year, "Red") for year in range(1920, 1930, 2) for _ in range(4)
    ]
    speeches.lsc("search", "study", PLANTED, "--csv", tmp_path / "lines.csv")
    assert len(pl.read_csv(tmp_path / "lines.csv")) == 400
    assert "exists already" in speeches.lsc("search", "study", PLANTED, "--csv", tmp_path / "lines.csv", succeeds=False)
    assert "400 matches" in speeches.lsc("search", "study", PLANTED)
    rose = next(
        line for line in speeches.lsc("search", "study", PLANTED, "--collocates").splitlines() if "rose" in line
    )
    assert set(rose.replace(",", " ").split()[1:]) <= set(TOPIC_WORDS[1])
    assert "slogan" in speeches.lsc("show", "study", "group_change", "--limit", "1")


def test_labelled_senses_name_merge_and_decide_shares_labels_and_dates(speeches):
    river, money = (" and the ".join(words[:3]) for words in TOPIC_WORDS[:2])
    music, food = (" and the ".join(words[:3]) for words in TOPIC_WORDS[4:])
    rows = [
        "Word;Sense;Sentence",
        f"bank;riverside;The {river} of the bank.",
        f"Bank;lender;The [bank] of the {money} of the bank.",
        f"slogan;one thing;The slogan of the {music}.",
        f"slogan;One Thing.;The slogan of the {food}.",
    ]
    speeches.write("annotations/labelled/senses.csv", "\n".join(rows))
    speeches.study("labelled", **{key: value for key, value in speeches.settings.items() if key != "sgns"})
    speeches.build("change_points", "labelled")
    senses = speeches.result("senses", "labelled")
    shares = {(name, period): share for name, period, share in senses.select("name", "period", "share").rows()}
    assert min(shares["riverside", PERIODS[0]], shares["lender", PERIODS[1]], shares["one thing", PERIODS[0]]) > 0.8
    assert set(senses.filter(word="slogan")["name"]) <= {"one thing", "none of these"}
    assert speeches.result("sense_change", "labelled").filter(word=PLANTED)["change"].item() == "sense gained and lost"
    assert speeches.result("change_points", "labelled").filter(word=PLANTED)["name"][0] == "lender"


def test_sgns_alone_dates_a_change_by_the_words_company(speeches):
    speeches.study("static", **{key: value for key, value in speeches.settings.items() if key != "contextual"})
    speeches.build("change_points", "static")
    first = speeches.result("change_points", "static").filter(word=PLANTED).row(0, named=True)
    assert (first["year"], first["method"], first["sense"]) == (TURN, "sgns", None)


def test_evidence_shows_in_a_notebook_and_its_text_stays_text(speeches):
    found = speeches.results.word(PLANTED)
    found.sense_examples[0]["left"] = "<script>alert(1)</script>"
    page = found._repr_html_()
    assert "It turned in" in page
    assert page.count("<img") == 2
    assert "<script" not in page


def test_undated_texts_get_senses_on_demand_and_no_dates(site, sense_encoder):
    for number in range(12):
        period = ("old", "new")[number % 2]
        site.write(f"raw/{period}/{'abcdef'[number // 2]}.txt", text_with({"newcomer": number % 2}, number))
    sources = [{"format": "text", "path": f"raw/{period}", "period": period} for period in ("old", "new")]
    contextual = {"model": str(sense_encoder), "targets": ["river"]}
    site.study(periods=["old", "new"], languages={"en": {"sources": sources}}, contextual=contextual)
    site.build("change_points")
    assert site.result("change_points").is_empty()
    results = open_study("study", site.root)
    assert len({row["sense"] for row in results.word("newcomer").sense_shares}) == 2
    assert results.search("newcomer", sense=1)["period"].n_unique() == 1


def test_each_of_many_groups_is_compared_with_all_others_and_a_tiny_one_is_named(site):
    for year in range(1850, 1950):
        party = "Lone" if year == 1900 else ("Red", "Blue", "Green")[year % 3]
        site.write(f"raw/en/{party}_{year}.txt", text_with({"slogan": int(party == "Green")}, year))
    source = {"format": "text", "path": "raw/en", "name_pattern": "{party}_{year}"}
    site.study(languages={"en": {"sources": [source]}}, sgns=SMALL_SGNS, groups={"by": "party"})
    (check,) = site.build("group_change")["group_change en"].record.checks
    assert "not compared: Lone" in check.finding
    first = site.result("group_change").filter(method="consensus", rank=1).sort("score", descending=True)
    assert set(first.select("group", "other").rows()) == {(party, "all others") for party in ("Red", "Blue", "Green")}
    assert first.select("group", "word").row(0) == ("Green", "slogan")


def test_the_report_shows_groups_new_words_and_what_a_genre_explains(speeches, browser):
    with opened(browser, report_of(speeches)) as page:
        assert "explained by genre" in page.locator("#list tr", has_text="habit").inner_text()
        for view, word in (("groups", "slogan"), ("new", "newcomer")):
            assert_fits_a_phone_with_legible_charts(page, view)
            assert page.locator(f"#{view} td.word").first.inner_text() == word
        assert_fits_a_phone_with_legible_charts(page, "word/en/slogan")
        assert "Red" in page.locator("#word").inner_text()
