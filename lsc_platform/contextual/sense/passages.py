"""Cut sentences into the passages that are encoded. The cuts never depend on which words are wanted."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import polars as pl

from lsc_platform.contextual.tokenising import Tokeniser, Usage, target_tokens
from lsc_platform.files.digests import digest

# A long sentence is cut into equal cores, and each is read with a margin of its neighbours' sub-words.
CORE, MARGIN = 40, 12
_SENTENCES_AT_ONCE = 8_192
_PLACES = pl.Schema({"usage": pl.Int64, "key": pl.String, "first": pl.Int64, "end": pl.Int64})


@dataclass(frozen=True)
class Passages:
    ids: dict[str, list[int]]  # each passage's sub-words, by its key
    places: pl.DataFrame  # for each usage in turn, its passage's `key`, and its sub-words from `first` to `end`


def passage_around(position: int, length: int) -> slice:
    """The passage in which the sub-word at `position` of a sentence is read."""
    cores = max(1, ceil((length - 2 * MARGIN) / CORE))
    size = ceil(length / cores)
    first = position // size * size
    return slice(max(0, first - MARGIN), min(length, first + size + MARGIN))


def find_passages(usages: Sequence[Usage], tokeniser: Tokeniser) -> Passages:
    by_sentence: dict[str, list[int]] = {}
    for number, (sentence, _, _) in enumerate(usages):
        by_sentence.setdefault(sentence, []).append(number)
    sentences, ids, places = list(by_sentence), {}, []
    for offset in range(0, len(sentences), _SENTENCES_AT_ONCE):
        some = sentences[offset : offset + _SENTENCES_AT_ONCE]
        for sentence, encoding in zip(some, tokeniser.encode(some), strict=True):
            sub_words, offsets, keys = encoding.ids, encoding.offsets, dict[int, str]()
            for number in by_sentence[sentence]:
                first, end = target_tokens(usages[number], offsets)
                passage = passage_around(first, len(sub_words))
                if passage.start not in keys:
                    keys[passage.start] = digest(sub_words[passage])
                    ids[keys[passage.start]] = sub_words[passage]
                key = keys[passage.start]
                places.append((number, key, first - passage.start, min(end, passage.stop) - passage.start))
    return Passages(ids, pl.DataFrame(places, schema=_PLACES, orient="row").sort("usage"))
