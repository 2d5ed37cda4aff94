"""From a phrase as the user types it to the tokens that a corpus may have for it."""

import re
import unicodedata
from itertools import chain, islice, product

from lsc_platform.corpus.typography import plain_word

MOST_WORDS = 12
_MOST_TOKENISATIONS = 64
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
