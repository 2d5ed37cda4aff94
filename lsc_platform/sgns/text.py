"""The shuffled sentences that one model is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit

from lsc_platform.compute.arrays import Array
from lsc_platform.lexicon.word_ids import NO_WORD
from lsc_platform.sgns.selection import Selection


@dataclass(frozen=True)
class TrainingText:
    vocabulary: pl.DataFrame  # word and count, most frequent first
    ids: Array  # rows of the vocabulary
    starts: Array  # of each sentence in `ids`, and then its length


def _counted(selection: Selection, starts: Array, ends: Array) -> pl.DataFrame:
    words = selection.source.words()
    return words.to_frame().with_columns(count=_count(selection.source.ids(), starts, ends, len(words)))


def training_text(selections: Sequence[Selection], min_count: int, seed: int) -> TrainingText:
    """The selected sentences in a seeded random order, without punctuation and rare words."""
    spans = [selection.spans() for selection in selections]
    counted = [_counted(selection, *span) for selection, span in zip(selections, spans, strict=True)]
    vocabulary = (
        pl.concat(counted).group_by("word").sum()
        .filter(pl.col("count") >= min_count).sort("count", "word", descending=[True, False])
    )  # fmt: skip
    ranks = vocabulary.with_columns(rank=pl.int_range(pl.len(), dtype=pl.Int32))
    renumberings = [
        each.join(ranks, on="word", how="left", maintain_order="left")["rank"]
        .fill_null(NO_WORD)
        .to_numpy(writable=True)
        for each in counted
    ]
    parts = list(zip(selections, spans, renumberings, strict=True))
    lengths = np.concatenate([_lengths(part.source.ids(), *span, new) for part, span, new in parts])
    order = np.random.default_rng(seed).permutation(len(lengths))
    starts = np.concatenate([[0], np.cumsum(lengths[order])])
    places = np.empty_like(order)
    places[order] = starts[:-1]
    ids = np.empty(starts[-1], np.int32)
    for part, span, new in parts:
        _copy(part.source.ids(), *span, new, places, ids)
        places = places[len(span[0]) :]
    return TrainingText(vocabulary, ids, starts)


@njit(cache=True, nogil=True)
def _count(ids: Array, starts: Array, ends: Array, size: int) -> Array:
    counts = np.zeros(size, np.int64)
    for sentence in range(len(starts)):
        for word in ids[starts[sentence] : ends[sentence]]:
            if word >= 0:
                counts[word] += 1
    return counts


@njit(cache=True, nogil=True)
def _lengths(ids: Array, starts: Array, ends: Array, renumbered: Array) -> Array:
    lengths = np.zeros(len(starts), np.int64)
    for sentence in range(len(starts)):
        for word in ids[starts[sentence] : ends[sentence]]:
            lengths[sentence] += word >= 0 and renumbered[word] >= 0
    return lengths


@njit(cache=True, nogil=True)
def _copy(ids: Array, starts: Array, ends: Array, renumbered: Array, places: Array, target: Array) -> None:
    for sentence in range(len(starts)):
        place = places[sentence]
        for word in ids[starts[sentence] : ends[sentence]]:
            if word >= 0 and renumbered[word] >= 0:
                target[place] = renumbered[word]
                place += 1
