import polars as pl
import pytest

from lsc_platform.errors import UserError
from lsc_platform.ranking.flags import _fragments
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, made_up_text


@pytest.fixture
def noisy(site):
    for year in (*range(1850, 1862), *range(1950, 1962)):
        noise = f"The river of Heathcliff was 1234 by the wm. lake. A {'leaves' if year < 1900 else 'leave'} fell in the water. "
        burst = "The zebra of the river. " * (40 if year == 1850 else 1)
        site.write(f"raw/en/{year}.txt", f"{made_up_text(year, 0)} {noise * 3}{burst * 2}")
    site.study(sgns=SMALL_SGNS, controls={"shuffles": 0})
    site.build("ranked_change")
    return site


def test_a_short_word_of_the_dictionary_is_no_fragment_in_cyrillic_either():
    words = pl.DataFrame({"word": ["ум", "юг", "щг"]}).with_columns(
        lemma="word", pos=pl.lit("NOUN"), period=pl.lit("a"), count=20, per_million=20.0, before_stop=0
    )
    assert pl.concat(_fragments(words, "ru")).select("word", "flag").rows() == [("щг", "fragment")]


@pytest.mark.slow
def test_each_kind_of_noise_is_flagged_with_evidence_and_set_apart(noisy):
    flags = {(word, flag): evidence for _, word, flag, evidence in noisy.result("noise_flags").iter_rows()}
    assert flags["heathcliff", "name"].startswith("capitalised inside 100% of its sentences")
    assert flags["zebra", "few documents"] == "2 documents hold 80% of its uses in 1800-1899"  # 82 of 102
    assert {("1234", "numeral"), ("wm", "abbreviation")} <= flags.keys()
    assert not {PLANTED, "river", "the", "water", "leave"} & {word for word, _ in flags}
    ranked = noisy.result("ranked_change").filter(method="consensus")
    assert ranked["set_apart"].is_sorted()
    assert set(ranked.filter("set_apart")["word"]) == {word for word, _ in flags}


@pytest.mark.slow
def test_the_users_verdicts_win_and_survive_recomputation(noisy):
    sheet = noisy.write(
        "annotations/study/words.csv",
        f"My verdicts\nWord;Verdict\nHeathcliff;KEEP\n{PLANTED};noise\nzebra;\nzebar;keep\n",
    )
    before = sheet.read_bytes()
    (rebuilt,) = noisy.build("ranked_change").values()
    assert [check.finding.split(".")[0] for check in rebuilt.record.checks if not check.passed] == [
        "Verdicts on words that en lacks: zebar"
    ]
    noisy.study(sgns=SMALL_SGNS, controls={"shuffles": 0}, seed=5)
    noisy.build("ranked_change")
    apart = dict(noisy.result("ranked_change").select("word", "set_apart").rows())
    assert (apart["heathcliff"], apart[PLANTED], apart["zebra"]) == (False, True, True)
    assert sheet.read_bytes() == before
    noisy.write("annotations/study/words.csv", "word,verdict\nzebra,maybe\n")
    with pytest.raises(UserError, match='line 2: "maybe" is no verdict'):
        noisy.build("ranked_change")


def test_a_wrong_lemma_is_flagged_and_a_new_plural_is_not(site):
    for year, (odd, sanction) in {1850: ("tbe", "sanction"), 1950: ("tree", "sanctions")}.items():
        site.write(f"raw/{year}.vrt", f"{odd}\ttree\tNOUN\n{sanction}\tsanction\tNOUN\n" * 20)
    english = {"sources": [{"format": "vertical", "path": "raw"}], "annotator": "source"}
    site.study(languages={"en": english}, sgns=SMALL_SGNS)
    site.build("noise_flags")
    assert site.result("noise_flags").select("word", "flag").rows() == [("tree_noun", "forms differ")]


def test_an_ordinary_word_loses_its_name_uses_and_is_not_flagged(site):
    shared = "We thank God for the house, and we go to the Government in Washington. "
    early = "They saw the Government and a government at the house of Mr. Field in the field. "
    late = "They saw the White House and a government, and then they spoke to Field about the field. "
    for year in (*range(1850, 1856), *range(1950, 1956)):
        site.write(f"raw/en/{year}.txt", f"{(shared + (early if year < 1900 else late)) * 4}{year}")
    site.study(sgns=SMALL_SGNS)
    site.build("noise_flags")
    assert set(site.result("noise_flags").filter(flag="name")["word"]) == {"washington"}
    assert site.result("name_uses").select("word", "count").rows() == [("field", 24), ("house", 24)]
    counts = site.result("frequencies").filter(pl.col("word").is_in(["government", "house"]))
    assert counts.sort("word", "period")["count"].to_list() == [72, 48, 48, 24]


def test_a_noun_that_has_a_capital_in_every_period_keeps_its_uses(site):
    text = "We all pray to God for the rain and the corn, and we all thank God, but they pray to a god of the sun. "
    for year in (1850, 1950):
        site.write(f"raw/en/{year}.txt", f"{text * 10}{year}")
    site.study(sgns=SMALL_SGNS)
    site.build("noise_flags")
    assert site.result("frequencies").filter(word="god")["count"].to_list() == [30, 30]
    assert "god" not in site.result("noise_flags")["word"]


def test_a_text_that_gives_every_noun_a_capital_keeps_its_nouns(site):
    site.write("raw/en/1850.txt", "We love Liberty and Justice, and the Publick Good of Men. " * 20)
    site.write("raw/en/1950.txt", "We love liberty and justice, and the public good of men. " * 20)
    site.study()
    site.build("frequencies")
    assert site.result("frequencies").filter(word="liberty")["count"].to_list() == [20, 20]


def test_a_lemma_that_the_tagger_made_up_or_left_inflected_is_doubtful(site):
    tokens = "hoping\thopp\tVERB\nwent\twent\tVERB\nwalked\twalk\tVERB\nzorbs\tzorbs\tNOUN\n"
    for year in (1850, 1950):
        site.write(f"raw/{year}.vrt", tokens * 20 + f"{year}\t{year}\tNUM\n")
    site.study(languages={"en": {"sources": [{"format": "vertical", "path": "raw"}], "annotator": "source"}}, sgns={})
    site.build("noise_flags")
    doubtful = dict(site.result("noise_flags").filter(flag="doubtful lemma").select("word", "evidence").rows())
    assert doubtful.keys() == {"hopp_verb", "went_verb"}
    assert 'a form of "go"' in doubtful["went_verb"]
