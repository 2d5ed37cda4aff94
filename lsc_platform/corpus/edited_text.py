"""A text after edits, with a way back to the offsets of the original."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lsc_platform.compute.arrays import Array


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


@dataclass(frozen=True)
class EditedText:
    text: str
    # For each round of edits: their starts and ends before it, then after it.
    _rounds: tuple[Array, ...] = ()

    def edited(self, edits: Iterable[Edit]) -> Self:
        pieces, places, copied, length = [], [], 0, 0
        for start, end, replacement in edits:
            pieces += [self.text[copied:start], replacement]
            length += start - copied
            places.append((start, end, length, length + len(replacement)))
            copied, length = end, length + len(replacement)
        if not places:
            return self
        return type(self)("".join([*pieces, self.text[copied:]]), (*self._rounds, np.array([(0, 0, 0, 0), *places]).T))

    def original_spans(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Where spans of this text lie in the original. One that touches a replacement takes all it replaced."""
        first, last = starts.astype(np.int64), ends.astype(np.int64) - 1
        for old_start, old_end, new_start, new_end in reversed(self._rounds):
            edit = np.searchsorted(new_start, first, side="right") - 1
            first = np.where(first < new_end[edit], old_start[edit], first - new_end[edit] + old_end[edit])
            edit = np.searchsorted(new_start, last, side="right") - 1
            last = np.where(last < new_end[edit], old_end[edit] - 1, last - new_end[edit] + old_end[edit])
        return first, last + 1
