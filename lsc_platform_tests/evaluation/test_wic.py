import shutil

import numpy as np
import openpyxl
import polars as pl
import pytest

from lsc_platform.errors import UserError
from lsc_platform.evaluation.wic_sheets import choose_words
from lsc_platform_tests.support.corpora import PLANTED, TOPIC_WORDS


def test_overlap_of_the_top_lists_is_refilled_from_prt():
    change = pl.DataFrame({"word": list("abcdef"), "prt": [6, 5, 4, 3, 2, 1], "apd": [6, 1, 1, 1, 1, 5]})
    assert choose_words(change, 2) == ["a", "b", "f", "c"]


def fill_xlsx(source, target, judgements):
    book = openpyxl.load_workbook(source)
    for row in book.active.iter_rows(min_row=2):
        row[-1].value = judgements.get(row[0].value)
    target.parent.mkdir(parents=True, exist_ok=True)
    book.save(target)


@pytest.fixture
def round_(site, plain_encoder):
    site.add_texts(sentences=40)
    contextual = {
        "model": str(plain_encoder),
        "targets": [PLANTED, *(word for words in TOPIC_WORDS for word in words[:8])],
    }
    site.settings = {"contextual": contextual, "wic": {"pairs": 20}}
    site.study(**site.settings)
    site.first = site.run("wic_evaluation")
    site.sheets, site.filled = site.root / "results/study/sheets", site.root / "annotations/study"
    return site


@pytest.mark.slow
def test_sheets_are_blind_and_without_them_the_run_says_what_to_do(round_):
    assert "annotations/study" in round_.first["wic_evaluation en"].record.metadata["next step"]
    first, second = (pl.read_csv(round_.sheets / f"wic-en-{number}.csv") for number in (1, 2))
    assert first.columns == ["pair", "language", "word", "sentence_1", "sentence_2", "judgement"]
    assert first["pair"].to_list() != second["pair"].to_list()
    assert first.select(pl.col("sentence_1").str.contains(pl.format("⟦{}⟧", "word")).all()).item()
    joined = first.join(round_.result("wic_pairs"), on="pair")
    assert (joined["sentence_1"] == joined["sentence_from"]).mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.slow
def test_the_thesis_counts_through_real_sheets_give_its_scores(round_):
    pairs = round_.result("wic_pairs")["pair"]
    fill_xlsx(round_.sheets / "wic-en-1.xlsx", round_.filled / "wic-en-1.xlsx", dict.fromkeys(pairs, "same"))
    round_.build("wic_evaluation")
    measured = round_.result("wic_judgements").sort("distance")
    threshold = measured["distance"].median()
    near, far = measured["pair"][:319].to_list(), measured["pair"][-414:].to_list()
    agreed = dict(
        zip(
            far + near,
            ["different"] * 402 + ["same"] * 12 + ["different"] * 186 + ["same"] * 133,
            strict=True,
        )
    )
    rest = [pair for pair in pairs if pair not in agreed]
    one = agreed | dict.fromkeys(rest[:133], "same") | dict.fromkeys(rest[133:-1], "discard")
    other = agreed | dict.fromkeys(rest, "different")
    fill_xlsx(round_.sheets / "wic-en-1.xlsx", round_.filled / "wic-en-1.xlsx", one)
    sheet = pl.read_csv(round_.sheets / "wic-en-2.csv").with_columns(
        judgement=pl.col("pair").replace_strict(other).str.to_titlecase()
    )
    sheet.write_csv(round_.filled / "wic-anna.csv", separator=";", include_bom=True, line_terminator="\r\n")
    before = {path: path.read_bytes() for path in round_.filled.iterdir()}
    round_.study(**round_.settings | {"wic": {"pairs": 20, "threshold": threshold}})
    assert set(round_.build("wic_evaluation")) == {"wic_evaluation en"}
    found = round_.result("wic_evaluation").row(0, named=True)
    assert [round(found[name], 3) for name in ("accuracy", "precision", "recall", "f1")] == [
        0.730,
        0.971,
        0.684,
        0.802,
    ]
    assert (found["disagreed"], found["discarded"], found["unfinished"]) == (133, len(rest) - 134, 1)
    chance = (588 * 721 + 278 * 145) / 866**2
    assert found["kappa"] == pytest.approx((733 / 866 - chance) / (1 - chance))

    round_.study(**round_.settings | {"wic": {"pairs": 2, "threshold": threshold}}, seed=9)
    round_.build("wic_evaluation")
    assert not np.isin(round_.result("wic_pairs")["pair"], pairs).all()
    assert round_.result("wic_evaluation")["pairs"].item() == len(pairs)  # judgements outlive the sample
    assert {path: path.read_bytes() for path in round_.filled.iterdir()} == before


@pytest.mark.slow
def test_a_sheet_filled_in_place_is_not_lost_and_a_bad_judgement_is_named(round_):
    sheet, pair = round_.sheets / "wic-en-1.xlsx", round_.result("wic_pairs")["pair"][0]
    fill_xlsx(sheet, sheet, {pair: "1"})
    work = sheet.read_bytes()
    round_.build("wic_evaluation")
    (kept,) = round_.sheets.glob("wic-en-1.edited-*.xlsx")
    assert kept.read_bytes() == work
    round_.filled.mkdir(parents=True)
    shutil.copy(kept, round_.filled)
    with pytest.raises(UserError, match=r'line \d+: "1" is no judgement'):
        round_.build("wic_evaluation")
