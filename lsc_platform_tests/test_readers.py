"""One contract for every format, then what is particular to each."""

import gzip
import unicodedata

import pytest

from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.document import PART_CHARACTERS
from lsc_platform.corpus.readers import READERS
from lsc_platform.corpus.reading import FileToRead, read_file
from lsc_platform.corpus.sources import list_files
from lsc_platform.errors import UserError
from lsc_platform.study.schema import Source
from lsc_platform_tests.formats import ANNOTATED, PLAIN, SENTENCES, TEXT, read, sentences_of, tei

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
    (file,) = list_files(source, site.folder)
    return list(read_file(FileToRead("", file.name, file.path, {}, source, {})))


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


@pytest.mark.parametrize(
    ("source", "date"),
    [
        (
            '<bibl type="printSource"><date>1900</date></bibl><bibl type="firstEdition"><date when="1850"/></bibl>',
            "1850",
        ),
        (
            '<bibl type="digitalSource"><date>2019</date></bibl><bibl type="printSource"><date>1900</date></bibl>',
            "1900",
        ),
        ('<bibl type="digitalSource"><date>2019</date></bibl>', ""),
    ],
)
def test_tei_takes_the_first_edition_and_never_the_digital_one(site, source, date):
    assert read("tei", site.write("a.xml", tei("<p>a</p>", source)))[0].date == date


def test_tei_text(site):
    body = '<head>One</head><p>un<hi>der</hi>stand <choice><sic>teh</sic><corr>the</corr></choice> wo\n <lb break="no"/>rd</p><lg><l>a</l><l>b</l></lg>'
    (document,) = read("tei", site.write("a.xml", tei(body)))
    assert (document.text, document.metadata) == ("One\n\nunderstand the word\n\na b", {"author": "A"})


def test_a_tei_corpus_holds_several_documents(site):
    path = site.write(
        "a.xml",
        f"<teiCorpus>{tei('<p>a</p>')}{tei('<p>b</p>', '<bibl><date>1900</date></bibl>')}</teiCorpus>",
    )
    assert [(each.text, each.date) for each in read("tei", path)] == [("a", "1851-1853"), ("b", "1900")]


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
    with pytest.raises(UserError, match="the pos column holds lemmas"):
        read("vertical", site.write("a.vrt", "king\tNN\tking\nran\tVBD\trun\n" * 20))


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
