"""One contract for every format, then what is particular to each."""

import gzip
import unicodedata

import pytest

from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.document import PART_CHARACTERS
from lsc_platform.corpus.readers import READERS
from lsc_platform.corpus.reading import files_to_read, read_file
from lsc_platform.corpus.sources import list_files
from lsc_platform.errors import UserError
from lsc_platform.study.schema import Source
from lsc_platform_tests.support.formats import ANNOTATED, PLAIN, SENTENCES, TEXT, read, sentences_of

SAMPLES = PLAIN | ANNOTATED
SAVED_AS = {
    "clean": ("", lambda text: text.encode(), "utf-8"),
    "gzip": (".gz", lambda text: gzip.compress(text.encode()), "utf-8"),
    "Windows": ("", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), "utf-8"),
    "NFD": ("", lambda text: unicodedata.normalize("NFD", text).encode(), "utf-8"),
    "cp1250": ("", lambda text: text.encode("cp1250"), "cp1250"),
}


def read_sample(site, name, suffix, save, encoding):
    kind, files = SAMPLES[name]
    for file, text in files.items():
        site.write(f"raw/{file}{suffix}", save(text))
    source = Source(format=kind, path="raw", encoding=encoding)
    (file,) = files_to_read(source, site.folder, list_files(source, site.folder))
    return list(read_file(file))


def test_every_format_has_a_sample():
    assert {kind for kind, _ in SAMPLES.values()} == set(READERS)


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_the_dated_document_however_it_was_saved(site, name, saved):
    (document,) = read_sample(site, name, *SAVED_AS[saved])
    assert parse_year(document.date) == 1851
    if name in PLAIN:
        assert (document.text, document.tokens) == (TEXT, None)
    elif name == "lines":
        assert sentences_of(document) == [[(lemma, lemma, None) for _, lemma, _ in each] for each in SENTENCES]
    else:
        assert sentences_of(document) == SENTENCES


@pytest.mark.parametrize("name", SAMPLES)
def test_another_encoding_is_refused_and_never_garbled(site, name):
    with pytest.raises(UserError, match=r"raw/.*`encoding`"):
        read_sample(site, name, "", lambda text: text.encode("cp1250"), "utf-8")


@pytest.mark.parametrize("name", SAMPLES)
def test_a_cut_off_compressed_file_is_refused(site, name):
    with pytest.raises(UserError, match=r"raw/.*cannot be read"):
        read_sample(site, name, ".gz", lambda text: gzip.compress(text.encode())[:-12], "utf-8")


def test_conllu_documents_contractions_and_empty_nodes(site):
    rows = [
        "1-2 du _ _",
        "1 de de ADP",
        "2 le le DET",
        "2.1 x x X",
        "3-4 chciałby _ _",
        "3 chciał chcieć VERB",
        "4 by by AUX",
    ]
    tokens = "".join("\t".join(row.split() + ["_"] * 6) + "\n" for row in rows)
    path = site.write("a.conllu", f"# newdoc id = a\n# Date = 1850\n# author = B\n{tokens}\n# newdoc id = b\n{tokens}")
    first, second = read("conllu", path)
    assert (first.text, first.date, first.metadata["author"]) == ("du chciałby", "1850", "B")
    assert [token[:2] for token in sentences_of(first)[0]] == [
        ("du", "de"),
        ("du", "le"),
        ("chciał", "chcieć"),
        ("by", "by"),
    ]
    assert (second.label, second.date) == ("b", "")


def test_vertical_columns_are_a_setting_and_other_tagsets_become_upos(site):
    cwb = site.write(
        "a.vrt",
        '<text id="t" date="1850">\n<s>\nDogs\tNNS\tdog\nran\tVBD\trun\n<g/>\n.\tSENT\t.\n</s>\n</text>\n',
    )
    coha = site.write("b.txt", "@@7321\t\tfo\nDogs\tdog\tnn2\nran\trun\tvvd_vvn@\n.\t.\ty\nGo\tgo\tvv0\n")
    expected = [("Dogs", "dog", "NOUN"), ("ran", "run", "VERB"), (".", ".", "PUNCT")]
    (document,) = read("vertical", cwb, columns=["word", "pos", "lemma"])
    assert (sentences_of(document), document.text) == ([expected], "Dogs ran.")
    assert sentences_of(read("vertical", coha)[0]) == [expected, [("Go", "go", "VERB")]]


def test_vertical_columns_in_another_order_are_refused(site):
    with pytest.raises(UserError, match=r"the pos column holds no tags.*`columns`"):
        read("vertical", site.write("a.vrt", "king\tNN\tking\nran\tVBD\trun\n" * 20))


def conllu_word(form, extra=""):
    return f"1\t{form}\t{form}\tNOUN\t_\t_\t0\t_\t_\t_{extra}\n\n"


def test_conllu_comments_belong_to_the_sentence_below_in_any_order(site):
    text = f"# year = 1850\n# newdoc id = a\n{conllu_word('a')}# date = 1950\n# newdoc id = b\n{conllu_word('b')}"
    text += f"# year = 1960\n{conllu_word('c')}"
    found = [(each.text, each.label, each.date) for each in read("conllu", site.write("a.conllu", text))]
    assert found == [("a", "a", "1850"), ("b", "b", "1950"), ("c", "b", "1960")]


