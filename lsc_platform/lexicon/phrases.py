"""From a phrase as the user types it to the tokens that a corpus may have for it."""

import re
import unicodedata
from collections.abc import Callable, Container
from itertools import chain, islice, product

import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.corpus.typography import plain_word

MOST_WORDS = 12
_MOST_TOKENISATIONS = 64
_MOST_WORDS_IN_A_FORM = 3
# A contraction's further words, as the "le" in "du". They share its place in the text.
CONTINUES_A_FORM = (
    (pl.col("start") == pl.col("start").shift())
    & (pl.col("sentence") == pl.col("sentence").shift())
    & (pl.col("document") == pl.col("document").shift())
).fill_null(False)
_LETTERS = r"[\w*?]+"  # a query's wildcards stand for letters
_TOKENS = (
    r"\S+",  # U.S.
    r"[\w*?'-]+",  # self-rule ,
    _LETTERS,  # self - rule
    f"{_LETTERS}'?",  # l' état
    f"'?{_LETTERS}",  # nation 's
    f"{_LETTERS}(?=n't)|n't|{_LETTERS}",  # did n't
)


def as_counted(entry: str, language: str) -> str:
    """A word or phrase that the user typed, in the spelling that is counted."""
    return " ".join(plain_word(word, language) for word in unicodedata.normalize("NFC", entry).split())


def tokenisations(phrase: str) -> list[tuple[str, ...]]:
    """The ways in which an annotator may have cut it: "self-rule" is one token or three, and "l'état" one or two."""
    ways = [dict.fromkeys(tuple(re.findall(rf"{token}|\S", word)) for token in _TOKENS) for word in phrase.split()]
    return [tuple(chain(*way)) for way in islice(product(*ways), _MOST_TOKENISATIONS)]


def word_cuts(word: str, forms: Container[str]) -> list[tuple[str, ...]]:
    """The ways to make it of `forms`, as annotators cut "cannot" or a Chinese phrase. The fewest pieces come first."""
    ways: dict[int, list[tuple[str, ...]]] = {0: [()]}  # of each beginning of the word, by its length
    for end in range(1, len(word) + 1):
        starts = [start for start in range(end) if word[start:end] in forms]
        longer = [(*way, word[start:end]) for start in starts for way in ways[start]]
        ways[end] = sorted(longer, key=len)[:_MOST_TOKENISATIONS]
    return ways[len(word)]


def cuts(phrase: str, forms: Container[str]) -> list[tuple[str, ...]]:
    """The ways to write it with at least one word cut into `forms`."""
    whole_and_cut = product(*(dict.fromkeys([(word,), *word_cuts(word, forms)]) for word in phrase.split()))
    return [tuple(chain(*way)) for way in islice(whole_and_cut, 1, _MOST_TOKENISATIONS)]


def step_to_part(
    rows: Array, step: int, is_part: Callable[[Array], Array], continues_a_form: Callable[[Array], Array], size: int
) -> tuple[Array, Array]:
    """The next of `size` rows in the direction `step`, and whether each is the part that a phrase has there.

    The rest of a contraction is passed over, unless it is that part.
    """
    rows = rows + step
    for _ in range(_MOST_WORDS_IN_A_FORM - 1):
        inside = rows.clip(0, size - 1)
        rows = rows + step * (continues_a_form(inside) & ~is_part(inside))
    inside = rows.clip(0, size - 1)
    return inside, (rows == inside) & is_part(inside)
