import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from scipy import stats

from lsc_platform.api import open_study
from lsc_platform.experiments import thesis
from lsc_platform.experiments.nulls import control_experiment
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, TOPIC_WORDS, made_up_text
from lsc_platform_tests.support.needs import SHARED, require
from lsc_platform_tests.support.pages import (
    assert_fits_a_phone_with_legible_charts,
    explorer_of,
    go,
    listed,
    opened,
    report_of,
)

LISTED = {
    "top_content": True,
    "top_all": True,
    "widespread": True,
    "method": "sgns",
    "period_from": "a",
    "period_to": "b",
}


def scores_of(**columns):
    return pl.DataFrame(columns | LISTED)


def test_a_gap_that_is_all_frequency_vanishes_given_frequency():
    generator = np.random.default_rng(0)
    latin, words = np.arange(200) < 80, [f"w{number}" for number in range(200)]
    log_count = generator.normal(6, 1, 200) - latin
    similarity = 0.05 * log_count + generator.normal(0, 0.005, 200)
    scores = scores_of(
        language="en",
        word=words,
        similarity=similarity,
        mean_count=np.exp(log_count),
        pos=["PROPN"] + ["NOUN"] * 199,
    )
    tables = thesis.origin_experiment(
        scores, pl.DataFrame({"language": "en", "word": words, "has_origin": latin}), "Latin"
    )
    found = tables["origin_experiment"].row(0, named=True)
    assert (found["words"], found["mean"], found["other_mean"]) == pytest.approx(
        (79, similarity[1:80].mean(), similarity[80:].mean())
    )
    assert found["effect"] < -0.03
    assert found["effect_given_frequency"] == pytest.approx(0, abs=0.002)
    least = tables["origin_extremes"].filter(group="other", end="least stable")["similarity"]
    assert least.to_list() == sorted(similarity[80:])[:10]


def test_the_thesis_table_10_gives_its_correlations():
    path = SHARED / "theses" / "betschart-table-10.tsv"
    require(path.exists(), "needs the thesis in ../shared")
    table = pl.read_csv(path, separator="\t")
    members = pl.concat(
        table.select(headword="en", etymon="latin", language=pl.lit(code), word=code, similarity=f"{code}_cosine")
        for code in ("en", "fr", "es")
    )
    scores = scores_of(**members.select("language", "word", "similarity").to_dict(), mean_count=np.arange(96) % 7)
    tables = thesis.cognate_experiment(scores, members.drop("similarity"))
    found = dict(tables["cognate_experiment"].select("languages", "effect").rows())
    assert found["en-fr"] == pytest.approx(stats.spearmanr(table["en_cosine"], table["fr_cosine"]).statistic)
    # The thesis's Table 11 was computed from 31 of these 32 sets, as its p-values show.
    assert found == pytest.approx({"en-fr": 0.488, "en-es": 0.469, "es-fr": 0.708}, abs=0.07)
    assert tables["cognate_ranks"].filter(word="sort_noun")["stands_out"].item() == "changed less"


@pytest.mark.parametrize(("real_gap", "exceeds"), [(0.3, True), (0.1, False), (0.02, False)])
def test_an_effect_exceeds_the_null_only_if_shuffles_fall_short_of_it(real_gap, exceeds):
    def scores(gap):
        return scores_of(
            language="en",
            word=list("abcd"),
            pos=["DET", "ADP", "NOUN", "VERB"],
            similarity=[0.5 + gap, 0.6 + gap, 0.5, 0.6],
            mean_count=[1, 2, 3, 5],
        )

    real = thesis.on_each_score(thesis.pos_experiment, scores(real_gap))["pos_experiment"]
    null = pl.concat(scores(gap).with_columns(replica=number) for number, gap in enumerate([0.09, 0.1, 0.11, 0.1]))
    found = control_experiment("pos_experiment", thesis.pos_experiment, real, null).row(0, named=True)
    assert (found["effect"], found["null_mean"], found["exceeds_null"]) == (
        pytest.approx(real_gap),
        pytest.approx(0.1),
        exceeds,
    )
    assert ("does not exceed" in found["reading"]) != exceeds


def test_a_study_has_only_the_experiments_that_it_can_run(site):
    site.study(sgns={}, etymology={})
    assert {"origin_experiment"} == {name for name in site.planner().lineage.assets if name.endswith("_experiment")}
    assert len([name for name in site.planner("eltec").lineage.assets if name.endswith("_experiment")]) == 3


