from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.contextual.matrices import Block
from lsc_platform.controls.permutation import permutation_test, shuffled_metrics
from lsc_platform.controls.sgns_null import control_sgns
from lsc_platform.controls.shuffling import Units, shuffled_periods
from lsc_platform.controls.statistics import q_values
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, made_up_text


def simulated_replicas(changed, thinned, words=3_000):
    """Distances whose noise follows 1/count and differs by word, with a drift in every real one."""
    generator = np.random.default_rng(0)
    counts, noisiness = np.exp(generator.uniform(4, 8, words)), generator.lognormal(0, 0.2, words)
    later = counts * np.where(np.isin(np.arange(words), thinned), 0.25, 1)
    real_noise, tables = generator.normal(size=words), []
    for shuffled, replica in [(False, 0), (False, 1), *((True, number) for number in range(5))]:
        before, after = [(counts + later) / 2] * 2 if shuffled else (counts, later)
        noise = (generator.normal(size=words) if shuffled else real_noise) + 0.5 * generator.normal(size=words)
        root = 0.3 + np.sqrt(1 / before + 1 / after) + 0.01 * noisiness * noise
        root += 0 if shuffled else 0.05 + 0.1 * np.isin(np.arange(words), changed)
        columns = {
            "count_from": before,
            "count_to": after,
            "distance": root**2,
            "cosine_similarity": 1 - root,
        }
        tables.append(
            pl.DataFrame(
                {
                    "word": [f"{each:04}" for each in range(words)],
                    **columns,
                    "shuffled": shuffled,
                    "replica": replica,
                }
            )
        )
    return pl.concat(tables).with_columns(period_from=pl.lit("a"), period_to=pl.lit("b"))


def test_sgns_controls_find_changes_and_are_not_fooled_by_frequency_or_drift():
    result = control_sgns(simulated_replicas(changed=range(30), thinned=range(30, 130))).sort("word")
    passing = q_values(result["p_value"]) < 0.05
    assert passing[:30].sum() >= 28
    assert passing[30:].sum() <= 5
    assert result["score"][30:130].mean() == pytest.approx(0, abs=0.3)
    unchanged = result[130:]
    assert (unchanged["p_value"] < 0.05).mean() == pytest.approx(0.05, abs=0.015)
    assert ((unchanged["score_low"] < 0) & (unchanged["score_high"] > 0)).mean() == pytest.approx(0.95, abs=0.015)


