"""Hostile or huge input is refused quickly, and reads no other file."""

import gzip
import resource
import subprocess
import sys

import polars as pl
import pytest

from lsc_platform.corpus.document import MAX_SENTENCE_TOKENS
from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.errors import UserError
from lsc_platform_tests.support.formats import read, sitting_text, tei

READ_AND_PRINT_THE_ERROR = """
import sys
from pathlib import Path
from lsc_platform.errors import UserError
from lsc_platform_tests.support.formats import read
try:
    read(sys.argv[1], Path(sys.argv[2]))
except UserError as error:
    print(error)
"""
XML_FORMATS = {
    "tei": lambda text, doctype="": tei(f"<p>{text}</p>", doctype=doctype),
    "ppc": lambda text, doctype="": doctype + sitting_text([("a", text)]),
}


def refusal_under_memory_cap(kind, path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_200_000_000, 1_200_000_000))

    command = [sys.executable, "-c", READ_AND_PRINT_THE_ERROR, kind, path]
    return subprocess.run(
        command,
        preexec_fn=cap if sys.platform == "linux" else None,
        capture_output=True,
        text=True,
        check=True,
    ).stdout


@pytest.mark.parametrize("kind", XML_FORMATS)
def test_entities_and_includes_read_no_other_file(site, kind):
    secret = site.write("secret.txt", "SECRET")
    external = XML_FORMATS[kind]("a &e; b", f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>')
    with pytest.raises(UserError, match="line 1"):
        read(kind, site.write("text_structure.xml", external))
    included = XML_FORMATS[kind](
        f'a <i:include xmlns:i="http://www.w3.org/2001/XInclude" parse="text" href="{secret}"/>b'
    )
    assert read(kind, site.write("text_structure.xml", included))[0].text == "a b"


@pytest.mark.parametrize("kind", XML_FORMATS)
def test_a_harmless_entity_expands_and_a_bomb_is_refused(site, kind):
    levels = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 12))
    doctype = f'<!DOCTYPE x [<!ENTITY e0 "ha">{levels}]>'
    assert read(kind, site.write("text_structure.xml", XML_FORMATS[kind]("&e1;", doctype)))[0].text == "ha" * 10
    bomb = site.write("text_structure.xml", XML_FORMATS[kind]("&e11;", doctype))
    assert "amplification" in refusal_under_memory_cap(kind, bomb)


@pytest.mark.parametrize("kind", XML_FORMATS)
def test_deep_nesting_is_refused(site, kind):
    with pytest.raises(UserError, match="256"):
        read(kind, site.write("text_structure.xml", XML_FORMATS[kind]("<hi>" * 300 + "</hi>" * 300)))


@pytest.mark.parametrize(
    ("kind", "name", "start", "filler"),
    [
        ("text", "a.txt", "", "word "),
        ("text", "a.txt", "", "some words on a line of their own\n"),
        ("lines", "a.txt", "", "word "),
        ("table", "a.csv", 'date,text\n1850,"', "some words on a line of their own\n"),
        ("tei", "a.xml", "<TEI><text><body><p>", "word "),
    ],
)
def test_two_gigabytes_of_one_document_are_refused_within_a_memory_cap(site, kind, name, start, filler):
    block = gzip.compress((filler * (10_000_000 // len(filler))).encode())
    bomb = site.write(f"{name}.gz", gzip.compress(start.encode()) + block * 200)
    assert "50,000,000 characters" in refusal_under_memory_cap(kind, bomb)


def test_an_endless_sentence_is_refused(site):
    with pytest.raises(UserError, match="line 2: a sentence may have at most 100,000 tokens"):
        read("lines", site.write("a.txt", "short\n" + "word " * (MAX_SENTENCE_TOKENS + 1)))


@pytest.mark.slow
def test_a_novel_of_five_million_words_without_a_paragraph_break(site):
    site.write("raw/en/1850.xml", tei("<p>" + "The old cat sat on a mat near the door. " * 500_000 + "</p>"))
    site.write("raw/en/1950.xml", tei("<p>A cat.</p>", "<bibl><date>1950</date></bibl>"))
    site.study(languages={"en": {"sources": [{"format": "tei", "path": "raw/en"}]}})
    tokens = pl.scan_parquet(shard_paths(site.build("tokens")["tokens en 1800-1899"].path))
    assert tokens.select(pl.len(), pl.n_unique("sentence")).collect().row(0) == (5_500_000, 500_000)
