"""Cut texts into passages that an annotator can take whole, and mend the sentences it finds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from lsc_platform.corpus.sentences import abbreviations

MAX_PASSAGE_CHARACTERS = 5_000
PARAGRAPH = re.compile(r"\S(?:[^\n]++|\n(?![^\S\n]*\n))*+")
_BEST_CUTS = [re.compile(rf".*{cut}", re.DOTALL) for cut in (r"\w{3}[.!?]\W?\s", r"\n", r"\s")]
_SPACES = str.maketrans(dict.fromkeys("\n\r\t\f\v\u00a0\u202f", " "))

# What an annotator gives: a row a token, with offsets into its passage.
ANNOTATION_SCHEMA = pl.Schema(
    {
        "passage": pl.UInt32,
        "opens_sentence": pl.Boolean,
        "start": pl.UInt32,
        "form": pl.String,
        "lemma": pl.String,
        "pos": pl.String,
    }
)


class Passage(NamedTuple):
    offset: int
    text: str


def passages(text: str) -> Iterator[Passage]:
    """Paragraphs, with line breaks as spaces. Long ones are cut after a sentence where there is one."""
    for paragraph in PARAGRAPH.finditer(text):
        start, end = paragraph.span()
        while start < end:
            stop = min(end, start + MAX_PASSAGE_CHARACTERS)
            if stop < end:
                cuts = (cut.match(text, start, stop) for cut in _BEST_CUTS)
                stop = next((match.end() for match in cuts if match), stop)
            yield Passage(start, text[start:stop].translate(_SPACES).rstrip())
            start = stop


def mend_sentences(tokens: pl.DataFrame, language: str) -> pl.DataFrame:
    """Undo breaks after a word, a comma or an abbreviation. A passage always opens a sentence."""
    previous = pl.col("form").shift()
    before_stop = pl.when(previous == ".").then(pl.col("form").shift(2)).otherwise(previous.str.strip_suffix("."))
    after_short_form = previous.str.ends_with(".") & before_stop.str.to_lowercase().is_in(list(abbreviations(language)))
    goes_on = (
        (previous == ".") & pl.col("form").str.contains(r"^\p{Ll}") & (pl.col("form").shift(2).str.len_chars() <= 4)
    )
    false_break = (previous.str.contains(r"[\w,]$") | after_short_form | goes_on).fill_null(False)
    opens = pl.col("passage").is_first_distinct() | (pl.col("opens_sentence") & ~false_break)
    return tokens.with_columns(opens_sentence=opens)
