import numpy as np
import polars as pl
import pytest
from scipy import stats

from lsc_platform.contextual.forecast import forecast
from lsc_platform.contextual.sampling import even_plan, final_plan
from lsc_platform.contextual.usages import PeriodText
from lsc_platform.controls.leaders import LEAST_LEADERS, choose_leaders
from lsc_platform.study.schema import Contextual
from lsc_platform_tests.support.corpora import PLANTED, TOPIC_WORDS


@pytest.fixture
def text(site):
    site.add_texts()
    site.study()
    site.build("word_ids")
    return PeriodText.each(site.planner().latest())["1800-1899"]


def rows_of(text, words, count, seed=0, by_sentence=True, skip=0):
    return text.draw(even_plan(pl.Series(words), count).with_columns(skip=pl.lit(skip)), seed, by_sentence)


def test_lots_by_sentence_are_uniform_and_blind_to_the_list_and_overlap(text):
    counts = pl.concat(rows_of(text, ["river"], 10, seed) for seed in range(150))["row"].value_counts()["count"]
    assert len(counts) == len(rows_of(text, ["river"], 1_000))
    assert stats.chisquare(counts).pvalue > 0.001

    together = rows_of(text, TOPIC_WORDS[0], 10)
    assert together.filter(word="river").equals(rows_of(text, ["river"], 10))
    fresh = rows_of(text, ["river"], 5, skip=10)
    assert pl.concat([together.filter(word="river"), fresh]).equals(rows_of(text, ["river"], 15))

    apart = rows_of(text, TOPIC_WORDS[0], 10, by_sentence=False)
    sentences = [text.fetch(each).n_unique(["document", "sentence_start"]) for each in (together, apart)]
    assert sentences[0] < 0.7 * sentences[1]


def test_leaders_are_the_eligible_words_whose_shift_most_exceeds_its_noise():
    shift = np.arange(2_000.0)
    screened = pl.DataFrame({"word": shift.astype(str), "period_from": "a", "period_to": "b", "shift": shift})
    screened = screened.with_columns(noise=pl.when(shift=1_998).then(500.0).otherwise(1.0))
    eligible = screened["word"].head(-1)
    assert choose_leaders(screened, eligible, 0.1).filter("is_leader")["shift"].to_list() == list(range(1997, 1797, -1))
    assert choose_leaders(screened, eligible, 0.001)["is_leader"].sum() == LEAST_LEADERS


def test_sgns_adds_half_as_many_leaders_again_by_the_product_of_the_two_ranks():
    ranks = np.arange(1, 1_001)
    screened = pl.DataFrame({"word": ranks.astype(str), "period_from": "a", "period_to": "b", "shift": -1.0 * ranks})
    screened, sgns_ranks = screened.with_columns(noise=0.0), np.random.default_rng(0).permutation(ranks)
    sgns = screened.select("word").with_columns(score=-1.0 * sgns_ranks)
    chosen = choose_leaders(screened, screened["word"], 0.1, sgns)["is_leader"].to_numpy()
    products, added = (ranks * sgns_ranks)[100:], chosen[100:]
    assert chosen[:100].all() and added.sum() == 50
    assert products[added].max() <= products[~added].min()


def test_a_leader_with_hardly_a_usage_left_keeps_the_screens_sample():
    counts = pl.DataFrame({"word": ["rare", "common"], "count": [8, 100]})
    plan = final_plan(counts["word"], counts["word"], counts, Contextual(model="sense", min_count=5))
    assert plan.rows() == [("rare", 0, 6), ("common", 10, 100)]


def test_a_usages_company_stays_within_its_sentence(text):
    drawn = rows_of(text, ["river"], 30)
    company, place = text.company(drawn).unique("row"), ["document", "sentence_start"]
    assert set(drawn["row"]) < set(company["row"])
    assert text.fetch(company).select(place).equals(text.fetch(drawn)[company["usage"]].select(place))


