import errno
import os
import subprocess
import sys

import pytest

from lsc_platform.cli import commands
from lsc_platform.cli.new_study import create_study
from lsc_platform.compute.events import Progress
from lsc_platform.errors import UserError
from lsc_platform_tests.support.corpora import PLANTED, made_up_text


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("cli", "dagster polars numpy"),
        ("definitions", "torch spacy gensim numba sklearn altair"),
        ("api", "dagster torch spacy gensim numba"),
    ],
)
@pytest.mark.slow
def test_entry_points_leave_heavy_libraries_unloaded(module, heavy, tmp_path):
    script = f"import sys, lsc_platform.{module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.split()
    assert not set(heavy.split()) & set(loaded)


@pytest.mark.slow
def test_run_ends_with_the_top_words_and_a_second_run_computes_nothing(finished):
    top = finished.output.partition("Most changed in en, 1700-1799 to 1900-1999")[2].splitlines()
    assert top[3].split()[:2] == ["1", PLANTED]
    assert finished.output.rstrip().endswith("results/study/report.html")
    assert "done " not in finished.lsc("run", "study")


def test_progress_states_the_time_left():
    assert str(Progress("annotating", 1, 4, 95)) == "annotating: 25%, ETA 1:35"


@pytest.mark.slow
def test_status_tells_current_stale_and_missing(site):
    site.add_texts()
    site.study()
    site.write("studies/bad.toml", "periods = []")
    site.run("corpus")
    site.study(languages={"en": {"sources": [{"format": "text", "path": "raw/en", "years": "1800-1955"}]}})
    states = dict(line.split()[:2] for line in site.lsc("status", "study").splitlines() if " " in line)
    assert [states[name] for name in ("source_files", "corpus", "tokens")] == ["current", "stale", "missing"]
    overview = site.lsc("status")
    assert "bad is broken" in overview
    assert "lsc fetch eltec" in overview


@pytest.mark.slow
def test_word_shows_the_evidence_and_suggests_spellings(finished):
    shown = finished.lsc("word", "study", PLANTED.upper())
    for part in ("more than words usually do", "Nearest neighbours", "Sense 1", f"[{PLANTED}]", ".txt, 195"):
        assert part in shown
    assert "onerror=alert(1)" in finished.lsc("word", "study", "café")
    assert "Did you mean: river" in finished.lsc("word", "study", "rivver", succeeds=False)


@pytest.mark.slow
def test_mistakes_get_a_remedy_and_no_traceback(site):
    assert "make it with: lsc new nope" in site.lsc("run", "nope", succeeds=False)
    assert "Try: sgns_change" in site.lsc("run", "demo", "--until", "sgns_chnage", succeeds=False)
    assert "run: lsc run demo" in site.lsc("word", "demo", "bank", succeeds=False)


@pytest.mark.slow
def test_new_writes_a_study_that_runs_and_shows_the_decades(site, tmp_path):
    letters = tmp_path / "my letters"
    letters.mkdir()
    for number, year in enumerate([*range(1850, 1856), *range(1950, 1956)]):
        (letters / f"letter{number}.txt").write_text(made_up_text(year, 0, 100))
        with (letters / "index.csv").open("a") as index:
            index.write("File;Date\n" * (not number) + f"letter{number}.txt;1.2.{year}\n")
    output = site.lsc("new", "letters", letters)
    assert [line.split()[:3] for line in output.splitlines() if "█" in line] == [
        ["1850-1859", "6", "6,600"],
        ["1950-1959", "6", "6,600"],
    ]
    study = site.planner("letters").study
    assert (study.periods, list(study.languages)) == (["1850-1855", "1950-1955"], ["en"])
    site.run("sgns_change", "letters")
    assert site.result("sgns_change", "letters")["word"].str.starts_with(PLANTED).any()
    assert "exists already" in site.lsc("new", "letters", "--from", "demo", succeeds=False)
    site.lsc("new", "copy", "--from", "demo")
    assert site.planner("copy").study.sgns == site.planner("demo").study.sgns


def test_new_leaves_no_study_behind_that_cannot_be_read(site):
    site.study("typo", sead=2)
    with pytest.raises(UserError, match="No study was written"):
        create_study(site.folder, "copy", None, "typo", None, None, {})
    assert [path.name for path in site.folder.studies.iterdir()] == ["typo.toml"]


def test_a_broken_pipe_in_a_step_is_a_failure(monkeypatch):
    def fail():
        raise UserError(f"A worker failed: {os.strerror(errno.EPIPE)}")

    monkeypatch.setattr(commands, "app", fail)
    with pytest.raises(SystemExit, match="A worker failed"):
        commands.main()
