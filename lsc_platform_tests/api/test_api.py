import openpyxl
import polars as pl
import pytest
from scipy.spatial.distance import cdist

from lsc_platform.api import UserError, open_study, run_study
from lsc_platform_tests.support.corpora import PLANTED
from lsc_platform_tests.support.needs import require_gensim

pytestmark = pytest.mark.slow


@pytest.fixture
def results(finished):
    return open_study("study", finished.root)


def test_result_tables_have_their_promised_columns_in_every_form(results):
    change = "language word period_from period_to"
    book = openpyxl.load_workbook(results.folder / "tables.xlsx", read_only=True)
    for name, columns in {
        "corpus_summary": "language period documents tokens",
        "sgns_change": f"{change} cosine_similarity count_from count_to",
        "contextual_change": f"{change} apd prt",
        "ranked_change": f"{change} method score q_value",
    }.items():
        table = results.table(name)
        assert table.columns[: len(columns.split())] == columns.split()
        assert table.equals(pl.read_parquet(results.folder / f"{name}.parquet"))
        assert (
            pl.read_csv(results.folder / f"{name}.csv").shape
            == table.shape
            == (book[name].max_row - 1, book[name].max_column)
        )


def test_vectors_give_the_tables_cosine(results):
    earlier, later = results.study.periods[1:]
    cosine = results.table("sgns_change").filter(word=PLANTED, period_from=earlier)["cosine_similarity"].item()
    require_gensim()
    assert 1 - cdist(*([results.vectors(period)[PLANTED]] for period in (earlier, later)), "cosine") == pytest.approx(
        cosine, abs=1e-5
    )


def test_matrices_give_the_tables_apd(results):
    earlier, later = results.study.periods[1:]
    (usages, before), (_, after) = (results.usage_matrix(PLANTED, period) for period in (earlier, later))
    apd = results.table("contextual_change").filter(word=PLANTED, period_from=earlier)["apd"].item()
    assert (len(usages), cdist(before, after, "cosine").mean()) == (25, pytest.approx(apd, abs=1e-5))


def test_every_chart_is_valid_and_is_also_a_file(results):
    charts = results.charts()
    for chart in (*charts.values(), *results.charts(PLANTED).values()):
        chart.to_dict(validate=True)
    assert {path.name for path in (results.folder / "figures").iterdir()} == {
        f"{name}.{kind}" for name in charts for kind in ("svg", "png")
    }


def test_any_word_of_the_corpus_has_evidence(results):
    assert results.find("Said") == [("en", "say")]
    evidence = results.word("1960")
    assert [row["count"] for row in evidence.frequencies] == [0, 0, 25]
    assert (evidence.scores, evidence.examples[0]["target"]) == ([], "1960")
    with pytest.raises(UserError, match="not a target"):
        results.usage_matrix("salt", "1900-1999")


def test_a_study_runs_from_python(site):
    site.add_texts()
    site.study()
    assert (
        run_study("study", site.root, until="corpus_summary").table("corpus_summary")["tokens"].to_list() == [6_600] * 2
    )
