"""The definitions, and what runs leave in Dagster."""

import re
import runpy

import dagster as dg
import polars as pl
import pytest

from lsc_platform.defs.instance import open_instance
from lsc_platform.defs.metadata import plain_markdown, quoted
from lsc_platform.defs.studies import build_definitions
from lsc_platform.errors import OutdatedWarning, UserError
from lsc_platform.study.folder import DataFolder
from lsc_platform_tests.support.corpora import MARKUP, PLANTED, made_up_text
from lsc_platform_tests.support.needs import CHECKOUT
from lsc_platform_tests.support.statuses import materialise


def latest(instance, asset, partition=None):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(["study", asset]), asset_partitions=[partition] if partition else None)
    return instance.fetch_materializations(wanted, limit=1).records[0].asset_materialization


@pytest.fixture(scope="module")
def presets(tmp_path_factory):
    return build_definitions(DataFolder(tmp_path_factory.mktemp("empty")))


def test_assets_have_inputs_versions_kinds_groups_and_described_checks(presets):
    dg.Definitions.validate_loadable(presets)
    graph = presets.resolve_asset_graph()
    for node in graph.asset_nodes:
        assert node.description and node.kinds and node.group_name.split("/")[0] == node.key.path[0]
        assert node.is_observable == node.group_name.endswith("/sources") == (node.code_version is None)
        assert all(check.description for check in node.assets_def.check_specs)
    groups = {name: graph.get(dg.AssetKey(["demo", name])).group_name for name in ("sgns_controls", "senses")}
    assert groups == {"sgns_controls": "demo/sgns", "senses": "demo/contextual"}
    assert presets.resolve_assets_def(["demo", "usage_matrices"]).op.pool == "gpu"
    assert presets.resolve_assets_def(["eltec", "tokens"]).partitions_def.get_num_partitions() == 6
    assert graph.get(dg.AssetKey(["eltec", "texts"])).metadata["location fr"].value.endswith("raw/ELTeC-fra/level1")
    jobs = {job.name for job in presets.resolve_all_job_defs()}
    assert jobs >= {"eltec_refresh", "eltec_by_period", "eltec_by_language", "eltec_whole"}


def test_the_report_follows_only_the_last_assets(presets):
    parents = presets.resolve_asset_graph().get(dg.AssetKey(["demo", "report"])).parent_keys
    last = {"corpus_summary", "neighbours", "wic_evaluation", "proposed_phrases"}
    last |= {"vocabulary_change", "meanings", "confounds", "change_points"}
    assert {key.path[1] for key in parents} == last | {"study_file"}


def test_a_preset_without_its_data_says_so_and_has_its_schedule_off(presets):
    statuses = [presets.resolve_schedule_def(f"{name}_nightly").default_status.value for name in ("demo", "eltec")]
    assert statuses == ["RUNNING", "STOPPED"]
    assert "lsc fetch eltec" in presets.resolve_job_def("eltec_refresh").description
    assert "lsc fetch eltec" in presets.resolve_asset_graph().get(dg.AssetKey(["eltec", "texts"])).description


def test_a_broken_study_shows_its_error_under_its_own_name_and_takes_no_other_out(site):
    site.study("my-study", sgns={})
    site.study("my_study")
    site.study("late", schedule="at night")
    site.study("demo", sgns={"windwo": 3})
    site.write("studies/bad one.toml", "periods = 3")
    definitions = build_definitions(site.folder)
    dg.Definitions.validate_loadable(definitions)
    described = {spec.group_name: spec.description for spec in definitions.resolve_all_asset_specs()}
    assert described.keys() >= {"eltec/sgns", "my_study/sgns", "my_study_broken", "bad_one"}
    assert "is no cron expression" in described["late"]
    assert 'Did you mean "window"?' in described["demo"]
    with pytest.raises(dg.Failure, match="windwo"):
        definitions.resolve_job_def("demo_refresh").execute_in_process()


@pytest.mark.slow
def test_materialising_one_partition_builds_its_inputs_and_checks_it_alone(site):
    site.add_texts(years=[*range(1850, 1860), 1950])
    site.study()
    passed = {
        each.partition: each.passed
        for period in ("1800-1899", "1900-1999")
        for each in materialise(site, "corpus", partition=f"en|{period}").get_asset_check_evaluations()
        if each.check_name == "no_document_dominates"
    }
    assert passed == {"en|1800-1899": True, "en|1900-1999": False}
    assert latest(site.instance, "source_files", "en|1900-1999").metadata["files"].value == 11


