"""Dagster's stale, failed and check statuses equal the store's after every kind of change."""

import json
import os
import shutil
import signal
import subprocess
import sys

import dagster as dg
import pytest

from lsc_platform.compute.events import Planned
from lsc_platform.defs.driver.history import new_observations
from lsc_platform.defs.instance import open_instance
from lsc_platform.defs.studies import build_definitions
from lsc_platform.errors import UserError
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, made_up_text
from lsc_platform_tests.support.needs import CHECKOUT
from lsc_platform_tests.support.statuses import compared, having, materialise, observe, stale_resolver
from lsc_platform_tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

SETTINGS = {"sgns": SMALL_SGNS, "controls": {"shuffles": 0}}
PERIODS = ("1800-1899", "1900-1999")


def shown(site):
    return compared(site.folder, site.instance)


def test_after_a_changed_file_or_setting_and_materialising_what_is_unsynced(site):
    site.add_texts("en")
    site.add_texts("fr")
    site.study(codes=("en", "fr"), **SETTINGS)
    assert set(shown(site).values()) == {"missing"}
    site.run()
    assert set(shown(site).values()) == {"current"}
    assert materialise(site, "tokens", partition="en|1800-1899").success
    assert set(shown(site).values()) == {"current"}

    site.write("raw/fr/1970.txt", made_up_text(1970, 0))
    first = {f"{asset} fr {period}" for asset in ("source_files", "corpus") for period in PERIODS}
    assert having("stale", shown(site)) == first | {"other_years fr", "report"}
    assert shown(site)["ranked_change fr"] == "stale upstream"
    site.run("tokens")
    assert {"names fr", "frequencies fr 1900-1999"} <= having("stale", shown(site))
    assert shown(site)["ranked_change en"] == "current"
    assert materialise(site, "report").success  # the one that the UI lists, as it looks at no partitions
    assert set(shown(site).values()) == {"current"}

    site.study(codes=("en", "fr"), **SETTINGS | {"neighbours": {"count": 3}})
    site.write("annotations/study/words.csv", f"word,verdict\n{PLANTED},noise\n")
    stale = {f"{asset} {language}" for asset in ("neighbours", "ranked_change") for language in ("en", "fr")}
    assert having("stale", shown(site)) == stale | {"report"}
    site.run()
    assert set(shown(site).values()) == {"current"}


def test_a_setting_of_one_language_leaves_no_mark_on_the_other_after_a_run(site):
    site.add_texts("en")
    site.add_texts("fr")
    site.study(codes=("en", "fr"))
    site.run("frequencies")
    languages = {code: {"sources": [{"format": "text", "path": f"raw/{code}"}]} for code in ("en", "fr")}
    site.study(languages=languages | {"fr": languages["fr"] | {"annotator": "blank:xx"}})
    site.run("frequencies")
    assert set(shown(site).values()) == {"current", "missing"}


def test_after_an_edit_that_only_the_sensor_saw_a_dropped_period_and_damage(site):
    site.add_texts()
    site.study(periods=["1800-1899", "1900-1954", "1955-1999"])
    path = site.root / "raw/en/1850.txt"
    unseen = [path.read_text()]

    def edit_and_undo(event):
        if isinstance(event, Planned) and unseen:
            path.write_text("Another text.")
            for observation in new_observations(site.instance, site.planner()):
                site.instance.report_runless_asset_event(observation)
            path.write_text(unseen.pop())

    site.run(listener=edit_and_undo)
    assert set(shown(site).values()) == {"current"}
    site.study(periods=["1800-1899", "1900-1954"])
    assert "names en" in having("stale", shown(site))
    site.run()
    (site.latest()["names en"].path / "names.parquet").write_text("damaged")
    definitions = build_definitions(site.folder)
    observe(definitions, site.instance)
    assert stale_resolver(definitions, site.instance).get_status(dg.AssetKey(["study", "report"])).value == "STALE"
    assert materialise(site, "report").success
    assert set(shown(site).values()) == {"current"}


