"""Words and sentences of Chinese and Japanese, which are written without spaces."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from lsc_platform.corpus.annotators.passages import ANNOTATION_SCHEMA
from lsc_platform.study.languages import CHINESE

# These need a segmenter too, and we have none for them.
UNSEGMENTED = ("bo", "dz", "km", "lo", "lzh", "my", "th")
_SENTENCE_ENDS = "。！？!?"
_CLOSERS = "」』）)\"'"


def _chinese(text: str) -> Iterator[tuple[str, str]]:
    import rjieba

    return ((word, word) for word in rjieba.cut(text))


@cache
def _sudachi() -> Any:
    from sudachipy import Dictionary

    return Dictionary().tokenizer()


def _japanese(text: str) -> Iterator[tuple[str, str]]:
    # The normalised form is the lemma in one spelling, whichever script or old characters the text uses.
    return ((word.surface(), word.normalized_form()) for word in _sudachi().tokenize(text))


class Segmenter(NamedTuple):
    packages: tuple[str, ...]
    cut: Callable[[str], Iterator[tuple[str, str]]]  # forms that make up the whole text, each with its lemma


SEGMENTERS = {
    **dict.fromkeys(CHINESE, Segmenter(("rjieba",), _chinese)),
    "ja": Segmenter(("sudachipy", "sudachidict-core"), _japanese),
}


def segment(texts: Sequence[str], language: str, lemmatise: bool) -> pl.DataFrame:
    rows = []
    for number, text in enumerate(texts):
        start, has_ended = 0, True
        for form, lemma in SEGMENTERS[language].cut(text):
            if form.strip():
                opens = has_ended and form[0] not in _SENTENCE_ENDS + _CLOSERS
                rows.append((number, opens, start, form, lemma if lemmatise else form, None))
                has_ended = form[-1] in _SENTENCE_ENDS or (has_ended and not opens)
            start += len(form)
    return pl.DataFrame(rows, schema=ANNOTATION_SCHEMA, orient="row")