def simulated_usages(words, sense_shares, usages_per_document=1, document_effect=0.0):
    generator, rows, vectors = np.random.default_rng(0), [], []
    for word in range(words):
        senses = generator.normal(size=(2, 24))
        for period, share in zip("ab", sense_shares, strict=True):
            for document in range(24 // usages_per_document):
                centre = senses[int(generator.random() < share)] + document_effect * generator.normal(size=24)
                vectors += [centre + 0.5 * generator.normal(size=24) for _ in range(usages_per_document)]
                rows += [(f"w{word}", period, document + 100 * (period == "b"))] * usages_per_document
    return Block(pl.DataFrame(rows, schema=["word", "period", "unit"], orient="row"), np.float32(vectors), ["a", "b"])


@pytest.mark.slow
def test_polysemy_and_documents_habits_are_not_change():
    block = simulated_usages(400, (0.5, 0.5), usages_per_document=4, document_effect=0.7)
    result = permutation_test(block, 0)
    assert (result["p_value"] < 0.05).mean() == pytest.approx(0.05, abs=0.03)
    assert not (q_values(result["p_value"]) < 0.05).any()
    apart = Block(block.usages.with_columns(unit=pl.int_range(pl.len())), block.vectors, block.periods)
    assert (permutation_test(apart, 0)["p_value"] < 0.05).mean() > 0.5  # what keeping documents together prevents


def test_one_changed_word_can_pass_among_thirteen_thousand():
    result = permutation_test(simulated_usages(1, (0, 1)), 0).row(0, named=True)
    assert result["p_value"] < 0.05 / 13_000
    assert 0 < result["score_low"] < result["score"] < result["score_high"]


def test_the_p_value_matches_counting_every_permutation():
    block = simulated_usages(1, (0.3, 0.6), usages_per_document=4, document_effect=0.5)
    means = unit_rows(block.vectors).reshape(12, 4, -1).mean(axis=1)

    def gap(group):
        rest = [each for each in range(12) if each not in group]
        within = np.mean([means[x] @ means[y] for side in (group, rest) for x, y in combinations(side, 2)])
        return within - (means[list(group)] @ means[rest].T).mean()

    exact = np.mean([gap(group) >= gap(range(6)) - 1e-6 for group in combinations(range(12), 6)])
    assert permutation_test(block, 0)["p_value"].item() == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize(("earlier", "later"), [(3, 12), (1, 12), (0, 11), (2, 16), (0, 14)])
def test_small_p_values_agree_with_fishers_exact_test(earlier, later):
    """Two senses without noise: the permutation test is then Fisher's."""
    senses = np.concatenate([np.arange(25) < count for count in (earlier, later)])
    usages = pl.DataFrame({"word": "w", "period": ["a"] * 25 + ["b"] * 25, "unit": range(50)})
    result = permutation_test(Block(usages, np.eye(2, dtype=np.float32)[senses.astype(int)], ["a", "b"]), 0)
    exact = stats.fisher_exact([[earlier, 25 - earlier], [later, 25 - later]]).pvalue
    assert 0.5 < result["p_value"].item() / exact < 2  # three standard errors of 20 counted matches


def test_a_word_that_only_became_common_is_no_change():
    """Ten documents with a usage each, then forty with ten."""
    generator, words = np.random.default_rng(0), 150
    units = np.r_[np.arange(10), np.repeat(np.arange(10, 50), 10)]
    usages = pl.DataFrame({"word": np.repeat(np.arange(words), len(units)).astype(str), "unit": np.tile(units, words)})
    usages = usages.with_columns(period=pl.when(pl.col("unit") < 10).then(pl.lit("a")).otherwise(pl.lit("b")))
    vectors = np.eye(2, dtype=np.float32)[generator.binomial(1, 0.3, len(usages))]
    assert (permutation_test(Block(usages, vectors, ["a", "b"]), 0)["p_value"] < 0.05).mean() < 0.08


def test_too_few_documents_give_no_interval_and_no_p():
    result = permutation_test(simulated_usages(1, (0, 1), usages_per_document=12), 0)
    assert result.select("score_low", "score_high", "p_value").row(0) == (None, None, None)


def authored(site, documents, authors, sentences=60, **controls):
    rows = [
        f'{year},author {year % authors},"{made_up_text(year, 0, sentences)}"'
        for start in (1800, 1900)
        for year in range(start, start + documents)
    ]
    site.write("raw/t.csv", "\n".join(["date,author,text", *rows]))
    site.study(
        languages={"en": {"sources": [{"format": "table", "path": "raw/t.csv"}]}},
        sgns=SMALL_SGNS,
        controls=controls,
    )


@pytest.mark.parametrize(
    ("documents", "column", "unit"),
    [(20, None, "documents"), (20, "Author", "documents by Author"), (3, None, "sentences")],
)
def test_a_shuffle_deals_out_every_sentence_once_and_keeps_the_sizes(site, documents, column, unit):
    authored(site, documents, authors=10)
    site.build("word_ids")
    artefacts = site.planner().latest()
    sources, units = (
        {period: WordIds(item.path) for period, item in artefacts.by_period("word_ids").items()},
        Units.of(artefacts, column),
    )
    dealt = shuffled_periods(sources, units, 0)
    assert units.name == unit
    sentences = [[(part.source, start) for part in parts for start in part.spans()[0]] for parts in dealt.values()]
    assert len(set(sentences[0] + sentences[1])) == len(sentences[0] + sentences[1]) == 2 * documents * 60
    assert len(sentences[0]) == pytest.approx(documents * 60, rel=0.1)
    assert {source for source, _ in sentences[0]} == set(sources.values())
    if unit == "documents":  # each period's stand-in has half of each real period
        assert {len(part.documents) for parts in dealt.values() for part in parts} <= {9, 10, 11}
    if column:
        first, second = ({document % 10 for part in parts for document in part.documents} for parts in dealt.values())
        assert not first & second


@pytest.mark.slow
def test_results_say_so_when_sentences_had_to_be_shuffled(site):
    authored(site, 3, authors=3, sentences=200, shuffles=2, seeds=1)
    built = site.build("sgns_controls")
    assert set(site.result("sgns_controls")["shuffled"]) == {"sentences"}
    assert not built["sgns_replicas en"].record.checks[0].passed


@pytest.mark.slow
def test_the_planted_word_leads_each_method_at_the_step_where_it_changed(finished):
    ranked = finished.result("ranked_change").filter(period_from="1700-1799", period_to="1900-1999", rank=1)
    assert ranked.select("method", "word").rows() == [
        (method, PLANTED) for method in ("consensus", "sgns", "contextual")
    ]
    assert ranked["q_value"][0] < 0.05
    steps = finished.result("trajectories").filter("largest_step", word=PLANTED)
    assert steps["period_to"].to_list() == ["1900-1999"] * 2


@pytest.mark.slow
def test_raw_tables_come_before_the_controls_and_controls_can_be_off(site):
    site.add_texts()
    site.add_texts("fr")
    site.study(codes=("en", "fr"), sgns=SMALL_SGNS, controls={"shuffles": 2, "seeds": 1})
    order = [node.split()[0] for node in site.run("ranked_change")]
    assert order[: order.index("sgns_replicas")].count("sgns_change") == 2
    site.study(codes=("en", "fr"), sgns=SMALL_SGNS, controls={"shuffles": 0})
    assert set(site.build("ranked_change")) == {"ranked_change en", "ranked_change fr"}
    ranked, raw = (
        site.result("ranked_change").filter(method="sgns").row(0, named=True),
        site.result("sgns_change").row(0, named=True),
    )
    assert (ranked["word"], ranked["score"], ranked["q_value"]) == (
        PLANTED,
        1 - raw["cosine_similarity"],
        None,
    )
    assert not (site.root / "results/study/sgns_controls.csv").exists()


def test_the_experiments_null_keeps_each_periods_mix_of_strata():
    strata = np.repeat([0, 1, 0, 1], [16, 4, 4, 16])
    usages = pl.DataFrame({"word": "w", "period": np.repeat(["a", "b"], 20), "unit": np.arange(40), "stratum": strata})
    null = shuffled_metrics(Block(usages, np.eye(2, dtype=np.float32)[strata], ["a", "b"]), 5, seed=0)
    assert null["prt"].to_list() == pytest.approx([1 - 2 * 16 * 4 / (16**2 + 4**2)] * 5, abs=1e-5)
