"""Read `senses.csv`: sentences that the user has labelled with a word's senses."""

import re
from pathlib import Path
from typing import NamedTuple

import polars as pl

from lsc_platform.corpus.token_table import MAX_CONTEXT_CHARACTERS
from lsc_platform.corpus.typography import plain_word
from lsc_platform.errors import UserError
from lsc_platform.files.spreadsheets import unguarded
from lsc_platform.files.tables import Row, read_rows
from lsc_platform.lexicon.words import match_words, spellings, without_accents
from lsc_platform.store.artefacts import Artefacts

NONE_OF_THESE = "none of these"
_MARKED = re.compile(r"⟦([^⟦⟧]+)⟧|\[([^\[\]]+)\]")
LABEL_COLUMNS = {"word": ["word", "lemma"], "sense": ["sense", "label"], "sentence": ["sentence", "example", "match"]}
_TWICE = "is in the sentence more than once. Put the one that you mean in [brackets]"
_ABSENT = "is not in the sentence. Use one of the forms that the corpus has"
LABELS_SCHEMA = pl.Schema(
    {"word": pl.String, "name": pl.String, "sentence": pl.String, "start": pl.Int64, "end": pl.Int64}
)

Span = tuple[int, int]


class Label(NamedTuple):
    word: str
    name: str
    sentence: str
    start: int
    end: int
    row: Row


def _letters(text: str) -> str:
    """Enough of a form to know it again, however it was typed."""
    return re.sub(r"[^\w']", "", without_accents(plain_word(text, "en")))


def _sentence(cells: dict[str, str]) -> str:
    """A search saves it in three parts."""
    left, middle, right = (unguarded(cells.get(name, "")) for name in ("left", "sentence", "right"))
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


def sense_name(typed: str) -> str:
    name = " ".join(typed.split()).rstrip(".") or typed
    return NONE_OF_THESE if name.casefold() in ("none", NONE_OF_THESE) else name


def labelled_rows(path: Path, language: str, forms: pl.DataFrame) -> tuple[list[Label], list[str]]:
    """Each row's label, and the entries that are no word of this language.

    `forms` has each `word` with its `lemma`, and its `count` in each `form`. A row without a sense is passed over.
    """
    rows = [row for row in read_rows(path, LABEL_COLUMNS) if row.cells["sense"]]
    rows = [row for row in rows if row.cells.get("language", "").lower() in ("", language)]
    commonest_first = forms.sort(-pl.col("count").sum().over("word"), "word")
    meant = match_words({unguarded(cells["word"]) for _, cells in rows}, commonest_first)
    for entry in [entry for entry, words in meant.items() if not words]:  # perhaps an inflected form
        meant[entry] = commonest_first.filter(pl.col("form").is_in(spellings(entry)))["word"].to_list()
    labels = [_label(path, row, words[0], forms) for row in rows if (words := meant[unguarded(row.cells["word"])])]
    return labels, sorted(entry for entry, words in meant.items() if not words)


def _label(path: Path, row: Row, word: str, forms: pl.DataFrame) -> Label:
    own, typed, where = forms.filter(word=word), _sentence(row.cells), f"{path}, line {row.line}"
    if len(typed) > 3 * MAX_CONTEXT_CHARACTERS:
        raise UserError(f"{where}: the sentence has {len(typed):,} characters. Keep the part around the word.")
    sentence, spans = _place(typed, row.cells, {_letters(form) for form in (*own["form"], own["lemma"][0])})
    if len(spans) != 1:
        raise UserError(f'{where}: "{row.cells["word"]}" {_TWICE if spans else _ABSENT}.')
    return Label(word, sense_name(unguarded(row.cells["sense"])), sentence, *spans[0], row)


def read_labels(path: Path, language: str, forms: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Each labelled usage once, with its sense's `name`, and the entries that are no word of this language."""
    labels, unknown = labelled_rows(path, language, forms)
    found: dict[tuple[str, str, int, int], str] = {}
    for word, name, sentence, start, end, row in labels:
        if found.setdefault((word, sentence, start, end), name).casefold() != name.casefold():
            raise UserError(f"{path}, line {row.line}: this sentence has two different senses. Keep one.")
    table = pl.DataFrame([(word, name, *usage) for (word, *usage), name in found.items()], LABELS_SCHEMA, orient="row")
    as_first_spelt = pl.first("name").over("word", pl.col("name").str.to_lowercase())
    return table.with_columns(as_first_spelt), unknown


def forms_of(inputs: Artefacts) -> pl.DataFrame:
    """As `read_labels` takes them."""
    lemmas = inputs.table("frequencies").select("word", "lemma").unique()
    return inputs.table("frequencies", "forms").join(lemmas, on="word")
