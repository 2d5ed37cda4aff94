"""Signs that texts are in another language than stated, or were decoded wrongly before they came."""

from collections import Counter
from functools import cache
from typing import Any

import polars as pl

from lsc_platform.study.languages import kindred

# UTF-8 once read as Windows-1252 or -1250, the mark left by a failed decoding, and UTF-16 read as UTF-8.
_GARBLED = r"[ÃÂ][\u0080-\u00bf‰€]|â€|[ÅĹ][‚›„¼ºĽ]|Ä[…™‡]|[\uFFFD\x00]"
_SAMPLE_CHARACTERS = 2_000
_SAMPLES_PER_SHARD = 10


def garbled_characters(texts: pl.Series) -> int:
    return int(texts.str.count_matches(_GARBLED).sum())


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def languages_found(texts: pl.Series, expected: str | None) -> Counter[str]:
    """Characters per language, judged on the middle of the longest texts. Empty for an unknown language."""
    found: Counter[str] = Counter()
    if expected and not set(kindred(expected)) & set(_identifier().labels):
        return found
    for text in sorted(texts, key=len)[-_SAMPLES_PER_SHARD:]:
        start = max(0, (len(text) - _SAMPLE_CHARACTERS) // 2)
        code = _identifier().classify(text[start : start + _SAMPLE_CHARACTERS].replace("ſ", "s"))[0]
        found[expected if expected and code in kindred(expected) else code] += len(text)
    return found
