"""What counts as a word, and how to find the one that a user means."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

import polars as pl

WordKind = Literal["lemma_pos", "lemma"]


def with_words(tokens: pl.DataFrame, kind: WordKind) -> pl.DataFrame:
    """Add `word`: `spirit_noun`, or the lemma alone, in lower case. Punctuation gets null."""
    lemma = pl.col("lemma").str.to_lowercase().str.replace_all(r"\s+", "_")
    is_word = lemma.str.contains(r"[\p{L}\p{N}]") & ~pl.col("pos").is_in(["PUNCT", "SYM", "SPACE"]).fill_null(False)
    tagged = pl.concat_str(lemma, pl.col("pos").str.to_lowercase(), separator="_", ignore_nulls=True)
    word = pl.when(is_word).then(tagged if kind == "lemma_pos" else lemma)
    types = tokens.select("lemma", "pos").unique().with_columns(word=word)
    return tokens.join(types, on=["lemma", "pos"], how="left", nulls_equal=True, maintain_order="left")


def without_accents(text: str) -> str:
    """Lower case and no accents, for comparing spellings."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).replace("ł", "l")


def match_words(asked: Iterable[str], vocabulary: pl.DataFrame) -> dict[str, list[str]]:
    """The words meant by each entry: `spirit_noun` is itself, and `spirit` is every POS of that lemma."""
    spellings = {entry: "_".join(unicodedata.normalize("NFC", entry).lower().split()) for entry in asked}
    wanted = list(spellings.values())
    found = vocabulary.filter(pl.col("word").is_in(wanted) | pl.col("lemma").is_in(wanted))
    by_lemma: dict[str, list[str]] = {}
    for word, lemma in found.select("word", "lemma").unique(maintain_order=True).iter_rows():
        by_lemma.setdefault(lemma, []).append(word)
    words = set(found["word"])
    return {entry: [text] if text in words else by_lemma.get(text, []) for entry, text in spellings.items()}
