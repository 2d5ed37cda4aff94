"""Exactly what changed is computed again, and nothing stale stays."""

import os

import pytest

from lsc_platform.compute.events import Built, Failed, Working
from lsc_platform.errors import UserError
from lsc_platform.store.runs import note_attempt
from lsc_platform.study.narrowing import narrow
from lsc_platform.study.schema import Study
from lsc_platform_tests.support.corpora import SMALL_SGNS, made_up_text

pytestmark = pytest.mark.slow

SETTINGS = {"sgns": SMALL_SGNS, "controls": {"shuffles": 0}}


@pytest.fixture
def one(site):
    site.add_texts()
    site.study(**SETTINGS)
    return site


@pytest.fixture
def two(one):
    one.add_texts("fr")
    one.study(codes=("en", "fr"), **SETTINGS)
    return one


def test_nothing_changed_means_nothing_computed_even_after_a_touch_or_a_move(one):
    one.run("ranked_change")
    os.utime(one.root / "raw/en/1850.txt")
    assert one.run("ranked_change") == {}
    one.root = one.root.rename(one.root.with_name("moved"))
    assert one.run("ranked_change") == {}


def test_one_new_french_file_is_annotated_alone_and_english_is_untouched(two):
    two.run("ranked_change")
    two.write("raw/fr/1970.txt", made_up_text(1970, 0))
    built = two.run("ranked_change")
    assert not [name for name in built if " en" in name]
    assert built["tokens fr 1900-1999"].record.metadata["documents annotated now"] == 1
    assert "sgns_model fr 1900-1999" in built
    assert "sgns_model fr 1800-1899" not in built


def test_an_edit_that_keeps_a_files_size_and_time_is_noticed(one, monkeypatch):
    one.run("frequencies")
    monkeypatch.setattr("lsc_platform.store.watching._SETTLED_NANOSECONDS", 0)
    one.run("source_files")
    path = one.root / "raw/en/1850.txt"
    before = path.stat()
    path.write_text(path.read_text().replace("river", "rover"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    one.run("frequencies")
    assert "rover" in one.result("frequencies")["word"]


def test_a_setting_recomputes_only_what_reads_it(one):
    one.run("ranked_change")
    one.study(**SETTINGS | {"sgns": SMALL_SGNS | {"window": 3}}, schedule="0 5 * * *")
    assert {name.split()[0] for name in one.run("ranked_change")} == {
        "sgns_model",
        "alignment",
        "aligned_sgns",
        "sgns_change",
        "ranked_change",
    }


def test_moving_a_boundary_annotates_nothing_again(one):
    one.run("tokens")
    one.study(**SETTINGS, periods=["1800-1855", "1856-1999"])
    assert [
        item.record.metadata["documents annotated now"] for name, item in one.run("tokens").items() if "tokens" in name
    ] == [0, 0]


def test_a_step_cannot_read_a_setting_that_its_fingerprint_ignores(two):
    study, values = narrow(two.planner().study, ["sgns.window", "languages.*.annotator"], "fr")
    assert values == {"sgns": {"window": 6}, "languages": {"fr": {"annotator": "lookup"}}}
    with pytest.raises(AttributeError):
        _ = study.sgns.dimensions
    assert isinstance(study, Study)


def test_nothing_stale_stays_after_a_file_or_a_language_or_a_route_goes(two):
    results, notes = two.root / "results/study", two.write("results/study/my notes.txt", "mine")
    two.write("raw/en/1870.txt", "The unicorn. " * 30)
    two.run("ranked_change")
    (two.root / "raw/en/1870.txt").unlink()
    two.study(**SETTINGS)
    two.run("ranked_change")
    assert "unicorn" not in (results / "frequencies.csv").read_text()
    assert all(set(two.result(path.stem)["language"]) <= {"en"} for path in results.glob("*.parquet"))
    assert not (results / "aligned_sgns/fr").exists()
    two.study()
    two.run("frequencies")
    assert {path.stem for path in results.iterdir()} == {"documents", "frequencies", "name_uses", notes.stem}


def test_a_study_file_edited_and_changed_back_reuses_the_old_artefacts(one):
    one.run("sgns_change")
    before = one.result("sgns_change")
    one.study(**SETTINGS, seed=2)
    one.run("sgns_change")
    assert not one.result("sgns_change").equals(before)
    one.study(**SETTINGS)
    assert one.run("sgns_change") == {}
    assert one.result("sgns_change").equals(before)


def edit_during(site, path, edit, task):
    """Run the study, and edit a file when a step first reports this task."""
    edits = [edit]

    def listener(event):
        if isinstance(event, Working) and event.progress.task == task and edits:
            edits.pop()(site.root / path)

    site.run("frequencies", listener=listener)
    assert not edits


@pytest.mark.parametrize("task", ["reading", "collecting documents", "annotating"])
def test_a_file_edited_during_a_run_counts_and_undoing_the_edit_leaves_no_trace(site, task):
    site.add_texts()
    site.study()
    original = (site.root / "raw/en/1850.txt").read_text()
    edit_during(site, "raw/en/1850.txt", lambda path: path.write_text(original.replace("river", "rover")), task)
    assert "rover" in site.result("frequencies")["word"]
    site.write("raw/en/1850.txt", original)
    site.run("frequencies")
    assert "rover" not in site.result("frequencies")["word"]


def test_an_edit_that_is_undone_before_its_step_ends_is_not_stored_either(site):
    site.add_texts()
    site.study()
    path = site.root / "raw/en/1850.txt"
    original, versions = path.read_text(), []

    def listener(event):
        is_reading = isinstance(event, Working) and event.progress.task == "reading"
        if is_reading and not versions:
            versions.append("edited")
            path.write_text("The unicorn. " * 30)
        elif (is_reading or isinstance(event, Failed)) and versions == ["edited"]:
            versions.append("undone")
            path.write_text(original)

    site.run("frequencies", listener=listener)
    assert versions == ["edited", "undone"]
    assert "unicorn" not in site.result("frequencies")["word"]


def test_a_setting_of_one_language_builds_nothing_in_the_other(two):
    two.run("tokens")
    languages = {code: {"sources": [{"format": "text", "path": f"raw/{code}"}]} for code in ("en", "fr")}
    languages["fr"]["annotator"] = "blank:xx"
    two.study(**SETTINGS, languages=languages)
    assert set(two.run("tokens")) == {"tokens fr 1800-1899", "tokens fr 1900-1999"}


def test_a_run_never_ends_well_with_its_targets_outdated(site):
    site.add_texts()
    site.study()
    years = iter(range(1860, 1899))

    def add_a_file(event):
        if isinstance(event, Built):
            year = next(years)
            site.write(f"raw/en/{year}.txt", made_up_text(year, 0))

    with pytest.raises(UserError, match=r"changed while it was in use|kept changing"):
        site.run("source_files", listener=add_a_file)

    rivals = ["a run that was killed"]

    def kill_a_rival(event):
        if isinstance(event, Built) and event.node.asset == "names" and rivals:
            note_attempt(site.planner().store, "study", event.node, rivals.pop())

    assert "lemma_lists en" in site.run("lemma_lists", listener=kill_a_rival)


def test_a_study_file_edited_during_a_run_leaves_no_result_that_looks_current(site):
    site.add_texts()
    site.study()
    edit_during(site, "studies/study.toml", lambda _: site.study(words="lemma"), "counting")
    assert not (site.root / "results/study/frequencies.csv").exists()
