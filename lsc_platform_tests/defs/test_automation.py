"""The nightly schedule and the sensor."""

import dagster as dg
import pytest

from lsc_platform.defs.driver.liveness import LOCK_TAG, close_dead_runs
from lsc_platform.defs.studies import build_definitions
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, made_up_text
from lsc_platform_tests.support.statuses import materialise

pytestmark = pytest.mark.slow


class Automation:
    def __init__(self, site):
        self.instance, self.definitions = site.instance, build_definitions(site.folder)

    def tick(self):
        context = dg.build_schedule_context(repository_def=self.definitions.get_repository_def())
        return self.definitions.resolve_schedule_def("study_nightly").evaluate_tick(context)

    def sense(self):
        context = dg.build_sensor_context(self.instance, definitions=self.definitions)
        return self.definitions.resolve_sensor_def("study_on_change").evaluate_tick(context)

    def launch(self, tick):
        """What the runs that it launched materialised, and whether each was built or reused."""
        (request,) = tick.run_requests
        job = self.definitions.resolve_job_def("study_refresh")
        result = job.execute_in_process(request.run_config, self.instance, tags=request.tags, raise_on_error=False)
        launched = self.instance.get_runs(dg.RunsFilter(tags={"lsc/launched_by": result.run_id[:8]}))
        events = (entry.asset_materialization for run in launched for entry in self.instance.all_logs(run.run_id))
        return {(each.asset_key.path[1], each.partition): each.metadata["outcome"].value for each in events if each}


@pytest.fixture
def two(site):
    site.add_texts("en")
    site.add_texts("fr")
    site.study(codes=("en", "fr"), sgns=SMALL_SGNS)
    return site


def test_a_tick_recomputes_exactly_what_changed(two):
    automation = Automation(two)
    assert automation.tick().skip_message == "This study has not been run yet."
    two.run("frequencies")
    assert automation.tick().skip_message == automation.sense().skip_message == "Everything is current."
    two.write("raw/fr/1970.txt", made_up_text(1970, 0))
    outcomes = automation.launch(automation.tick())
    manifests = {
        (asset, f"fr|{period}") for asset in ("source_files", "corpus") for period in ("1800-1899", "1900-1999")
    }
    built = manifests | {("tokens", "fr|1900-1999"), ("names", "fr"), ("frequencies", "fr|1900-1999")}
    assert outcomes == dict.fromkeys(built, "built") | {("tokens", "fr|1800-1899"): "reused"}
    assert not automation.tick().run_requests


def test_a_tick_leaves_alone_what_was_never_built(two):
    assert materialise(two, "corpus", partition="en|1800-1899").success
    automation = Automation(two)
    assert automation.tick().skip_message == "Everything is current."
    two.write("raw/en/1870.txt", made_up_text(1870, 0))
    assert set(automation.launch(automation.tick())) == {("source_files", "en|1800-1899"), ("corpus", "en|1800-1899")}
    two.run("frequencies")
    two.study(codes=("en", "fr"), periods=["1800-1899", "1900-1954", "1955-1999"])
    assert "never built. Run once: lsc run study" in Automation(two).tick().skip_message


def test_the_sensor_reports_a_failure_only_if_there_was_one(two):
    two.run("corpus")
    automation, original = Automation(two), (two.root / "raw/en/1850.txt").read_text()
    for text in ("Another text.", original, "Another text."):  # the same change twice
        two.write("raw/en/1850.txt", text)
        assert automation.sense().run_requests  # asking is not running
        assert automation.launch(automation.sense())
    next(two.root.glob("store/studies/study/corpus/fr*/*/corpus.parquet")).unlink()
    assert automation.launch(automation.sense())  # outdated again after a success
    two.write("raw/en/1850.txt", "café".encode("cp1252"))
    automation.launch(automation.sense())
    assert "failed; see its log" in automation.sense().skip_message
    two.write("raw/en/1850.txt", original)
    assert automation.sense().run_requests


def test_a_scheduled_run_encodes_in_the_gpu_pool(site, plain_encoder):
    site.add_texts()
    site.study(contextual={"model": str(plain_encoder), "targets": [PLANTED]})
    site.run("usage_matrices")
    site.study(contextual={"model": str(plain_encoder), "targets": [PLANTED, "song"]})
    automation = Automation(site)
    assert automation.launch(automation.tick())["usage_matrices", "en|1800-1899"] == "built"
    assert site.instance.get_runs(limit=1)[0].run_op_concurrency.all_pools == {"gpu"}


def test_only_a_run_that_should_hold_a_lock_is_taken_for_dead(two, monkeypatch):
    @dg.job
    def users_own():
        dg.op(name="wait")(lambda: None)()

    def started(job, **tags):
        run = two.instance.create_run_for_job(job, tags=tags)
        two.instance.report_dagster_event(dg.DagsterEvent(dg.DagsterEventType.RUN_START.value, job.name), run.run_id)
        return run.run_id

    refresh = build_definitions(two.folder).resolve_job_def("study_refresh")
    runs = [started(users_own), started(users_own, **{LOCK_TAG: "of a run that it repeats"}), started(refresh)]
    for seconds, expected in ((60, [False, False, False]), (-1, [False, False, True])):
        monkeypatch.setattr("lsc_platform.defs.driver.liveness._SECONDS_TO_TAKE_THE_LOCK", seconds)
        close_dead_runs(two.instance, two.planner().store)
        assert [two.instance.get_run_by_id(run).is_finished for run in runs] == expected