def test_conllu_plus_names_its_columns(site):
    path = site.write("a.conllup", "# global.columns = ID UPOS LEMMA FORM PARSEME:MWE\n1\tNOUN\tdog\tDogs\t*\n")
    assert sentences_of(read("conllu", path)[0]) == [[("Dogs", "dog", "NOUN")]]


@pytest.mark.parametrize(
    "header", ["<!-- #vrt positional-attributes: word ref pos lemma lex/ -->", "Word\tID\tPOS\tLemma\tLex"]
)
def test_vertical_columns_named_in_the_file(site, header):
    rows = "<sentence>\nDogs\t1\tN\tdog\t|\n</sentence>\n<sentence>\nran\t1\tV\trun\t|\n</sentence>\n"
    (document,) = read("vertical", site.write("a.vrt", f"{header}\n<text>\n{rows}</text>\n"))
    assert sentences_of(document) == [[("Dogs", "dog", "NOUN")], [("ran", "run", "VERB")]]


@pytest.mark.parametrize("column", ["dog", "12", "Number=Plur", "nsubj"])
def test_a_pos_column_without_tags_is_refused(site, column):
    with pytest.raises(UserError, match=r"holds no tags.*`columns`"):
        read("vertical", site.write("a.vrt", f"Dogs\tdog\t{column}\n"))


def test_a_lemma_column_of_tags_is_refused(site):
    with pytest.raises(UserError, match=r"lemma column holds tags.*`columns`"):
        read("vertical", site.write("a.vrt", "Hund\tNN\tHund\nKatze\tNN\tKatze\n"))


@pytest.mark.parametrize("inner", ['<speaker year="1790">', '<pb date="2010"/>', '<p year="0">'])
def test_a_date_on_something_within_a_vertical_text_is_not_its_own(site, inner):
    (document,) = read("vertical", site.write("a.vrt", f"<text year=1850>\na\ta\tNN\n{inner}\nb\tb\tNN\n</text>\n"))
    assert (document.date, document.text.split()) == ("1850", ["a", "b"])


def test_vertical_documents_inherit_from_the_elements_around_them(site):
    word = "a\ta\tNN\n"
    text = (
        f"<corpus year=2020 genre=news>\n<doc year='1850'>\n<text id=a>\n{word}</text>\n<text id=b>\n{word}</text>\n"
        f'<text id="c" datefrom="18990101" dateto="18991231">\n<ne date="1066">\n{word}</ne>\n{word}</text>\n</doc>\n'
        f'<speech id="d" from="1950-03-04">\n{word}</speech>\n</corpus>\n'
    )
    documents = read("vertical", site.write("a.vrt", text))
    assert [(each.label, parse_year(each.date)) for each in documents] == [
        ("a", 1850), ("b", 1850), ("c", 1899), ("d", 1950),
    ]  # fmt: skip
    assert {each.metadata["genre"] for each in documents} == {"news"}


@pytest.mark.parametrize(
    ("lemma", "tag", "words"),
    [
        *((mark, "NOUN", [("Form", "NOUN")]) for mark in ("-", "--", "_", "|", "", "\0", "<unknown>", "UNKNOWN")),
        ("|se|såga|", "VB", [("se", "VERB")]),
        ("Fall|Falle", "NN", [("Fall", "NOUN")]),
        ("dar+eu", "VERB+PRON", [("dar", "VERB"), ("eu", "PRON")]),
        ("it|be", "PRON|AUX", [("it", "PRON"), ("be", "AUX")]),
        ("yli#opisto", "NOUN", [("yliopisto", "NOUN")]),
        ("zamek:s1", "subst:sg:nom:m3", [("zamek", "NOUN")]),
        ("form", "-", [("form", None)]),
        ("fo|rm", "NOUN", [("form", "NOUN")]),
        ("form-n", "NN", [("form", "NOUN")]),
    ],
)
def test_a_sources_marks_sets_and_joined_lemmas(site, lemma, tag, words):
    (document,) = read("vertical", site.write("a.vrt", f"Form\t{lemma}\t{tag}\n"))
    assert sentences_of(document) == [[("Form", *word) for word in words]]


def test_a_long_file_of_lines_comes_in_parts(site):
    line = "w" * 999 + "\n"
    parts = read("lines", site.write("a.txt", line * (PART_CHARACTERS // 1000 + 10)))
    assert [part.part for part in parts] == [0, 1]
    assert sum(len(part.tokens.lemma) for part in parts) == PART_CHARACTERS // 1000 + 10


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("conllu", "# a\n\n1\tdog\n"),
        ("vertical", "<s>\na\ta\tNN\ndog\n"),
        ("tei", "<TEI>\n<text>\n<p></TEI>"),
    ],
)
def test_a_malformed_file_is_named_with_its_line(site, kind, text):
    with pytest.raises(UserError, match=r"bad\.file, line 3"):
        read(kind, site.write("bad.file", text))
