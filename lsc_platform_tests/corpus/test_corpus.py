"""From files to the token table, in real runs."""

import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsc_platform.corpus.annotation import annotate_texts
from lsc_platform.corpus.annotators.passages import MAX_PASSAGE_CHARACTERS, passages
from lsc_platform.corpus.token_shards import write_tokens
from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.errors import UserError
from lsc_platform.store.cache import TOKENS, Cache
from lsc_platform.study.folder import DataFolder
from lsc_platform_tests.support.corpora import made_up_text
from lsc_platform_tests.support.formats import tei


def one_source(site, annotator="lookup", extra=None, **source):
    site.study(languages={"en": {"sources": [source], "annotator": annotator} | (extra or {})})


def failed_checks(artefact):
    return {check.name for check in artefact.record.checks if not check.passed}


def test_every_document_left_out_is_counted_with_its_reason(site):
    rows = [
        "1950,a,Old words.",
        "1850,a,Old words.",
        "1951,A,The null nan NA.",
        ",a,No date.",
        "1700,a,Early.",
        "1850,a, ",
        "1850,b,Other.",
    ]
    site.write("raw/t.csv", "\n".join(["date,genre,text", *rows]))
    one_source(site, format="table", path="raw/t.csv", where={"Genre": "a"})
    site.build("corpus_summary")
    reasons = {
        "line 2": "duplicate",
        "line 5": "undated",
        "line 6": "outside the periods",
        "line 7": "empty",
        "line 8": "filtered out",
    }
    assert site.result("left_out").select("name", "reason").rows() == [
        (f"t.csv, {line}", why) for line, why in reasons.items()
    ]
    assert site.result("corpus_summary").select("documents", "tokens").rows() == [(1, 2), (1, 4)]
    assert {"null", "nan", "na"} <= set(site.result("frequencies")["word"])


def test_a_filter_on_metadata_that_no_document_has_is_an_error(site):
    site.write("raw/t.csv", "date,genre,text\n1850,a,Words.")
    one_source(site, format="table", path="raw/t.csv", where={"gnere": "a"})
    with pytest.raises(UserError, match=r'no document has the metadata "gnere".*genre'):
        site.build("corpus")


def test_a_metadata_table_beats_the_name_and_sources_may_be_assigned_outright(site):
    site.write("raw/a/1999_x.txt", "First text.")
    site.write("raw/a/1850_no_row.txt", "Second text.")
    site.write("raw/a/meta.csv", "File Name;Year\n1999_X;44 BC")
    site.write("raw/b/anything.txt", "Third text.")
    sources = [
        {"format": "text", "path": "raw/a", "metadata": "raw/a/meta.csv"},
        {"format": "text", "path": "raw/b/*.txt", "period": "late"},
    ]
    site.study(periods=["100BC-1900", "late"], languages={"en": {"sources": sources}})
    built = site.build("corpus")
    assert built["corpus en 100BC-1900"].table().select("name", "year").rows() == [("1999_x.txt", -44)]
    assert built["corpus en late"].table()["name"].to_list() == ["anything.txt"]
    assert built["corpus en late"].table("left_out")["reason"].to_list() == ["undated"]


def test_one_malformed_document_among_thousands_is_named_with_its_line(site):
    lines = [f'{{"date": {1850 + number % 100}, "text": "Text {number}."}}' for number in range(3000)]
    lines[1999] = '{"date": "3/4/52", "text": "Text."}'
    site.write("raw/t.jsonl", "\n".join(lines))
    one_source(site, format="table", path="raw/t.jsonl")
    with pytest.raises(UserError, match=r't\.jsonl, line 2000: the year of "3/4/52" is unclear'):
        site.build("corpus")


def test_corpus_checks_pass_on_a_sound_corpus_and_each_can_fail(site):
    site.add_texts()
    site.study()
    assert not any(map(failed_checks, site.build("tokens").values()))
    french = "Le cafÃ© est dans la maison de mon pÃ¨re, et nous ne sommes pas encore arrivés chez lui. "
    site.write("raw/en/1880.txt", french * 6_000)
    for number in range(5):
        site.write(f"raw/en/undated_{number}.txt", made_up_text(0, number))
    site.study(periods=["1800-1899", "1900-1999", "2000-2010"])
    with pytest.raises(UserError, match=r"en has no document in 2000-2010.*Change the study's periods"):
        site.run("tokens")
    built = site.latest()
    assert failed_checks(built["corpus en 1800-1899"]) == {
        "no_document_dominates",
        "documents_are_dated",
        "language_is_right",
        "text_is_not_garbled",
    }
    assert "periods_are_balanced" in failed_checks(built["corpus en 1900-1999"])
    assert "has_documents" in failed_checks(built["corpus en 2000-2010"])


