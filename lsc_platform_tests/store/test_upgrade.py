"""A data folder that the first release made opens whole, and its next run keeps the user's decisions."""

import subprocess
import sys

import polars as pl
import pytest

from lsc_platform.api import OutdatedWarning, open_study
from lsc_platform.defs.instance import open_instance
from lsc_platform.files.writing import files_under
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS
from lsc_platform_tests.support.needs import CHECKOUT, require_gensim
from lsc_platform_tests.support.statuses import compared

pytestmark = pytest.mark.slow

FORMAT_1 = "67c55cb"


@pytest.fixture
def released(tmp_path):
    archive = subprocess.run(["git", "archive", FORMAT_1, "lsc_platform"], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {FORMAT_1} in the checkout's history")
    (tmp_path / "released").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path / "released", check=True)
    return tmp_path / "released"


def test_a_folder_of_format_1_opens_and_runs(site, released, plain_encoder):
    require_gensim()  # the release imports it
    site.add_texts()
    site.study(
        sgns=SMALL_SGNS, controls={"shuffles": 0}, contextual={"model": str(plain_encoder), "targets": [PLANTED]}
    )
    verdicts = site.write("annotations/study/words.csv", "word,verdict\nriver,noise\n")
    subprocess.run(
        [sys.executable, "-m", "lsc_platform", "run", "study"], cwd=released, env=site.environment, check=True
    )
    folder = site.folder.results("study")
    written = {path: path.read_bytes() for path in files_under(folder)}
    assert not (site.root / "store/studies/study/names").exists()  # so it was the release that ran

    site.lsc("clean")
    with pytest.warns(OutdatedWarning):
        results = open_study("study", site.root)
    assert set(results.tables) == {path.stem for path in folder.glob("*.parquet")}
    for name in results.tables:
        assert results.table(name).equals(pl.read_parquet(folder / f"{name}.parquet"))
    assert results.report.is_file()
    assert PLANTED in results.vectors("1900-1999")
    assert len(results.usage_matrix(PLANTED, "1900-1999")[1]) == 25
    assert results.charts()
    assert "Sense 1" in site.lsc("word", "study", PLANTED)
    assert "stale" in site.lsc("status", "study")
    assert {path: path.read_bytes() for path in files_under(folder)} == written

    with open_instance(site.folder) as site.instance:
        site.run()
        assert set(compared(site.folder, site.instance).values()) == {"current"}
    assert set(site.result("ranked_change").filter(word="river")["verdict"]) == {"noise"}
    assert verdicts.read_text() == "word,verdict\nriver,noise\n"
    assert not [path for path in folder.rglob("*") if "edited" in path.name or "outdated" in path.name.lower()]
