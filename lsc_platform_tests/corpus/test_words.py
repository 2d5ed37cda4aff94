"""One text gives the same words however it was printed or typed, and `lookup` gives real lemmas."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordfreq import top_n_list

from benchmarks.lemmas import compare
from lsc_platform.contextual.usages import plainly_spelt
from lsc_platform.corpus.annotation import annotate_texts
from lsc_platform.corpus.annotators import availability
from lsc_platform.corpus.annotators.readings import english_readings
from lsc_platform.corpus.dictionary import frequency
from lsc_platform.corpus.typography import plain_form, plain_word
from lsc_platform.errors import UserError
from lsc_platform.lexicon.words import match_words
from lsc_platform_tests.support.needs import require_pipeline

CLEAN = "The first government of the house didn't find that it's a well-known affair."
PRINTINGS = [
    ("s", "ſ"), ("fi", "ﬁ"), ("ff", "ﬀ"), ("'", "’"), ("government", "govern-\nment"), ("house", "_house_"),
    ("government", "gov\u00adern\u00adment"), ("government", "govern¬\n  ment"), ("well-known", "well-\nknown"),
    (" of ", "\u00a0of  "), ("that ", "that\n"), ("'", "&#8217;"), ("find", "<i>find</i>"),
]  # fmt: skip


def lemmas(text, language="en", annotator="lookup"):
    found = annotate_texts([("", text)], annotator, language)["lemma"]
    return " ".join(plain_word(lemma, language) for lemma in found if any(map(str.isalnum, lemma)))


@pytest.mark.parametrize("annotator", ["lookup", "en_core_web_sm"])
@given(st.lists(st.sampled_from(PRINTINGS), unique=True))
@pytest.mark.slow
def test_any_printing_gives_the_same_tokens_with_exact_offsets(annotator, printings):
    if annotator != "lookup":
        require_pipeline(annotator)
    printed = CLEAN
    for plain, odd in printings:
        printed = printed.replace(plain, odd)
    clean, tokens = (annotate_texts([("", text)], annotator, "en") for text in (CLEAN, printed))
    assert tokens.drop("start", "end").equals(clean.drop("start", "end"))
    spans = [plain_form(printed[start:end], "en") for start, end in tokens.select("start", "end").rows()]
    assert [span.strip() for span in spans] == tokens["form"].to_list()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "He has gone, thinking thieves swore.", "he have go think thief swear"),
        ("en", "I don't, she won't, they cannot.", "i do not she will not they can not"),
        ("en", "She was playing and they grew zorblings.", "she be play and they grow zorblings"),
        ("de", "Schönes Wetter kam. Haus-\nund Gartenarbeit", "schön wetter kommen haus- und gartenarbeit"),
        ("en", "A wicked man lov'd a public meeting; I dont.", "a wicked man love a public meeting i do not"),
        ("en", "govern-\n[Pg 17]\nment¹ [Illustration]", "government"),
        ("de", "Wir lieben den Dichter Goethe.", "wir lieben der dichter goethe"),
        ("fr", "Tu es à Paris cet été.", "toi être à paris ce été"),
        ("de", "die Regie-\nrung fuͤr", "der regierung für"),
        ("fr", "L’homme qu’il aimait a du cœur.", "le homme que il aimer avoir du coeur"),
        ("tr", "Işık ışık İş", "ışık ışık iş"),
        ("no", "husene", "hus"),
        ("hr", "kućama", "kuća"),
        ("sr", "kućama", "kuća"),
        ("zh", "我们在北\n京学习历史。", "我们 在 北京 学习 历史"),
        ("ja", "学校へ行きました。", "学校 へ 行く ます た"),
    ],
)
def test_lookup(language, text, expected):
    assert lemmas(text, language) == expected


@pytest.mark.parametrize("code", ["en", "de", "fr"])
def test_lookup_beats_simplemma_on_a_treebank(real, code):
    table = compare(real("ud-pud") / f"{code}_pud-ud-test.conllu")
    assert (table["ours"] == table["gold"]).mean() > (table["simplemma"] == table["gold"]).mean() + 0.005


@pytest.mark.slow
def test_the_demos_commonest_words_are_words(site):
    from lemminflect import getAllLemmas

    site.build("frequencies", "demo")
    totals = site.result("frequencies", "demo").group_by("word").agg(pl.sum("count")).sort("count", "word")
    words = [word for word in totals["word"][-2000:] if word.isalpha()]
    assert [word for word in words if frequency(word, "en") < 1e-6 and not getAllLemmas(word)] == []


@pytest.mark.slow
def test_english_readings_are_lemminflects_own():
    from lemminflect import getAllLemmas

    for form in top_n_list("en", 20_000):
        assert english_readings(form) == {tag.lower(): set(lemmas) for tag, lemmas in getAllLemmas(form).items()}


def test_an_encoder_reads_the_plain_spelling():
    usages = pl.DataFrame({"sentence": ["The ﬁrſt govern- ment’s _own_"], "start": [9], "end": [21]})
    assert plainly_spelt(usages, "en").row(0) == ("The first government's own", 10, 20)


def test_a_word_is_found_as_the_user_spells_it():
    words = ["coeur", "ışık", "være"]
    found = match_words(["Cœur", "IŞIK", "VÆRE"], pl.DataFrame({"word": words, "lemma": words}))
    assert list(found.values()) == [[word] for word in words]


def test_the_annotator_that_is_proposed(monkeypatch):
    require_pipeline("en_core_web_sm")
    proposed = [availability.best_annotator(code) for code in ("en", "no", "hr", "sr", "zh", "ja", "xh")]
    assert proposed == ["en_core_web_sm", *["lookup"] * 5, "blank:xx"]
    with pytest.raises(UserError, match="without spaces"):
        availability.best_annotator("th")
    monkeypatch.setitem(availability.SEGMENTERS, "ja", availability.SEGMENTERS["ja"]._replace(packages=("absent",)))
    with pytest.raises(UserError, match="pip install absent"):
        availability.best_annotator("ja")