def test_offsets_that_miss_their_token_are_counted(tmp_path):
    texts = pl.DataFrame({"document": pl.Series([0], dtype=pl.UInt32), "text": ["one two"]})
    texts.write_parquet(tmp_path / "texts.parquet")
    cache = Cache.of(DataFolder(tmp_path), TOKENS)
    cache.put(["key"], [annotate_texts([("key", "one  two")], "lookup", "en")])
    paths = tmp_path / "texts.parquet", tmp_path / "tokens.parquet"
    written = write_tokens(*paths, cache.index(), {0: "key"}, None, pl.DataFrame(), "en")
    assert (written.tokens, written.missed) == (2, 1)


def test_text_without_the_sources_lemmas_needs_a_named_fallback(site):
    annotated = '<p><s><w lemma="OWN" pos="NOUN">dogs</w></s></p>'
    site.write("raw/a.xml", tei(f"<p>Cats slept.</p>{annotated}<p>Mice.</p>"))
    site.write("raw/b.xml", tei(annotated, "<bibl><date>1950</date></bibl>"))
    one_source(site, "source", format="tei", path="raw")
    with pytest.raises(UserError, match=r"a\.xml: 67% of its text has no lemmas.*fallback_annotator"):
        site.build("tokens")
    one_source(site, "source", {"fallback_annotator": "lookup"}, format="tei", path="raw")
    tokens = pl.read_parquet(shard_paths(site.build("tokens")["tokens en 1800-1899"].path))
    assert tokens.select("sentence", "lemma").rows() == [
        (0, "cat"),
        (0, "sleep"),
        (0, "."),
        (1, "own"),
        (2, "mouse"),
        (2, "."),
    ]


def test_everything_missing_is_reported_before_any_work(site):
    site.add_texts()
    missing = {"sources": [{"format": "tei", "path": "raw/novels"}], "annotator": "xx_no_such_pipeline"}
    english = {"sources": [{"format": "text", "path": "raw/en"}]}
    site.study(
        languages={"en": english, "fr": missing},
        downloads=[{"url": "http://127.0.0.1/a.zip", "path": "raw/novels"}],
    )
    with pytest.raises(UserError, match=r"(?s)lsc fetch study.*python -m spacy download xx_no_such_pipeline"):
        site.run()
    assert not site.versions()


def test_frequencies_count_words_and_documents(site):
    site.write("raw/en/1850.txt", "Dogs chase dogs, and cats.")
    site.write("raw/en/1851.txt", "A dog!")
    site.write("raw/en/1950.txt", "Cats.")
    site.study()
    site.build("frequencies")
    early = site.result("frequencies").filter(period="1800-1899").select("word", "count", "documents")
    assert early.rows() == [("dog", 3, 2), ("a", 1, 1), ("and", 1, 1), ("cat", 1, 1), ("chase", 1, 1)]


TEXTS = st.lists(
    st.sampled_from([*"ab É.!'’-,(😀5", "\n", "\n\n", "\t", "\u00a0", "\u2028", "\x0c", "--", "l'eau", "x" * 2600])
).map("".join)


@given(TEXTS)
def test_passages_are_short_and_lose_only_white_space(text):
    found = list(passages(text))
    assert all(len(each.text) <= MAX_PASSAGE_CHARACTERS for each in found)
    assert all(text[each.offset :][: len(each.text)].split() == each.text.split() for each in found)
    assert "".join("".join(each.text for each in found).split()) == "".join(text.split())


@pytest.mark.parametrize("annotator", ["lookup", "blank:fr"])
@given(TEXTS)
@pytest.mark.slow
def test_any_annotators_offsets_point_at_its_tokens(annotator, text):
    tokens = annotate_texts([("key", text)], annotator, "fr")
    spans = [text[start:end] for start, end in tokens.select("start", "end").rows()]
    assert [re.sub(r"\W", "", each) for each in spans] == [re.sub(r"\W", "", each) for each in tokens["form"]]
    assert tokens["start"].is_sorted()
    assert tokens["sentence"].is_sorted()
