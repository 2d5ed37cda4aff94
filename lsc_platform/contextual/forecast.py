"""Say beforehand how long it takes to read every word. docs/performance.md sets it beside measured times."""

from collections.abc import Sequence
from math import ceil

# Sub-words encoded for a period of N words: the vocabulary, and so the sample, grows more slowly than the text.
_FACTOR, _EXPONENT = 9.5, 0.8
_PER_DATED_WORD = 8_000
# Sub-words a second on one core, with and without instructions for products of bytes.
_FAST_CORE, _SLOW_CORE = 2_800, 550


def forecast(period_sizes: Sequence[int], cores: int, dated_words: int) -> str:
    """`period_sizes` are in running words."""
    sub_words = sum(_FACTOR * size**_EXPONENT for size in period_sizes)
    sub_words += min(sub_words, _PER_DATED_WORD * dated_words)
    least, most = (sub_words / (speed * cores * 60) for speed in (_FAST_CORE, _SLOW_CORE))
    duration = "under a minute" if most <= 1 else f"about {max(1, round(least))} to {ceil(most)} minutes"
    return (
        f"Reading the senses of every word, and dating the changes, takes {duration} on {cores} "
        f"{'core' if cores == 1 else 'cores'}, and less with a GPU or a second time."
    )
