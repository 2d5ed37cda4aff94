"""Seeded lots for tokens. The lowest lots of a word are its sample, whichever other words are asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.splitmix import mixed
from lsc_platform.lexicon.word_ids import WordIds

NOT_WANTED = -1
_OWN_BITS = np.uint64(0xFFFF)


@dataclass(frozen=True)
class Lottery:
    """A lot comes from the seed, the document's text and a place in it.

    `by_sentence`, all tokens of a sentence draw alike but for the last bits. Each word's sample is as uniform as
    before, and different words' samples overlap, so that fewer sentences hold them all.
    """

    ids: WordIds
    contents: list[str]  # each document's digest
    seed: int
    by_sentence: bool = False

    def draw(self, groups: Array, counts: Array) -> pl.DataFrame:
        """`group`, `lot` and `row` of each group's `counts[group]` lowest lots. `groups` has an entry for each word."""
        groups = np.append(groups, NOT_WANTED)  # where NO_WORD lands
        bar = np.full(len(counts), np.iinfo(np.uint64).max, np.uint64)
        wanted = pl.lit(pl.Series(counts)).gather(pl.col("group"))
        best = pl.DataFrame(schema={"group": pl.Int64, "lot": pl.UInt64, "row": pl.Int64})
        for first, ids in self.ids.blocks():
            group = groups[ids]
            rows, group = first + np.flatnonzero(group != NOT_WANTED), group[group != NOT_WANTED]
            lots = self._lots(rows)
            new = pl.DataFrame({"group": group, "lot": lots, "row": rows}).filter(lots <= bar[group])
            best = pl.concat([best, new]).sort("lot", "row").filter(pl.int_range(pl.len()).over("group") < wanted)
            full = best.group_by("group").agg(pl.max("lot"), pl.len()).filter(pl.col("len") == wanted)
            bar[full["group"].to_numpy()] = full["lot"].to_numpy()
        return best

    def _lots(self, rows: Array) -> Array:
        return lots_of(rows, self.ids.starts, self.contents, self.seed, self.by_sentence)


def lots_of(rows: Array, starts: Callable[[str], Array], contents: list[str], seed: int, by_sentence: bool) -> Array:
    """`starts` gives the first row of each "document" or "sentence". No lot depends on the other documents."""
    digests = np.array([int(content[:16], 16) for content in contents], np.uint64)
    document_starts = starts("document")
    document = np.searchsorted(document_starts, rows, side="right") - 1
    document_lots, document_start = mixed(digests ^ np.uint64(seed))[document], document_starts[document]
    own = mixed(document_lots + (rows - document_start).astype(np.uint64))
    if not by_sentence:
        return np.asarray(own)
    sentence_starts = starts("sentence")
    sentence_start = sentence_starts[np.searchsorted(sentence_starts, rows, side="right") - 1]
    shared = mixed(mixed(document_lots) + (sentence_start - document_start).astype(np.uint64))
    return np.asarray((shared & ~_OWN_BITS) | (own & _OWN_BITS))
