"""What counts as a word, and how to find the one that a user means."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

import polars as pl

from lsc_platform.corpus.typography import plain_word

WordKind = Literal["lemma_pos", "lemma"]
# One language for each way in which `plain_word` differs.
_SPELLING_RULES = ("en", "da", "ro", "tr")


def with_words(tokens: pl.DataFrame, kind: WordKind) -> pl.DataFrame:
    """Add `word`: `spirit_noun`, or the lemma alone. Punctuation gets null."""
    lemma = pl.col("lemma").str.replace_all(r"\s+", "_")
    is_word = lemma.str.contains(r"[\p{L}\p{N}]") & ~pl.col("pos").is_in(["PUNCT", "SYM", "SPACE"]).fill_null(False)
    tagged = pl.concat_str(lemma, pl.col("pos").str.to_lowercase(), separator="_", ignore_nulls=True)
    word = pl.when(is_word).then(tagged if kind == "lemma_pos" else lemma)
    types = tokens.select("lemma", "pos").unique().with_columns(word=word)
    return tokens.join(types, on=["lemma", "pos"], how="left", nulls_equal=True, maintain_order="left")


def without_accents(text: str) -> str:
    """Lower case and no accents, for comparing spellings."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).replace("ł", "l")


def spellings(entry: str) -> list[str]:
    """How the word that a user typed may be counted. That depends on the language, as with the Turkish I."""
    text = unicodedata.normalize("NFC", entry)
    found = [text.lower(), *(plain_word(text, language) for language in _SPELLING_RULES)]
    return list(dict.fromkeys("_".join(each.split()) for each in found))


def match_words(asked: Iterable[str], vocabulary: pl.DataFrame) -> dict[str, list[str]]:
    """The words meant by each entry: `spirit_noun` is itself, and `spirit` is every POS of that lemma."""
    options = {entry: spellings(entry) for entry in asked}
    wanted = [text for each in options.values() for text in each]
    found = vocabulary.filter(pl.col("word").is_in(wanted) | pl.col("lemma").is_in(wanted))
    meant: dict[str, list[str]] = {}
    for word, lemma in found.select("word", "lemma").unique(maintain_order=True).iter_rows():
        meant.setdefault(lemma, []).append(word)
    meant |= {word: [word] for word in found["word"]}
    return {entry: next((meant[text] for text in each if text in meant), []) for entry, each in options.items()}
