from types import SimpleNamespace

import polars as pl
import pytest

from lsc_platform.report.quotations import cited


def quote(sentence="A bank.", start=2, **metadata):
    documents = pl.DataFrame({"name": "a.txt", **metadata})
    usage = {"word": "bank", "period": "p", "sentence": sentence, "start": start, "end": start + 4}
    usages = pl.DataFrame(usage | {"document_name": "a.txt", "date": "1850"})
    return cited(usages, SimpleNamespace(result=lambda _: documents)).row(0, named=True)


@pytest.mark.parametrize(
    ("metadata", "source", "link"),
    [
        ({}, "a.txt", None),
        ({"title": "Emma", "author": "Austen"}, "Austen, Emma", None),
        ({"speaker": "Pitt"}, "Pitt, a.txt", None),
        ({"speaker": "Pitt", "scan": "https://example.org/1"}, "Pitt", "https://example.org/1"),
        ({"scan": "https://example.org/1", "url": "http://example.org/2"}, "a.txt", "http://example.org/2"),
        ({"url": "javascript:alert(1)"}, "a.txt", None),
    ],
)
def test_a_citation_has_the_corpus_own_title_and_web_link(metadata, source, link):
    found = quote(**metadata)
    assert (found["source"], found["link"]) == (source, link)


def test_a_cut_quotation_keeps_its_whole_sentence():
    sentence = "word " * 100 + "bank" + " word" * 100
    found = quote(sentence, 500)
    assert found["left"].startswith("… word") and found["right"].endswith("word …")
    assert found["whole_left"] + found["target"] + found["whole_right"] == sentence
    assert quote()["whole_left"] is None
