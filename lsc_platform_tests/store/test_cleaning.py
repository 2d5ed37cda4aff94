import pytest

from lsc_platform.cli.clean import clean_store
from lsc_platform.errors import UserError
from lsc_platform.files.writing import files_under, remove
from lsc_platform.store.runs import in_use
from lsc_platform_tests.support.corpora import SMALL_SGNS

pytestmark = pytest.mark.slow

SMALL = {"sgns": SMALL_SGNS, "controls": {"shuffles": 2, "seeds": 1}}


def clean(site, everything=False, dry_run=False):
    clean_store(site.folder, everything, dry_run)


def packs(site, kind):
    return list(site.root.glob(f"store/cache/{kind}/*/*.parquet"))


def test_clean_frees_only_what_is_superseded(site):
    site.add_texts()
    site.write("annotations/study/words.csv", "word,verdict\n")
    for seed in (1, 2):
        site.study(**SMALL, seed=seed)
        site.run("ranked_change")

    def outside_the_store():
        return {path: path.read_bytes() for path in files_under(site.root) if "store" not in path.parts}

    before = outside_the_store()
    with in_use(site.planner().store), pytest.raises(UserError, match="A run is using the store"):
        clean(site)
    clean(site, dry_run=True)
    assert len(packs(site, "models")) == 12
    clean(site)
    assert len(packs(site, "models")) == 6  # the real corpus and two shuffles, in two periods, for the last seed
    assert outside_the_store() == before
    for path in site.root.glob("store/studies/study/sgns_replicas/*/*"):  # as if its step had not ended
        remove(path)
    clean(site)
    assert site.run("ranked_change")["sgns_replicas en"].record.metadata["models trained now"] == 0
    site.write("studies/study.toml", "broken")
    clean(site, everything=True)
    site.study(**SMALL, seed=2)
    assert site.run("ranked_change") == {}


def test_annotation_outlives_a_new_name_and_a_moved_boundary_unless_all_is_asked_for(site, capsys):
    site.add_texts()
    site.study()
    site.run("tokens")
    (site.root / "studies/study.toml").unlink()
    for periods in (["1800-1852", "1950-1952"], ["1800-1855", "1856-1999"]):
        site.study("renamed", periods=periods)
        clean(site)
        built = site.run("tokens", "renamed")
        assert [built[f"tokens en {period}"].record.metadata["documents annotated now"] for period in periods] == [0, 0]
    assert "lsc clean --all" in capsys.readouterr().out
    (site.root / "studies/renamed.toml").unlink()
    clean(site, everything=True)
    assert not packs(site, "*")
