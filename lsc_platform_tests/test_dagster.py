import json
import os
import signal
import socket
import time
import urllib.request

import dagster as dg
import pytest

from lsc_platform.defs.instance import open_instance
from lsc_platform.defs.metadata import plain_markdown
from lsc_platform.defs.studies import build_definitions
from lsc_platform_tests.conftest import CHECKOUT, MARKUP
from lsc_platform_tests.corpora import SMALL_SGNS, made_up_text
from lsc_platform_tests.test_faults import wait_for


def latest(instance, asset, partition=None):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(["study", asset]), asset_partitions=[partition] if partition else None)
    return instance.fetch_materializations(wanted, limit=1).records[0].asset_materialization


def test_a_broken_study_takes_no_other_out_of_the_ui(site):
    site.study("my-study", sgns={})
    site.study("my_study")
    site.study("late", schedule="at night")
    site.write("studies/bad one.toml", "periods = 3")
    definitions = build_definitions(site.folder)
    dg.Definitions.validate_loadable(definitions)
    specs = definitions.resolve_all_asset_specs()
    groups = {spec.group_name for spec in specs}
    assert groups >= {"demo", "eltec", "ppc", "my_study", "my_study_broken", "late_broken", "bad_one_broken"}
    assert all(spec.description for spec in specs)
    assert "is no cron expression" in next(spec.description for spec in specs if spec.group_name == "late_broken")
    assert definitions.get_assets_def(["demo", "usage_matrices"]).op.pool == "gpu"
    assert definitions.get_assets_def(["eltec", "tokens"]).partitions_def.get_num_partitions() == 6


def test_materialising_one_partition_builds_its_inputs_and_checks_it_alone(site):
    site.add_texts(years=[*range(1850, 1860), 1950])
    site.study()
    definitions = build_definitions(site.folder)
    with open_instance(site.folder) as instance:
        passed = {}
        for period in ("1800-1899", "1900-1999"):
            result = dg.materialize(
                [definitions.get_assets_def(["study", "corpus"])],
                instance=instance,
                partition_key=f"en|{period}",
                resources=definitions.resources,
            )
            passed |= {
                each.partition: each.passed
                for each in result.get_asset_check_evaluations()
                if each.check_name == "no_document_dominates"
            }
        assert passed == {"en|1800-1899": True, "en|1900-1999": False}
        assert latest(instance, "source_files", "en|1900-1999").metadata["files"].value == 11


def test_lsc_run_records_to_the_instance_with_metadata(finished):
    with open_instance(finished.folder) as instance:
        assert not instance.telemetry_enabled
        assert [(run.job_name, run.is_success) for run in instance.get_runs()] == [("study_refresh", True)]
        metadata = latest(instance, "sgns_change", "en").metadata
        assert metadata["dagster/row_count"].value == len(finished.result("sgns_change"))
        assert "cosine_similarity" in [column.name for column in metadata["dagster/column_schema"].value.columns]
        assert metadata["plot"].value.startswith("![plot](data:image/png;base64,iVBOR")
        assert f"| {finished.result('sgns_change')['word'][0]} |" in metadata["preview"].value
        assert any("annotating" in entry.user_message for entry in instance.all_logs(instance.get_runs()[0].run_id))


def test_corpus_text_stays_text_in_markdown():
    from markdown_it import MarkdownIt

    text = f"{MARKUP} ![x](http://example.org/a) *a* | `b`"
    (inline,) = MarkdownIt().parseInline(plain_markdown(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


def test_a_tick_recomputes_exactly_what_changed(site):
    site.add_texts("en")
    site.add_texts("fr")
    site.study(codes=("en", "fr"), sgns=SMALL_SGNS)
    definitions = build_definitions(site.folder)
    with open_instance(site.folder) as instance:

        def tick():
            context = dg.build_schedule_context(instance, repository_def=definitions.get_repository_def())
            return definitions.resolve_schedule_def("study_nightly").evaluate_tick(context)

        def sense(cursor=None):
            context = dg.build_sensor_context(instance, cursor=cursor, definitions=definitions)
            return definitions.resolve_sensor_def("study_on_change").evaluate_tick(context)

        assert tick().skip_message == "This study has not been run yet."
        site.lsc("run", "study", "--until", "frequencies")
        assert tick().skip_message == sense().skip_message == "Everything is current."
        site.write("raw/fr/1970.txt", made_up_text(1970, 0))
        assert sense().run_requests
        assert not sense(sense().cursor).run_requests  # a run that fails is not launched over and over
        (request,) = tick().run_requests
        result = definitions.resolve_job_def("study_refresh").execute_in_process(request.run_config, instance)
        rebuilt = {(event.asset_key.path[1], event.partition) for event in result.get_asset_materialization_events()}
        manifests = {
            (asset, f"fr|{period}") for asset in ("source_files", "corpus") for period in ("1800-1899", "1900-1999")
        }
        assert rebuilt == manifests | {("tokens", "fr|1900-1999"), ("names", "fr"), ("frequencies", "fr|1900-1999")}
        assert latest(instance, "tokens", "fr|1900-1999").metadata["documents annotated now"].value == 1
        assert not tick().run_requests


def test_a_bare_dagster_dev_has_the_same_settings():
    assert (CHECKOUT / "lsc_platform/defs/dagster.yaml").read_text() in (CHECKOUT / "dagster.yaml").read_text()


@pytest.fixture
def ui(site):
    """`lsc ui` with its daemon, on a free loopback port."""
    site.add_texts()
    site.study()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = site.start("ui", "--port", port, start_new_session=True)

    def ask(query):
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/graphql",
            json.dumps({"query": query}).encode(),
            {"Content-Type": "application/json"},
        )
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                return json.load(response)["data"]
        except OSError:
            time.sleep(0.5)
            return None

    try:
        wait_for(lambda: (ask("{ assetNodes { id } }") or {}).get("assetNodes"))
        yield ask
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_lsc_run_works_beside_the_daemon_and_shows_in_the_ui(site, ui):
    selector = '{repositoryLocationName: "lsc_platform", repositoryName: "__repository__", jobName: "study_refresh"}'
    launched = ui(f"mutation {{ launchRun(executionParams: {{selector: {selector}}}) {{ __typename }} }}")
    assert launched["launchRun"]["__typename"] == "LaunchRunSuccess"
    site.lsc("run", "study")

    def ended():
        time.sleep(0.5)
        statuses = [
            run["status"]
            for run in ui("{ runsOrError { ... on Runs { results { status } } } }")["runsOrError"]["results"]
        ]
        return set(statuses) <= {"SUCCESS", "FAILURE"} and statuses

    assert set(wait_for(ended)) == {"SUCCESS"}
    found = ui(
        '{ assetNodeOrError(assetKey: {path: ["study", "tokens"]}) { ... on AssetNode { partitionStats { numMaterialized } } } }'
    )
    assert found["assetNodeOrError"]["partitionStats"]["numMaterialized"] == 2
