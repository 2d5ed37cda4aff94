"""`lsc ui` with its daemon, on a free loopback port."""

import json
import os
import signal
import socket
import time
import urllib.error
import urllib.request

import pytest

from lsc_platform_tests.support.corpora import Site, made_up_text
from lsc_platform_tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

REPORT = '{ assetNodeOrError(assetKey: {path: ["study", "report"]}) { ... on AssetNode { staleStatus description } } }'
RUNS = "{ runsOrError { ... on Runs { results { status repositoryOrigin { repositoryLocationName } } } } }"
SELECTOR = 'repositoryLocationName: "lsc_platform", repositoryName: "__repository__"'


@pytest.fixture(scope="module")
def ui(tmp_path_factory, workers):
    site = Site(tmp_path_factory.mktemp("ui"), workers)
    site.add_texts()
    site.study()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        site.port = probe.getsockname()[1]
    process = site.start("ui", "--port", site.port, start_new_session=True)
    try:
        wait_for(lambda: ask(site, "{ assetNodes { id } }").get("assetNodes"))
        yield site
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def ask(site, query):
    time.sleep(0.5)
    body = json.dumps({"query": query}).encode()
    request = urllib.request.Request(
        f"http://127.0.0.1:{site.port}/graphql", body, {"Content-Type": "application/json"}
    )
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)["data"] or {}
    except OSError:
        return {}


def launch(site, selection):
    launched = ask(
        site, f"mutation {{ launchRun(executionParams: {{selector: {{{SELECTOR}, {selection}}}}}) {{ __typename }} }}"
    )
    assert launched["launchRun"]["__typename"] == "LaunchRunSuccess"


def ended_runs(site):
    def ended():
        runs = ask(site, RUNS)["runsOrError"]["results"]
        return {run["status"] for run in runs} <= {"SUCCESS", "FAILURE"} and runs

    return wait_for(ended)


def report(site):
    return ask(site, REPORT).get("assetNodeOrError", {})


def test_lsc_run_works_beside_the_daemon_and_changes_show_until_they_are_mended(ui):
    launch(ui, 'jobName: "study_refresh"')
    ui.lsc("run", "study")
    for run in ended_runs(ui):  # the timeline leaves out a run that has no origin
        assert run == {"status": "SUCCESS", "repositoryOrigin": {"repositoryLocationName": "lsc_platform"}}
    assert report(ui)["staleStatus"] == "FRESH"
    address = report(ui)["description"].partition("](")[2].partition(")")[0]
    with urllib.request.urlopen(address) as page:
        assert page.read() == (ui.root / "results/study/report.html").read_bytes()
    for refused in (
        urllib.request.Request(address, headers={"Host": "elsewhere.example"}),
        address.replace("report.html", "frequencies.csv"),
    ):
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(refused)

    ui.write("raw/en/1970.txt", made_up_text(1970, 0))
    wait_for(lambda: report(ui).get("staleStatus") == "STALE")
    launch(ui, 'jobName: "__ASSET_JOB", assetSelection: [{path: ["study", "report"]}]')
    assert {run["status"] for run in ended_runs(ui)} == {"SUCCESS"}
    assert report(ui)["staleStatus"] == "FRESH"
    assert {status.state for status in ui.planner().statuses().values()} == {"current"}


def test_a_new_study_file_needs_no_reload(ui):
    ui.study("typo", sead=2)
    wait_for(lambda: 'Did you mean "seed"?' in str(ask(ui, "{ assetNodes { description } }")))


def test_a_second_ui_on_the_same_port_exits(ui):
    assert f"Port {ui.port} is in use" in ui.lsc("ui", "--port", ui.port, succeeds=False)
