"""Turn usages into token ids, in the two ways that our encoders need."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from lsc_platform.contextual.checkpoints import Checkpoint, cannot_load, limit_hub_timeout
from lsc_platform.errors import UserError

MARKERS = ("<t>", "</t>")
CONTEXT_SUBWORDS = 24
_MAX_TARGET_SUBWORDS = 32

# A sentence and its target's offsets in characters, end excluded.
Usage = tuple[str, int, int]


class Tokenised(NamedTuple):
    ids: list[int]
    target: tuple[int, int]
    truncated: bool  # context was lost to the model's length limit


def target_tokens(usage: Usage, offsets: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """The first of the sentence's tokens that the target touches, and the one after the last."""
    text, start, end = usage
    first, after = bisect_right(offsets, start, key=itemgetter(1)), bisect_left(offsets, end, key=itemgetter(0))
    if first >= after:
        raise UserError(f'The model has no token for "{text[start:end]}" in "{text[:80]}". Use another model.')
    return first, after


@dataclass(frozen=True)
class Tokeniser:
    backend: Any
    before: list[int]  # the model's special tokens around a sequence
    after: list[int]
    padding: int
    mask: int
    markers: tuple[int, ...]  # empty unless the model was trained with them

    def encode(self, texts: list[str]) -> list[Any]:
        return list(self.backend.encode_batch(texts, add_special_tokens=False))

    def mark_targets(self, usages: Sequence[Usage], max_length: int) -> list[Tokenised]:
        """XL-Lexeme's input (Cassotti et al. 2023): left, <t>, target, </t> and right, tokenised apart.

        Where that is too long, each side keeps half of the room that the marked target leaves.
        """
        pieces = self.encode(
            [part for text, start, end in usages for part in (text[:start], text[start:end], text[end:])]
        )
        room, found = max_length - len(self.before) - len(self.after), []
        for first in range(0, len(pieces), 3):
            left, target, right = (piece.ids for piece in pieces[first : first + 3])
            marked = [self.markers[0], *target[: room - 2], self.markers[1]]
            if truncated := len(left) + len(marked) + len(right) > room:
                side = (room - len(marked)) // 2
                left, right = left[max(0, len(left) - side) :], right[:side]
            found.append(self.wrap(left, marked, right, truncated))
        return found

    def locate_targets(self, usages: Sequence[Usage]) -> list[Tokenised]:
        """The sentence as it stands, cut to a window of sub-words on each side of the target."""
        found = []
        for usage, encoding in zip(usages, self.encode([usage[0] for usage in usages]), strict=True):
            (first, end), ids = target_tokens(usage, encoding.offsets), encoding.ids
            last = min(end, first + _MAX_TARGET_SUBWORDS)
            left, right = ids[max(0, first - CONTEXT_SUBWORDS) : first], ids[last : last + CONTEXT_SUBWORDS]
            found.append(self.wrap(left, ids[first:last], right, last < end))
        return found

    def wrap(self, left: list[int], target: list[int], right: list[int], truncated: bool = False) -> Tokenised:
        first = len(self.before) + len(left)
        return Tokenised([*self.before, *left, *target, *right, *self.after], (first, first + len(target)), truncated)


@cache
def load_tokeniser(checkpoint: Checkpoint) -> Tokeniser:
    from transformers import AutoTokenizer

    limit_hub_timeout()
    try:
        loaded = AutoTokenizer.from_pretrained(checkpoint.location, revision=checkpoint.revision)
        backend = loaded.backend_tokenizer
    except Exception as error:  # a damaged folder fails in many ways
        raise cannot_load(checkpoint.location, error) from error
    backend.no_padding()
    backend.no_truncation()
    probe = backend.encode("a")
    ordinary = [number for number, special in enumerate(probe.special_tokens_mask) if not special]
    markers: tuple[Any, ...] = tuple(backend.token_to_id(marker) for marker in MARKERS)
    if None in markers and checkpoint.needs_markers:
        raise UserError(
            f"{checkpoint.location} lacks the tokens <t> and </t>, so it is not XL-Lexeme. Download it again."
        )
    before, after = probe.ids[: ordinary[0]], probe.ids[ordinary[-1] + 1 :]
    padding, mask = loaded.pad_token_id or 0, loaded.mask_token_id or 0
    return Tokeniser(backend, before, after, padding, mask, () if None in markers else markers)
