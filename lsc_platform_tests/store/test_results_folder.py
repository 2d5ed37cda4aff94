"""The results folder is always one consistent state, and nothing of the user's is lost or passed over in silence."""

import warnings

import pytest

from lsc_platform.api import OutdatedWarning, UserError, open_study
from lsc_platform.defs.notices import notices
from lsc_platform.store.results_folder import ResultFile, ResultsFolder
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, made_up_text

pytestmark = pytest.mark.slow

SETTINGS = {"sgns": SMALL_SGNS, "controls": {"shuffles": 0}}


@pytest.fixture
def ranked(site):
    site.add_texts()
    site.study(**SETTINGS)
    site.run("ranked_change")
    site.results = site.root / "results/study"
    return site


def tables(folder):
    return {path.stem for path in folder.glob("*.csv")}


def test_a_partial_run_withdraws_what_it_outdates_and_the_next_one_brings_it_back(ranked):
    whole, before = tables(ranked.results), (ranked.results / "ranked_change.csv").read_bytes()
    ranked.write("raw/en/1970.txt", made_up_text(1970, 0))
    ranked.run("frequencies")
    assert tables(ranked.results) == {"documents", "frequencies", "name_uses"}
    assert (ranked.results / "outdated/ranked_change.csv").read_bytes() == before
    assert "ranked_change.csv" in (ranked.results / "OUTDATED.txt").read_text()
    with pytest.warns(OutdatedWarning, match="Withdrawn as outdated: .*ranked_change"):
        results = open_study("study", ranked.root)
    with pytest.raises(UserError, match="ranked_change was withdrawn"):
        results.table("ranked_change")
    assert results.word(PLANTED).scores == []
    assert "Withdrawn as outdated" in ranked.lsc("word", "study", PLANTED)
    ranked.run("ranked_change")
    assert tables(ranked.results) == whole
    assert not {"outdated", "OUTDATED.txt"} & {path.name for path in ranked.results.iterdir()}
    with warnings.catch_warnings(action="error", category=OutdatedWarning):
        open_study("study", ranked.root)


def test_a_run_that_fails_before_any_new_result_leaves_the_old_ones_whole_and_marked(ranked):
    before = ranked.result("ranked_change")
    ranked.write("raw/en/1861.txt", "café".encode("cp1252"))
    with pytest.raises(UserError):
        ranked.run("ranked_change")
    assert ranked.result("ranked_change").equals(before)
    assert "ranked_change.csv" in (ranked.results / "OUTDATED.txt").read_text()
    with pytest.warns(OutdatedWarning, match="Outdated, as .*ranked_change"):
        results = open_study("study", ranked.root)
    assert results.table("ranked_change").equals(before)
    assert "ranked_change" in results.outdated
    assert "Outdated, as the study's files" in ranked.lsc("word", "study", PLANTED)


def test_a_table_that_lacks_a_language_says_so(site):
    site.add_texts("en")
    site.add_texts("fr")
    site.write("raw/fr/1861.txt", "café".encode("cp1252"))
    site.study(codes=("en", "fr"))
    with pytest.raises(UserError):
        site.run("frequencies")
    assert set(site.result("frequencies")["language"]) == {"en"}
    assert "frequencies fr 1800-1899" in (site.root / "results/study/OUTDATED.txt").read_text()
    assert not (site.root / "results/study/outdated").exists()  # nothing there was ever wrong


@pytest.mark.parametrize("seed", [1, 2], ids=["nothing changed", "new results"])
def test_an_edited_result_is_kept_and_named(ranked, seed):
    path = ranked.results / "ranked_change.csv"
    mine = path.read_bytes().replace(b"bank", b"BANK")
    path.write_bytes(mine)
    (ranked.results / "frequencies.csv").touch()
    ranked.study(**SETTINGS, seed=seed)
    ranked.run("ranked_change")
    (kept,) = ranked.results.rglob("*.edited-*")
    assert kept.read_bytes() == mine != path.read_bytes()
    (notice,) = notices(ranked.planner())
    assert str(kept) in notice


def test_a_file_in_annotations_that_nothing_reads_is_named(site):
    site.add_texts()
    site.study(contextual={"targets": "annotations/study/mine.txt"})
    read = ["study/Words.CSV", "study/mine.txt", "study/wic/anna.csv", "study/README.md", "demo/words (2).csv"]
    unread = ["old name/words.csv", "study/etymology.csv", "study/words (1).csv", "words.csv"]
    for name in read + unread:
        site.write(f"annotations/{name}", "word,verdict\n")
    named = [notice.removeprefix(f"Nothing reads {site.root}/annotations/") for notice in notices(site.planner())]
    assert [notice.partition(". ")[0] for notice in named] == unread
    assert "words (1).csv" in site.lsc("status", "study")


def test_a_table_that_two_assets_give_in_turn_is_not_taken_for_an_edited_one(tmp_path):
    folder = ResultsFolder(tmp_path / "results", tmp_path / "ledger.json")
    for asset in ("senses", "usages"):
        folder.write(asset, "1", [ResultFile("usages.csv", "1", lambda path, text=asset: path.write_text(text))])
        folder.withdraw(asset)
    assert [(path.name, path.read_text()) for path in folder.path.rglob("*.csv")] == [("usages.csv", "senses")]


def test_the_results_stay_whole_after_a_period_is_edited_until_there_are_new_ones(ranked):
    before = ranked.result("frequencies")
    ranked.study(**SETTINGS, periods=["1800-1899", "1900-1954"])
    ranked.planner().publish()
    with pytest.warns(OutdatedWarning):
        results = open_study("study", ranked.root)
    assert results.table("frequencies").equals(before) and ranked.result("frequencies").equals(before)
    assert [row["period"] for row in results.word(PLANTED).frequencies] == ["1800-1899", "1900-1999"]
    ranked.run("ranked_change")
    assert set(ranked.result("frequencies")["period"]) == {"1800-1899", "1900-1954"}
    assert not (ranked.results / "OUTDATED.txt").exists()


def test_a_table_is_written_once_and_not_after_each_period(site, monkeypatch):
    site.add_texts(years=[start + year for start in (1750, 1850, 1950) for year in range(5)])
    site.study(periods="1700-1999 every 100 years")
    written, write = [], ResultsFolder.write

    def noting(folder, asset, version, files):
        written.extend([asset] if version else [])
        write(folder, asset, version, files)

    monkeypatch.setattr(ResultsFolder, "write", noting)
    site.run("frequencies")
    assert written.count("frequencies") == 1
