import json
import unicodedata

import polars as pl
import pytest

from lsc_platform.errors import UserError
from lsc_platform.evaluation.gold_words import evaluate, read_gold, with_study_words
from lsc_platform_tests.support.gold import tuned_study, write_semeval


@pytest.mark.slow
def test_a_semeval_folder_as_published_is_one_command(site):
    output = site.lsc("benchmark", "semeval", write_semeval(site), "--json")
    found = json.loads(output[output.index("{") :])
    assert (found["targets"], found["scored"], found["without_score"]) == (5, 4, ["absent_vb"])
    assert found["spearman"] == pytest.approx(0.6**0.5)  # one changed word first, three tied


def test_a_gold_table_as_pandas_saves_it_is_read_and_a_row_without_a_word_is_named(site):
    table = "word,graded,binary\nbank,0.75,1.0\nriver,0.5,\nsong,0.25,0.0\n"
    assert read_gold(site.write("gold.csv", table))["binary"].to_list() == [True, None, False]
    with pytest.raises(UserError, match=r"gold\.csv, line 5: the word is missing"):
        read_gold(site.write("gold.csv", table + ",0.1,0\n"))


def test_gold_targets_find_the_studys_words_and_are_scored():
    gold = pl.DataFrame(
        {
            "target": ["attack_nn", "Tip", "x_vb", "gone"],
            "graded": [0.9, 0.1, 0.5, 0.2],
            "binary": [True, True, False, False],
        }
    )
    vocabulary = pl.DataFrame(
        {
            "word": ["attack_verb", "attack_noun", "tip_noun", "x_vb"],
            "lemma": ["attack", "attack", "tip", "x_vb"],
        }
    )
    gold = with_study_words(gold, vocabulary)
    assert gold["word"].to_list() == ["attack_noun", "tip_noun", "x_vb", None]
    scores = pl.DataFrame(
        {
            "word": ["attack_noun", "tip_noun", "x_vb"],
            "score": [9.0, 2.0, 1.0],
            "q_value": pl.Series([None] * 3, dtype=pl.Float64),
        }
    )
    found = evaluate(gold, scores)
    assert (found["spearman"], found["accuracy"], found["without_score"]) == (
        pytest.approx(0.5),
        pytest.approx(2 / 3),
        "gone",
    )


@pytest.mark.slow
def test_tuning_runs_only_on_request_and_repeats_the_best(site):
    tuned_study(site, dimensions=[8, 10], windows=[4, 6], min_counts=[2], best=2, repeats=3)
    assert "sgns_tuning" not in {node.asset for node in site.planner().lineage.targets()}
    site.run("sgns_tuning")
    site.assert_columns_are_described()
    searched, repeats = site.result("sgns_tuning"), site.result("tuning_repeats")
    assert searched["spearman"].to_list() == pytest.approx([0.6**0.5] * 4)  # one changed word first, three tied
    assert sorted(set(repeats.select("dimensions", "window").rows())) == sorted(
        searched.select("dimensions", "window").head(2).rows()
    )
    assert len(repeats) == 6
    preset = site.planner("semeval").study.tuning
    assert len(preset.dimensions) * len(preset.windows) * len(preset.min_counts) == 48


def write_dwug(site):
    graded = {"café": 1.0, "river": 0.5, "song": 0.0}
    for word, share in graded.items():
        rows = ["lemma\tgrouping\tidentifier\tcontext\tindexes_target_token"]
        for grouping, moved in (("1800-1850", 0), ("1950-2000", share)):
            for number in range(8):
                context = "king army battle sword" if number < 8 * moved else "bread butter soup salt"
                rows.append(f'{word}\t{grouping}\t{grouping}-{number}\t"{context} bank {context} {number}\t24:28')
        site.write(f"dwug/data/{unicodedata.normalize('NFD', word)}/uses.tsv", "\r\n".join(rows))
    statistics = "".join(f"{word}\t1800-1850_1950-2000\t{score}\t{int(score > 0)}\n" for word, score in graded.items())
    site.write("dwug/stats/opt/stats_groupings.csv", "lemma\tgrouping\tchange_graded\tchange_binary\n" + statistics)


def write_wic(site):
    for name in ("dev.en-en", "test.en-en", "test.en-fr"):
        same, other = "bank of the river", "bank with the money and the loan"
        spans = (
            {"ranges1": "0-4", "ranges2": "0-2,3-4"}
            if name.endswith("fr")
            else {"start1": "0", "end1": "4", "start2": "0", "end2": "4"}
        )
        site.write(
            f"wic/{name}.data",
            json.dumps([{"id": text, "sentence1": same, "sentence2": text, **spans} for text in (same, other)]),
        )
        site.write(f"wic/{name}.gold", json.dumps([{"id": other, "tag": "F"}, {"id": same, "tag": "T"}]))


@pytest.mark.slow
def test_encoder_benchmarks_as_a_command_and_as_assets(site, plain_encoder):
    write_dwug(site)
    write_wic(site)
    output = site.lsc("benchmark", "dwug", site.root / "dwug", "--model", plain_encoder, "--json")
    spearman = json.loads(output[output.index("{") :])["spearman"]
    assert (spearman["apd"], spearman["prt"]) == pytest.approx((1, 1))
    site.study(contextual={"model": str(plain_encoder)}, gold={"dwug": "dwug", "wic": "wic"})
    site.run("dwug_benchmark")
    site.run("wic_benchmark")
    site.assert_columns_are_described()
    stored = dict(site.result("dwug_benchmark").select("metric", "spearman").rows())
    assert (stored["apd"], stored["prt"]) == pytest.approx((1, 1))
    assert site.result("wic_benchmark").select("set", "accuracy").rows() == [("en-en", 1), ("en-fr", 1)]