@pytest.mark.slow
def test_an_asset_job_builds_what_lies_between_its_assets_and_a_source_can_be_observed(site):
    site.add_texts()
    site.study()
    definitions = build_definitions(site.folder)
    job = definitions.resolve_job_def("study_by_period")
    assert job.execute_in_process(instance=site.instance, partition_key="en|1800-1899").success
    assert {"names en", "word_ids en 1800-1899"} <= site.latest().keys()
    assert "word_ids en 1900-1999" not in site.latest()
    site.write("raw/en/1870.txt", made_up_text(1870, 0))
    (event,) = materialise(site, "texts", partition="en").get_asset_observation_events()
    assert event.asset_observation_data.asset_observation.metadata["files"].value == 21


@pytest.mark.slow
def test_lsc_run_is_asset_runs_with_metadata_and_a_log_of_what_was_built(finished):
    with open_instance(finished.folder) as instance:
        assert not instance.telemetry_enabled
        *launched, refresh = instance.get_runs()
        assert refresh.job_name == "study_refresh"
        assert {run.job_name for run in launched} == {"study_by_period", "study_by_language", "study_whole"}
        assert all(run.is_success and run.remote_job_origin for run in (refresh, *launched))
        log = "\n".join(entry.message for entry in instance.all_logs(refresh.run_id))
        for part in ("current and reused: 0", "Building source_files (en 1700-1799)", "annotating", "Built report in"):
            assert part in log
        metadata = latest(instance, "sgns_change", "en").metadata
    assert metadata["dagster/row_count"].value == len(finished.result("sgns_change"))
    assert "cosine_similarity" in [column.name for column in metadata["dagster/column_schema"].value.columns]
    assert metadata["plot"].value.startswith("![plot](data:image/png;base64,iVBOR")
    assert f"| {finished.result('sgns_change')['word'][0]} |" in metadata["preview"].value
    finished.assert_columns_are_described()


@pytest.mark.slow
def test_load_asset_value_gives_a_table_or_says_why_not(finished):
    def load(asset, **options):
        return build_definitions(finished.folder).load_asset_value(
            ["study", asset], python_type=pl.DataFrame, **options
        )

    assert load("ranked_change").equals(finished.result("ranked_change"))
    assert load("frequencies", partition_key="en|1800-1899").equals(
        finished.result("frequencies").filter(period="1800-1899")
    )
    assert load("senses", metadata={"table": "sense_change"}).equals(finished.result("sense_change"))
    assert load("tokens")["period"].unique(maintain_order=True).to_list() == finished.planner().study.periods
    with pytest.raises(UserError, match="alignment en has no table"):
        load("alignment")


def test_loading_what_is_outdated_warns_and_what_is_missing_is_an_error(site):
    site.add_texts()
    site.study()
    site.run("corpus")
    site.write("raw/en/1870.txt", made_up_text(1870, 0))
    definitions = build_definitions(site.folder)
    with pytest.warns(OutdatedWarning, match="corpus en 1800-1899"):
        assert len(definitions.load_asset_value(["study", "corpus"])) == 20
    with pytest.raises(UserError, match="lsc run study --until tokens"):
        definitions.load_asset_value(["study", "tokens"])


@pytest.mark.slow
def test_the_manuals_own_asset_runs(finished, tmp_path, monkeypatch):
    (example,) = re.findall(r"(?s)```python\n(# my_assets\.py.*?)```", (CHECKOUT / "docs/operating.md").read_text())
    (tmp_path / "my_assets.py").write_text(example.replace('"demo', '"study'))
    monkeypatch.setenv("LSC_DATA", str(finished.root))
    definitions = runpy.run_path(tmp_path / "my_assets.py")["defs"]
    job = definitions.resolve_implicit_global_asset_job_def()
    result = job.execute_in_process(asset_selection=[dg.AssetKey("sure_changes")])
    assert PLANTED in result.output_for_node("sure_changes")["word"]


@pytest.mark.parametrize("escape", [plain_markdown, quoted])
def test_users_text_stays_text_in_markdown(escape):
    from markdown_it import MarkdownIt

    text = f"{MARKUP} ![x](http://example.org/a) *a* | b_c_"
    (inline,) = MarkdownIt().parseInline(escape(text))
    assert [token.content for token in inline.children] == [text]
    assert "\\" not in quoted(text)


def test_a_bare_dagster_dev_has_the_same_settings():
    assert (CHECKOUT / "lsc_platform/defs/dagster.yaml").read_text() in (CHECKOUT / "dagster.yaml").read_text()
