"""The user's phrases and variants."""

import polars as pl
import pytest

from lsc_platform.api import UserError, open_study
from lsc_platform.contextual.usages import plainly_spelt
from lsc_platform.lexicon.merges import Merge, apply_merges, phrase_merges, read_variants
from lsc_platform.lexicon.names import Wording
from lsc_platform_tests.support.corpora import SMALL_SGNS, made_up_text


def token_of(form, lemma=None, pos="NOUN"):
    return form, lemma or form, pos


def words_of(text, merges, kind="lemma"):
    """Tokens are form/lemma/POS, | ends a sentence, and one that starts with + touches the one before."""
    rows = [
        (0, number, *token_of(*token.split("/")))
        for number, sentence in enumerate(text.split("|"))
        for token in sentence.split()
    ]
    tokens = pl.DataFrame(rows, ["document", "sentence", "form", "lemma", "pos"], orient="row")
    end = pl.when(pl.col("form").str.starts_with("+")).then(1).otherwise(2).cum_sum()
    tokens = tokens.with_columns(pl.col("form", "lemma").str.strip_prefix("+"), start=end - 1, end=end)
    return Wording(kind, "en", merges=tuple(merges)).apply(tokens)["word"].drop_nulls().to_list()


def test_the_longest_phrase_wins_within_a_sentence_by_forms_or_lemmas():
    merges = phrase_merges(["Human Right", "human right council", "self-rule", "very very"], "en")
    text = "Human/human rights/right council human right human | right self - rule very very very"
    expected = ["human_right_council", "human_right", "human", "right", "self-rule", "very_very", "very"]
    assert words_of(text, merges) == expected
    assert words_of("human right human", merges, "lemma_pos") == ["human_right", "human_noun"]


def test_a_phrase_matches_where_the_annotator_cut_one_of_its_words():
    merges = phrase_merges(["cannot help", "联合国大会"], "en")
    text = "can +not help | can not help | cannot help | 联合国 +大会 | 联合 +国 +大会"
    assert words_of(text, merges) == ["cannot_help", "can", "not", "help", "cannot_help", "联合国大会", "联合国大会"]


@pytest.mark.parametrize(
    ("form", "variant", "word", "expected"),
    [
        ("Intrusted", "intrust", "entrust", "Entrusted"),
        ("civilising", "civilise", "civilize", "civilizing"),
        ("centred", "centre", "center", "centered"),
        ("centres", "centre", "center", "centers"),
        ("fulfilled", "fulfil", "fulfill", None),
        ("programmed", "programme", "program", None),
        ("left", "left", "leave", None),
    ],
)
def test_the_encoder_reads_a_variant_as_a_real_form_of_its_word(form, variant, word, expected):
    tokens = pl.DataFrame({"document": 0, "sentence": 0, "form": [form], "lemma": variant, "pos": "VERB"})
    tokens = tokens.with_columns(start=0, end=len(form))
    assert apply_merges(tokens, [Merge(variant, word)], "en")["read_as"].item() == expected


def test_variants_merge_spellings_and_keep_forms_apart():
    merges = [Merge("intrust", "entrust"), Merge("warming", "warming"), Merge("to day", "today")]
    text = "intrusted/intrust/VERB entrust/entrust/VERB Warming/warm/VERB warms/warm/VERB to day"
    assert words_of(text, merges, "lemma_pos") == ["entrust_verb", "entrust_verb", "warming_verb", "warm_verb", "today"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Intrust,entrust\nwarming,\n", [("intrust", "entrust"), ("warming", "warming")]),
        ("a,b\nb,c\n", [("a", "c"), ("b", "c")]),
        ("a,b\nb,a\n", "count as each other"),
        ("a,b\nA,c\n", "line 3: .* two different words"),
        (",b\n", "line 2: the variant is missing"),
    ],
)
def test_a_table_of_variants_is_read_or_refused_with_its_cause(site, rows, expected):
    path = site.write("variants.csv", f"variant,word\n{rows}")
    if isinstance(expected, str):
        with pytest.raises(UserError, match=expected):
            read_variants(path, "en")
    else:
        assert read_variants(path, "en") == expected


@pytest.mark.slow
def test_a_phrase_and_a_merged_word_are_units_in_both_routes(site, plain_encoder):
    for year in (*range(1850, 1860), *range(1950, 1960)):
        text = made_up_text(year, 0).replace("bank", "Grand\nBank")
        site.write(f"raw/en/{year}.txt", text.replace("harbour", "harbor") if year > 1900 else text)
    site.write("annotations/study/variants.csv", "variant,word\nharbor,harbour\nrivver.,river\n")
    contextual = {"model": str(plain_encoder), "targets": ["grand bank", "harbour"]}
    site.study(sgns=SMALL_SGNS, contextual=contextual, phrases=["no such thing"], controls={"shuffles": 0})
    site.build("ranked_change")
    site.build("concordance")
    ranked = site.result("ranked_change")
    for method in ("sgns", "contextual"):
        assert ranked.filter(method=method).select("word", "set_apart").row(0) == ("grand_bank", False)
    assert not {"bank", "grand", "harbor"} & set(site.result("frequencies")["word"])
    usages = site.planner().latest().table("usages")
    read = plainly_spelt(usages, "en").select(pl.col("sentence").str.slice("start", pl.col("end") - pl.col("start")))
    assert set(read.to_series()) == {"Grand Bank", "harbour"}
    assert set(usages["form"]) == {"Grand Bank", "harbour", "harbor"}
    results = open_study("study", site.root)
    assert results.find("Grand Bank") == [("en", "grand_bank")]
    assert len(results.search("bank")) == len(results.search("grand bank")) == len(results.search("grand_bank")) > 0
    assert 'do not occur: "no such thing", "rivver."' in str(results.failed_checks)


def test_the_encoder_reads_a_whole_phrase_that_has_a_variant_in_it():
    forms = ["harbor", "master"]
    tokens = pl.DataFrame({"document": 0, "sentence": 0, "form": forms, "lemma": forms, "pos": "NOUN"})
    tokens = tokens.with_columns(start=pl.Series([0, 7]), end=pl.Series([6, 13]))
    merged = apply_merges(tokens, [Merge("harbor", "harbour"), *phrase_merges(["harbour master"], "en")], "en")
    assert merged.select("extent", "read_as").row(0) == (2, "harbour master")


def test_a_contraction_is_one_form_and_two_lemmas_in_searches_and_phrases(site):
    words = ["1 président président NOUN", "2-3 du _ _", "2 de de ADP", "3 le le DET", "4 conseil conseil NOUN"]
    for year in (1850, 1950):
        lines = [*words, f"5 {year} {year} NUM"]
        site.write(f"raw/{year}.conllu", "".join(line.replace(" ", "\t") + "\t_" * 6 + "\n" for line in lines))
    french = {"sources": [{"format": "conllu", "path": "raw"}], "annotator": "source"}
    site.study(languages={"fr": french}, phrases=["président du conseil"])
    site.build("proposed_phrases")
    results = open_study("study", site.root)
    for query, found in {
        "du": "du",
        "président du conseil": "président du conseil",
        "de le conseil": "du conseil",
    }.items():
        assert results.search(query)["match"].to_list() == [found] * 2
    assert len(site.result("frequencies").filter(word="président_du_conseil")) == 2
