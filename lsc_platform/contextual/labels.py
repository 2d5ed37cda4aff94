"""Read `senses.csv`: sentences that the user has labelled with a word's senses."""

import re
from pathlib import Path

import polars as pl

from lsc_platform.corpus.token_table import MAX_CONTEXT_CHARACTERS
from lsc_platform.corpus.typography import plain_word
from lsc_platform.errors import UserError
from lsc_platform.files.spreadsheets import FORMULA_GUARD
from lsc_platform.files.tables import read_rows
from lsc_platform.lexicon.words import match_words, spellings, without_accents

NONE_OF_THESE = "none of these"
_MARKED = re.compile(r"⟦([^⟦⟧]+)⟧|\[([^\[\]]+)\]")
_GUARDED = re.compile(rf"^{FORMULA_GUARD}(?=[=+\-@])")
_TWICE = "is in the sentence more than once. Put the one that you mean in [brackets]"
_ABSENT = "is not in the sentence. Use one of the forms that the corpus has"
LABELS_SCHEMA = pl.Schema(
    {"word": pl.String, "name": pl.String, "sentence": pl.String, "start": pl.Int64, "end": pl.Int64}
)

Span = tuple[int, int]


def _letters(text: str) -> str:
    """Enough of a form to know it again, however it was typed."""
    return re.sub(r"[^\w']", "", without_accents(plain_word(text, "en")))


def _sentence(cells: dict[str, str]) -> str:
    """A search saves it in three parts."""
    left, middle, right = (_GUARDED.sub("", cells.get(name, "")) for name in ("left", "sentence", "right"))
    text = f"{left} ⟦{middle}⟧ {right}".strip() if cells.get("match") == cells["sentence"] else middle
    return text.replace("\r\n", " ").replace("\n", " ")


def _place(sentence: str, cells: dict[str, str], forms: set[str]) -> tuple[str, list[Span]]:
    """The sentence without marks, and where the word may be: by `start` and `end`, by brackets, or by its forms."""
    start, end = (int(cells[name]) if cells.get(name, "").isdecimal() else 0 for name in ("start", "end"))
    if _letters(sentence[start:end]) in forms:
        return sentence, [(start, end)]
    for mark in _MARKED.finditer(sentence):
        if _letters(inner := mark[1] or mark[2]) in forms:
            return sentence.replace(mark[0], inner, 1), [(mark.start(), mark.start() + len(inner))]
    words = [word.span() for word in re.finditer(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", sentence)]
    spans = ((first[0], last[1]) for place, first in enumerate(words) for last in words[place : place + 6])
    return sentence, [span for span in spans if _letters(sentence[slice(*span)]) in forms]


def read_labels(path: Path, language: str, forms: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Each labelled usage with its sense's `name`, and the entries that are no word of this language.

    `forms` has each `word` with its `lemma`, and its `count` in each `form`. A row without a sense is passed over.
    """
    columns = {"word": ["word", "lemma"], "sense": ["sense", "label"], "sentence": ["sentence", "example", "match"]}
    rows = [row for row in read_rows(path, columns) if row.cells["sense"]]
    rows = [row for row in rows if row.cells.get("language", "").lower() in ("", language)]
    commonest_first = forms.sort(-pl.col("count").sum().over("word"), "word")
    meant = match_words({cells["word"] for _, cells in rows}, commonest_first)
    for entry in [entry for entry, words in meant.items() if not words]:  # perhaps an inflected form
        meant[entry] = commonest_first.filter(pl.col("form").is_in(spellings(entry)))["word"].to_list()
    found: dict[tuple[str, str, int, int], str] = {}
    for line, cells in rows:
        if not meant[cells["word"]]:
            continue
        word, name = meant[cells["word"]][0], " ".join(cells["sense"].split()).rstrip(".") or cells["sense"]
        own = forms.filter(word=word)
        typed = _sentence(cells)
        if len(typed) > 3 * MAX_CONTEXT_CHARACTERS:
            raise UserError(
                f"{path}, line {line}: the sentence has {len(typed):,} characters. Keep the part around the word."
            )
        sentence, spans = _place(typed, cells, {_letters(form) for form in (*own["form"], own["lemma"][0])})
        if len(spans) != 1:
            cause = _TWICE if spans else _ABSENT
            raise UserError(f'{path}, line {line}: "{cells["word"]}" {cause}.')
        name = NONE_OF_THESE if name.casefold() in ("none", NONE_OF_THESE) else name
        if found.setdefault((word, sentence, *spans[0]), name).casefold() != name.casefold():
            raise UserError(f"{path}, line {line}: this sentence has two different senses. Keep one.")
    table = pl.DataFrame([(word, name, *usage) for (word, *usage), name in found.items()], LABELS_SCHEMA, orient="row")
    as_first_spelt = pl.first("name").over("word", pl.col("name").str.to_lowercase())
    return table.with_columns(as_first_spelt), sorted(entry for entry, words in meant.items() if not words)