def test_after_a_failed_check_that_warns_and_one_that_blocks(site):
    site.add_texts(years=[*range(1850, 1860), 1950])
    site.study()
    site.run("frequencies")
    assert not having("failed", shown(site))
    failed = [(str(node), check.name) for node, check in site.planner().latest().failed_checks()]
    assert failed == [("corpus en 1900-1999", "no_document_dominates")]
    (site.root / "raw/en/1950.txt").unlink()
    for _ in range(2):  # the second time no run is made, and the check must hold all the same
        with pytest.raises(UserError, match="en has no document in 1900-1999"):
            site.run("frequencies")
        assert shown(site)["corpus en 1900-1999"] == "current"
        assert shown(site)["tokens en 1900-1999"] == "failed"
    assert not materialise(site, "tokens", partition="en|1900-1999").success
    site.add_texts()
    site.run("frequencies")
    assert set(shown(site).values()) == {"current", "missing"}


def test_after_a_failed_step_the_step_that_failed_is_the_red_one(site):
    site.add_texts()
    site.study(**SETTINGS)
    site.run("ranked_change")
    bad = site.write("raw/en/1861.txt", "café".encode("cp1252"))
    with pytest.raises(UserError, match=r"1861\.txt"):
        site.run("ranked_change")
    assert having("failed", shown(site)) == {
        f"{asset} en {period}" for asset in ("corpus", "tokens") for period in PERIODS
    }
    assert shown(site)["ranked_change en"] == "stale upstream"
    assert "1861.txt" in site.lsc("status", "study").partition("Failures")[2]
    bad.unlink()
    site.run("ranked_change")
    assert set(shown(site).values()) == {"current", "missing"}


def test_after_a_change_to_the_code_but_not_to_a_comment(site, tmp_path):
    site.add_texts()
    site.study()
    for package in ("lsc_platform", "lsc_platform_tests"):
        shutil.copytree(CHECKOUT / package, tmp_path / "code" / package)

    def in_the_copy(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path / "code", env=site.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def stale():
        statuses = json.loads(in_the_copy("lsc_platform_tests.support.statuses", site.root))
        return {node.split()[0] for node in having("stale", statuses)}

    def edit(name, old, new):
        path = tmp_path / "code/lsc_platform" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def packs():
        return {path: path.stat().st_mtime_ns for path in site.root.glob("store/cache/*/*/*.parquet")}

    in_the_copy("lsc_platform", "run", "study", "--until", "names")
    edit("corpus/sources.py", "def list_files", "# a comment\ndef list_files")
    edit("lexicon/names.py", "_LEAST_BARE_USES = 3", "_LEAST_BARE_USES: int = 4")
    assert stale() == {"names"}
    before = packs()
    edit("corpus/sources.py", "Mend the source's path", "Correct the source's path")
    in_the_copy("lsc_platform", "run", "study", "--until", "names")
    assert stale() == set()
    assert packs() == before


def heed_hang_ups():
    """Under nohup, a process would inherit deafness to them."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def test_after_a_kill_the_dead_runs_are_closed_and_the_pool_is_free(site, plain_encoder):
    site.add_texts()
    site.study(contextual={"model": str(plain_encoder), "targets": [PLANTED]}, controls={"shuffles": 0})
    store = site.planner().store
    with open_instance(site.folder) as instance:

        def slots_in_use():
            return instance.event_log_storage.get_concurrency_info("gpu").active_slot_count

        with (
            store.lock("study", "usage_matrices", "en", PERIODS[0]),
            store.lock("study", "usage_matrices", "en", PERIODS[1]),
        ):
            process = site.start(
                "run", "study", "--until", "usage_matrices", start_new_session=True, preexec_fn=heed_hang_ups
            )
            wait_for(slots_in_use)
            os.killpg(process.pid, signal.SIGHUP)  # as when its terminal is closed
            process.communicate()
        assert not all(run.is_finished for run in instance.get_runs())
        assert any(node.startswith("usage_matrices") for node in having("failed", compared(site.folder, instance)))
        assert all(run.is_finished for run in instance.get_runs())
        assert slots_in_use() == 0
