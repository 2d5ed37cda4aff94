"""The small inputs in ../shared/cases, each modelled on real files, with their right values."""

import re
import shutil

import pytest

from lsc_platform.errors import UserError
from lsc_platform_tests.support.needs import SHARED, require, require_pipeline

pytestmark = pytest.mark.slow

# The words that the earlier period has, and a pattern that no word of either period matches.
WORDS = {
    "coha-nul-lemma": ("miller_noun snorled_verb", "q!"),
    "conllu-plus": ("miller_noun", r"\*"),
    "gutenberg-boilerplate": ("miller", "gutenberg|ebook|electronic|licence|donation|trademark"),
    "gutenberg-underscores": ("very horse house", "_"),
    "jsonl-cut-emoji": ("happy today", r"\W"),
    "long-s": ("say horse must stay house", "ſ"),
    "lookup-capitalised": ("gemeinsam schön", "gemeinsame|schönes"),
    "lookup-drops-negation": ("not", "n't"),
    "lookup-wrong-lemmas": ("go think play grow develop fix mix thief swear", "gan|thinke|playe|thieve"),
    "soft-hyphen": ("government garden", "^(govern|ming|gar|den)$"),
    "spacy-curly-apostrophe": ("be_aux will_aux have_aux", "’"),
    "tcp-gap-in-word": ("miller eat", "^(bead|sore|b|ead|s|ore)$"),
    "tei-lb-hyphen": ("regierung wohnung und", "^(regie-|rung|woh-|nung|hausund)$"),
    "tei-plus-lemmas": ("dar_verb de_adp eu_pron o_det", r"\+"),
    "tei-unannotated-headings": ("sitting_noun open_verb", "harbour"),
    "text-cell-not-a-string": ("first second next", "nsecond"),
    "text-line-end-hyphen": ("government railway well-known", "^(govern-|ming|rail-|way|well-|know)$"),
    "turkish-i": ("ışık ırmak", "\u0307|^işık|^irmak"),
    "vrt-pipe-lemmas": ("häst_noun äta_verb hafre_noun", r"\|"),
    "chinese-unsegmented": ("经济 学校", "^.{5}"),
}
# Each document's year, in the order of their names.
YEARS = {
    "blank-metadata-row": [1850, None, None, 1950],
    "conllu-date-before-newdoc": [1850, 1950, 1850],
    "date-spellings": [1850, 1950, 1850, 1885, 1995],
    "eltec-date-in-digital-source": [1856, 1850, 1910, 1852],
    "epoch-dates": [2010, 2020],
    "file-number-beats-year-folder": [1850] * 4 + [1950] * 4,
    "gutenberg-number-as-year": [1820, None, 1920, None],
    "placeholder-years": [None, None, 1850, 1860, 1950, 1960, None],
    "table-dated-by-name": [1820, 1920],
    "tei-apparatus": [1763],
    "tei-first-publication": [1820, 1920, 1812],
    "tei-letter-dated-by-edition": [1850, 1850, 1950],
    "tei-open-date": [None],
    "vrt-datefrom": [1820, 1915, 1920],
    "vrt-named-columns": [1850],
}
REFUSALS = {"tsv-quotes-merge-rows": r"a\.tsv, line 2", "vrt-extra-column": "`columns`"}


def copy_case(site, name):
    folder = SHARED / "cases" / name
    require(folder.is_dir(), "needs ../shared/cases")
    shutil.copytree(folder / "raw", site.root / "raw")
    site.write("studies/study.toml", (folder / "study.toml").read_bytes())
    if "spacy" in name:
        require_pipeline("en_core_web_sm")


@pytest.mark.parametrize("name", WORDS)
def test_words(site, name):
    copy_case(site, name)
    site.build("frequencies")
    (present, absent), found = WORDS[name], site.result("frequencies")
    assert set(present.split()) <= set(found.filter(period=site.planner().study.periods[0])["word"])
    assert not [word for word in found["word"] if re.search(absent, word)]


@pytest.mark.parametrize("name", ["long-s", "spacy-curly-apostrophe"])
def test_two_printings_give_the_same_counts(site, name):
    copy_case(site, name)
    site.build("frequencies")
    earlier, later = (each.select("word", "count") for each in site.result("frequencies").partition_by("period"))
    assert earlier.equals(later)


@pytest.mark.parametrize("name", YEARS)
def test_years(site, name):
    copy_case(site, name)
    site.build("corpus")
    assert site.result("documents").sort("name")["year"].to_list() == YEARS[name]


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals(site, name):
    copy_case(site, name)
    with pytest.raises(UserError, match=REFUSALS[name]):
        site.build("corpus")


def test_sentence_elements(site):
    copy_case(site, "vrt-sentence-tags")
    site.build("corpus_summary")
    assert site.result("corpus_summary")["sentences"][0] == 3


@pytest.mark.parametrize(
    ("name", "periods", "annotator"),
    [("placeholder-years", ["1850-1860", "1950-1960"], "en_core_web_sm"), ("chinese-unsegmented", ["1850", "1950"], "lookup")],
)  # fmt: skip
def test_new(site, name, periods, annotator):
    copy_case(site, name)
    require_pipeline("en_core_web_sm")
    site.lsc("new", "proposed", site.root / "raw")
    study = site.planner("proposed").study
    assert (study.periods, [each.annotator for each in study.languages.values()]) == (periods, [annotator])