@pytest.mark.slow
def test_all_three_run_on_every_score_with_the_users_tables_and_decisions(site, plain_encoder, browser):
    tags = {
        "the": "DET",
        "and": "CCONJ",
        "was": "AUX",
        ".": "PUNCT",
        **dict.fromkeys(("of", "with", "in", "from"), "ADP"),
    }
    for code in ("en", "fr"):
        for year in (*range(1850, 1856), *range(1950, 1956)):
            forms = made_up_text(year, ord(code[0]), 120).lower().replace(".", " .").split()
            site.write(
                f"raw/{code}/{year}.vrt",
                "".join(f"{form}\t{form}\t{tags.get(form, 'NOUN')}\n" for form in forms),
            )
    nouns = [*TOPIC_WORDS[0][:4], *TOPIC_WORDS[1][:4], PLANTED]
    site.write(
        "origins.csv",
        "word,etymon,language\n"
        + "".join(f"{word},{word}os,{'Greek' if number % 2 else 'Norse'}\n" for number, word in enumerate(nouns)),
    )
    site.write("sets.csv", "en,fr\n" + "".join(f"{word},{word}\n" for word in nouns[:5]))
    site.write("annotations/study/etymology.csv", f"word,decision\n{PLANTED},yes\n")
    site.write(
        "annotations/study/cognates.csv",
        f"headword,language,word,decision\n{PLANTED}_noun,fr,{PLANTED}_noun,yes\n",
    )
    site.study(
        languages={
            code: {"sources": [{"format": "vertical", "path": f"raw/{code}"}], "annotator": "source"}
            for code in ("en", "fr")
        },
        sgns=SMALL_SGNS,
        contextual={"model": str(plain_encoder), "targets": [*nouns, "of", "the"]},
        etymology={"origin": "Greek", "native": ["Norse"], "table": "origins.csv", "cognates": "sets.csv"},
        controls={"shuffles": 2, "seeds": 1},
    )
    site.run("wic_pairs")
    sheet = pl.read_csv(site.root / "results/study/sheets/wic-en-1.csv")
    judged = sheet.with_columns(
        judgement=pl.col("word").replace_strict({f"{PLANTED}_noun": "different"}, default="same")
    )
    site.write("annotations/study/wic-en-1.csv", judged.write_csv())
    site.run()
    site.assert_columns_are_described()
    assert site.result("origin_experiment").select("method", "words", "other_words").rows() == [
        (name, 5, 4) for name in ("apd", "prt", "sgns")
    ]
    assert site.result("cognate_experiment")["sets"].to_list() == [6] * 3
    assert len(site.result("experiment_controls")) == 3 * (1 + 1 + 2)
    assert site.result("cognate_proposals").filter(headword="water_noun", rank=1)["word"].item() == "water_noun"
    charts = open_study("study", site.root).charts()
    assert {name.split("_sgns_")[0] for name in charts} >= {
        "origin_by_pos",
        "cognate_ranks",
        "pos_en",
        "pos_fr",
    }
    for chart in charts.values():
        chart.to_dict(validate=True)

    with opened(browser, report_of(site)) as page:
        assert_shows_both_languages_and_all_experiments(page)
    with explorer_of(site) as address, opened(browser, address) as page:
        assert_shows_both_languages_and_all_experiments(page)
        go(page, f"word/fr/{PLANTED}_noun")
        page.get_by_role("button", name="noise").click()
        expect(page.locator(".answer")).to_contain_text("You marked it as noise")
        go(page, f"word/en/{PLANTED}_noun")
        expect(page.locator(".answer")).not_to_contain_text("noise")
        go(page, f"lines?query={PLANTED}&language=fr")
        uses = sum(path.read_text().count(f"{PLANTED}\tNOUN") for path in (site.root / "raw/fr").iterdir())
        expect(page.locator("#lines strong")).to_have_text(f"{uses} uses")


def assert_shows_both_languages_and_all_experiments(page):
    page.locator("#filters [name=language]").select_option("French")
    assert listed(page)[0] == f"{PLANTED} noun"
    page.locator("#list a").first.click()
    page.get_by_role("listitem").filter(has_text="English").get_by_role("link").click()
    expect(page.locator("#word h1")).to_have_text(f"{PLANTED} noun English")
    page.get_by_label("Find a word").fill(PLANTED)
    assert len(listed(page)) == 2
    for view in ("methods", f"word/fr/{PLANTED}_noun", "experiments"):
        assert_fits_a_phone_with_legible_charts(page, view)
    shown = page.locator("#experiments").inner_text()
    assert (shown.count("lower means more change"), shown.count("higher means more change")) == (3, 1)
    expect(page.locator("[data-chart=wic_en]")).to_contain_text("Word-in-Context pairs")