def test_the_forecast_grows_with_the_text_and_shrinks_with_the_cores():
    def longest(size, cores):
        return int(forecast([size, size], cores, 100).split(" minutes")[0].split()[-1])

    assert longest(10**8, 2) > longest(10**7, 2) > longest(10**7, 8)
    assert "under a minute" in forecast([10_000, 10_000], 2, 100)


def passages_encoded(site):
    return pl.read_parquet(site.root / "store/cache/passages/*/*.parquet")["key"]


@pytest.mark.slow
def test_every_word_is_screened_the_changed_one_leads_and_a_new_text_repeats_no_work(site, sense_encoder, monkeypatch):
    monkeypatch.setattr("lsc_platform.controls.leaders.LEAST_LEADERS", 3)
    site.add_texts()
    site.study(contextual={"model": str(sense_encoder)})
    built = site.run()
    assert "Reading the senses of every word" in built["target_words en"].record.metadata["forecast"]

    frequent = site.result("frequencies").filter(pl.col("count") >= 20).filter(pl.len().over("word") == 2)
    headline = site.result("ranked_change").filter(method="consensus")
    assert set(headline["word"]) == set(frequent["word"])
    assert headline.filter(pl.col("q_value") < 0.05).select("word", "rank", "moved").rows() == [(PLANTED, 1, "senses")]

    usages, place = site.result("usages"), ["word", "period", "document", "sentence_start"]
    screened = site.planner().latest().table("screen")
    seen_before = set(usages.join(screened, on=place, how="semi")["word"])
    leaders = set(site.result("leaders").filter("is_leader")["word"])
    assert PLANTED in leaders and PLANTED not in seen_before
    assert seen_before >= set(frequent["word"]) - leaders
    assert set(site.result("contextual_top")["word"]) == set(site.result("wic_pairs")["word"]) == leaders

    senses = site.result("senses").filter(pl.col("share") > 0.5, word=PLANTED).sort("period")
    assert usages.filter(word=PLANTED).group_by("period", "sense").len().join(senses, on=["period", "sense"]).select(
        (pl.col("len") == pl.col("usages")).all()
    ).item()  # fmt: skip
    for topic, (name, substitutes) in zip(TOPIC_WORDS, senses.select("name", "substitutes").rows(), strict=False):
        assert len(set(substitutes.split(", ")) & set(topic)) >= 3  # of five; a link word may lie among them
        assert name.startswith(substitutes.split(", ")[0])
    site.assert_columns_are_described()

    encoded = passages_encoded(site)
    site.add_texts(years=[1970])
    assert site.build("senses")["tokens en 1900-1999"].record.metadata["documents annotated now"] == 1
    now = passages_encoded(site)
    assert len(now) > len(encoded) and now.is_unique().all()


@pytest.mark.slow
def test_usages_are_published_at_once_and_again_with_their_senses(site, plain_encoder):
    site.add_texts()
    site.study(contextual={"model": str(plain_encoder), "targets": [PLANTED]})
    site.build("usages")
    plain = site.result("usages")
    site.build("senses")
    assert site.result("usages").drop("sense", "is_sure").equals(plain.drop("read_as"))
    site.study(contextual={"model": str(plain_encoder), "targets": ["river"]})
    site.build("usages")
    assert site.result("usages").columns == plain.columns
    assert set(site.result("usages")["word"]) == {"river"}
    assert not list(site.folder.results("study").rglob("*.edited-*"))


@pytest.mark.slow
def test_a_corpus_with_hardly_a_frequent_word_and_an_empty_screen_in_one_period_gets_its_report(site, sense_encoder):
    for year, sentences in {1750: 2, 1850: 10, 1950: 10}.items():
        site.add_texts(years=[year], sentences=sentences)
    site.study(periods="1700-1999 every 100 years", contextual={"model": str(sense_encoder)})
    site.run()
    assert set(site.result("ranked_change")["word"]) == {"the"}
