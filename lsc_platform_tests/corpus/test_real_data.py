"""Real files of every format, and real spaCy pipelines."""

import gzip
import json
import re
import shutil

import numpy as np
import pytest
from lxml import etree

from lsc_platform.corpus.annotation import annotate_texts
from lsc_platform.corpus.annotators.passages import passages
from lsc_platform.corpus.readers.polish_layers import read_ccl, read_nkjp
from lsc_platform.corpus.sources import list_files
from lsc_platform.corpus.typography import plain_spelling
from lsc_platform.evaluation.dwug import read_dwug
from lsc_platform.evaluation.gold_words import read_gold
from lsc_platform.evaluation.mcl_wic import read_pairs
from lsc_platform.study.schema import Source
from lsc_platform_tests.support.formats import read, sentences_of, sitting_text
from lsc_platform_tests.support.needs import require_pipeline

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("code", "pipeline"),
    [
        ("eng", "en_core_web_sm"),
        ("fra", "fr_core_news_md"),
        ("spa", "es_core_news_md"),
        ("pol", "pl_core_news_md"),
    ],
)
def test_lemmas_and_tags_agree_with_the_full_pipeline(real, code, pipeline):
    import spacy

    require_pipeline(pipeline)
    novels = sorted((real(f"ELTeC-{code}") / "level1").glob("*.xml"))[2:18:4]
    text = "\n\n".join(read("tei", path)[0].text[20_000:35_000] for path in novels)
    found = list(passages(plain_spelling(text, pipeline[:2])))
    full = [
        (token.lemma_, token.pos_)
        for doc in spacy.load(pipeline).pipe(each.text for each in found)
        for token in doc
        if not token.is_space
    ]
    ours = annotate_texts([("", text)], pipeline, pipeline[:2]).select("lemma", "pos").rows()
    assert np.mean([first == second for first, second in zip(ours, full, strict=True)]) >= 0.995


def test_english_rules_that_read_two_tokens_hold_only_where_those_stand_together():
    import spacy

    require_pipeline("en_core_web_sm")
    texts = ["It is John's. Let it be", "Let's go, y'all: there is a way and it ain't far. Let", "'s gonna be all."]
    full = [(token.lemma_, token.pos_) for doc in spacy.load("en_core_web_sm").pipe(texts) for token in doc]
    assert ("us", "PRON") in full
    assert annotate_texts([("", "\n\n".join(texts))], "en_core_web_sm", "en").select("lemma", "pos").rows() == full


def test_eltec_novels_get_the_years_of_the_collections_own_table(real):
    folder = real("ELTeC-eng")
    rows = [
        line.split("\t") for line in (folder / "ELTeC-eng_metadata.tsv").read_text(encoding="utf-8").splitlines()[1:]
    ]
    for row in rows[::12]:
        (document,) = read("tei", folder / "level1" / f"{row[1]}.xml")
        assert document.date[:4] == row[10][:4]
        assert len(document.text.split()) == pytest.approx(int(row[16]), rel=0.05)  # theirs has front matter too


def test_the_1919_sitting_keeps_its_speech_and_loses_its_stage_notes(real):
    path = real("formats") / "ppc-1919" / "text_structure.xml"
    (document,) = read("ppc", path)
    utterances = [" ".join(each.text.split()) for each in etree.parse(path).iter("{*}u")]
    assert all(text in document.text for text in utterances if text.count("(") == text.count(")") and text[0] != "(")
    assert not [line for line in document.text.split("\n\n") if re.fullmatch(r"\([^()]*\)\.?", line)]
    assert f"{utterances[19]} {utterances[21]}" in document.text  # one sentence around a stage note


def test_sejm_corpus_sittings_are_dated_and_no_sentence_ends_at_an_abbreviation(real):
    require_pipeline("pl_core_news_md")
    paths = sorted((real("formats") / "psc-1991").glob("*/text_structure.xml"))
    documents = [read("ppc", path)[0] for path in paths]
    assert [each.date for each in documents] == [
        re.search("<date>(.*)</date>", path.with_name("header.xml").read_text())[1] for path in paths
    ]
    found = [
        each
        for document in documents
        for each in passages(document.text)
        if re.search(r" (p|art|ul|prof)\. ", each.text)
    ][:60]
    assert len(found) > 20
    text = "\n\n".join(each.text for each in found)
    ends = annotate_texts([("", text)], "pl_core_news_md", "pl").group_by("sentence").last()["end"]
    assert not [end for end in ends if re.search(r" (p|art|ul|prof)\. $", text[end - 6 : end + 1])]


def test_real_nkjp_and_ccl_layers(real, site):
    folder = real("formats") / "nkjp-and-ccl"
    layer = folder / "pst" / "00121121" / "ann_morphosyntax.xml.gz"
    raw = gzip.decompress(layer.read_bytes()).decode()
    chosen = [each.split(":")[0] for each in re.findall(r'"interpretation">\s*<string>(.*?)<', raw)]
    assert [lemma.split(":")[0] for _, lemmas, _ in read_nkjp(layer) for lemma in lemmas] == chosen
    sentences = [" ".join(forms) for forms, _, _ in read_ccl(folder / "00099883.xml")]
    shutil.copy(folder / "00099883.xml", site.write("anno.ccl", ""))
    (document,) = read("ppc", site.write("text_structure.xml", sitting_text([("a", each) for each in sentences])))
    assert document.tokens.lemma == re.findall(
        '(?s)<tok>.*?disamb="1"><base>(.*?)<', (folder / "00099883.xml").read_text(encoding="utf-8")
    )


def test_parlamint_plain_and_annotated_give_the_same_text(real, site):
    files = list_files(Source(format="tei", path=str(real("formats") / "ParlaMint-PL")), site.folder)
    documents = {file.path: document for file in files for document in read("tei", file.path)}
    assert len(documents) == 5
    for path, annotated in documents.items():
        (plain,) = read("tei", path.with_name(path.name.replace(".ana", "")))
        assert plain.date == annotated.date == path.name.split("_")[1][:10]
        assert "".join(plain.text.split()) == "".join(annotated.text.split())
        assert len(sentences_of(annotated)) == path.read_text(encoding="utf-8").count("<s ")


def test_eltec_level_2_and_conllu(real):
    novels = list((real("ELTeC-pol") / "level2").iterdir())
    assert len(novels) == 2
    for path in novels:
        assert read("tei", path)[0].tokens.lemma == [
            each.get("lemma") for each in etree.parse(path).find(".//{*}body").iter("{*}w", "{*}pc")
        ]
    path = real("formats") / "ud-polish-pud" / "pl_pud-ud-test.conllu"
    (document,) = read("conllu", path)
    stated = re.findall("# text = (.*)", path.read_text(encoding="utf-8"))
    assert len(sentences_of(document)) == len(stated) == 1000
    assert all(" ".join(text.split()) in document.text for text in stated)


def test_gold_sets(real):
    gold = real("gold")
    for name, words in {"dwug_en": 46, "dwug_es": 100, "nor_dia_change/subset1": 40}.items():
        data = read_dwug(gold / name)
        assert len(data.gold) == data.usages["word"].n_unique() == words
        assert set(data.gold["word"]) == set(data.usages["word"])
    assert len(read_gold(gold / "semeval2020" / "semeval2020_ulscd_eng")) == 37
    wic_sets = list((gold / "mcl_wic").rglob("test.*.data"))
    assert wic_sets
    for path in wic_sets:
        usages, different = read_pairs(path, None)
        assert len(usages) == 2 * len(different) == 2 * len(json.loads(path.read_bytes()))
