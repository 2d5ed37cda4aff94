"""Paragraphs that many documents share, such as a licence. Counted each time, they would pass for change."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import polars as pl

from lsc_platform.corpus.annotators.passages import PARAGRAPH
from lsc_platform.corpus.document import Document
from lsc_platform.corpus.typography import count_unspaced
from lsc_platform.store.cache import CacheIndex

# Shorter formulae, such as "The sitting is open", are what people really said.
LEAST_WORDS = 20
_LEAST_UNSPACED_CHARACTERS = 50
MANY_DOCUMENTS, FEW_DOCUMENTS = 5, 3
_LONG_LINE = re.compile(rf"(?m)^[^\S\n]*+(\S[^\n]{{{2 * LEAST_WORDS},}})")
_COLUMNS = {"paragraph_digest": pl.Int64, "paragraph_start": pl.UInt32, "paragraph_end": pl.UInt32}
PARAGRAPH_COLUMNS = tuple(_COLUMNS)
_BOILERPLATE_SCHEMA = pl.Schema(
    {"kind": pl.String, "documents": pl.Int64, "document": pl.String, "words": pl.Int64, "text": pl.String}
)


class Paragraph(NamedTuple):
    digest: int
    start: int
    end: int


def repeatable_paragraphs(document: Document) -> list[Paragraph]:
    """Long paragraphs and long lines. A short paragraph is known only together with a long one beside it."""
    text, spans = document.text, _paragraph_spans(document)
    wordings = [_wording(text[start:end]) for start, end in spans]
    found = [_paragraph(wording, span) for wording, span in zip(wordings, spans, strict=True) if _is_long(wording)]
    for pair in pairwise(zip(wordings, spans, strict=True)):
        short = [span for wording, span in pair if not _is_long(wording)]
        if len(short) == 1:
            found.append(_paragraph(f"{pair[0][0]}\n{pair[1][0]}", short[0]))
    for start, end in spans:
        if text.find("\n", start, end - 1) >= 0:
            found += _long_lines(text, start, end)
    return found


def _paragraph_spans(document: Document) -> list[tuple[int, int]]:
    """In an annotated text without paragraphs, the sentences."""
    tokens = document.tokens
    if not tokens or "\n" in document.text:
        return [match.span() for match in PARAGRAPH.finditer(document.text)]
    sentences = (list(rows) for _, rows in groupby(range(len(tokens.start)), tokens.sentence.__getitem__))
    return [(tokens.start[rows[0]], tokens.end[rows[-1]]) for rows in sentences]


def _long_lines(text: str, start: int, end: int) -> Iterator[Paragraph]:
    for line in _LONG_LINE.finditer(text[start:end]):
        if line[1].count(" ") >= LEAST_WORDS - 1 and _is_long(wording := _wording(line[1])):
            yield _paragraph(wording, (start + line.start(1), start + line.end(1)))


def _wording(text: str) -> str:
    return " ".join(text.lower().split())


def _is_long(wording: str) -> bool:
    return wording.count(" ") >= LEAST_WORDS - 1 or count_unspaced(wording) >= _LEAST_UNSPACED_CHARACTERS


def _paragraph(wording: str, span: tuple[int, int]) -> Paragraph:
    return Paragraph(int.from_bytes(hashlib.sha256(wording.encode()).digest()[:8], signed=True), *span)


def paragraph_columns(documents: Sequence[Sequence[Paragraph]]) -> list[pl.Series]:
    """Each document's paragraphs, as columns of lists."""
    return [
        pl.Series(name, [[paragraph[place] for paragraph in each] for each in documents], pl.List(kind))
        for place, (name, kind) in enumerate(_COLUMNS.items())
    ]


def find_repeats(catalogue: pl.DataFrame, stored: pl.LazyFrame) -> pl.DataFrame:
    """Every occurrence of a repeated paragraph among the documents that are used, the earliest first.

    `is_first` marks the one that counts.
    """
    used = catalogue.drop_nulls("period").select(
        "key", "position", "period", "whole", "year", "name", period_size=pl.n_unique("whole").over("period")
    )
    paragraphs = stored.select("key", "position", *PARAGRAPH_COLUMNS).explode(PARAGRAPH_COLUMNS).drop_nulls()
    seen_often = paragraphs.group_by("paragraph_digest").len().filter(pl.col("len") >= FEW_DOCUMENTS)
    candidates = paragraphs.join(seen_often, on="paragraph_digest", how="semi").collect()
    in_period = pl.n_unique("whole").over("paragraph_digest", "period")
    fills_period = ((in_period >= FEW_DOCUMENTS) & (3 * in_period >= pl.col("period_size"))).alias("fills_period")
    return (
        candidates.join(used, on=["key", "position"])
        .with_columns(fills_period, documents=pl.n_unique("whole").over("paragraph_digest"))
        .filter((pl.col("documents") >= MANY_DOCUMENTS) | pl.col("fills_period").any().over("paragraph_digest"))
        .sort("year", "whole", "position", "paragraph_start", "paragraph_digest", nulls_last=True)
        .with_columns(is_first=pl.col("paragraph_digest").is_first_distinct())
    )


def boilerplate_table(catalogue: pl.DataFrame, repeats: pl.DataFrame, index: CacheIndex) -> pl.DataFrame:
    """What is not counted: each repeated paragraph, most widespread first, and each document's Gutenberg frame."""
    firsts = repeats.filter("is_first").unique(["key", "position", "paragraph_start"], maintain_order=True)
    paragraphs = []
    for (key,), own in firsts.group_by("key"):
        wanted = index.scan([key]).filter(pl.col("position").is_in(own["position"].to_list()))
        texts = dict(wanted.select("position", "text").collect().iter_rows())
        for row in own.iter_rows(named=True):
            words = texts[row["position"]][row["paragraph_start"] : row["paragraph_end"]].split()
            paragraphs.append(("repeated paragraph", row["documents"], row["name"], len(words), " ".join(words)))
    framed = catalogue.drop_nulls("period").filter(pl.col("frame_words") > 0).select("name", "frame_words")
    frames = [("Gutenberg frame", 1, name, words, None) for name, words in framed.iter_rows()]
    table = pl.DataFrame(paragraphs + frames, schema=_BOILERPLATE_SCHEMA, orient="row")
    return table.sort(-pl.col("documents"), "document", "text")
