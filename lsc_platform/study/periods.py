"""Period labels: "1840-1875", "1900", "200BC-1BC", or a plain name for sources assigned outright."""

import re
from itertools import pairwise
from typing import NamedTuple

MAX_PERIODS = 100
# The columns that name two compared periods.
PAIR = ["period_from", "period_to"]
_YEAR = r"(-?\d{1,4})\s*(BCE?|AD|CE)?"
_SPAN = re.compile(rf"{_YEAR}(?:\s*[-–—]\s*{_YEAR})?", re.IGNORECASE)
_STEPPED = re.compile(r"(.+?),?\s+every\s+([1-9]\d*)\s+years?", re.IGNORECASE)


class Span(NamedTuple):
    """Years from `first` to `last`, both included. BC years are negative."""

    first: int
    last: int

    def holds(self, year: int) -> bool:
        return self.first <= year <= self.last

    @property
    def label(self) -> str:
        ends = [f"{-year}BC" if year < 0 else str(year) for year in self]
        return ends[0] if self.first == self.last else "-".join(ends)


def parse_span(label: str) -> Span | None:
    """The years of a label, or None for a plain name."""
    match = _SPAN.fullmatch(label.strip())
    if match is None:
        return None
    years = [
        -int(digits) if (era or "").upper().startswith("BC") else int(digits)
        for digits, era in (match.group(1, 2), match.group(3, 4))
        if digits
    ]
    if years[0] > years[-1]:
        raise ValueError(f'"{label}" ends before it starts; write it like "1840-1875" or "200BC-1BC"')
    return Span(years[0], years[-1])


def canonical(label: str) -> str:
    """The one spelling of a label that is used in partitions, paths and tables."""
    if span := parse_span(label):
        return span.label
    if not re.fullmatch(r"[^\W\d][\w-]*", label):
        raise ValueError(f'"{label}" is neither years like "1840-1875" nor a one-word name like "early"')
    return label


def expand_steps(text: str) -> list[str]:
    """The labels meant by "1800-1899 every 20 years"."""
    match = _STEPPED.fullmatch(text.strip())
    span = parse_span(match[1]) if match else None
    if match is None or span is None:
        raise ValueError('give a list like ["1840-1875", "1885-1920"], or "1800-1899 every 20 years"')
    step = int(match[2])
    starts = range(span.first, span.last + 1, step)
    return [Span(start, min(start + step - 1, span.last)).label for start in starts]


def in_order(labels: list[str]) -> list[str]:
    """Validated labels, oldest first. With plain names among them, the given order stands."""
    if not 2 <= len(labels) <= MAX_PERIODS:
        raise ValueError(f"give 2 to {MAX_PERIODS} periods, not {len(labels)}")
    if len(set(labels)) < len(labels):
        raise ValueError("a period is listed twice; remove one")
    spans = sorted(span for label in labels if (span := parse_span(label)))
    for earlier, later in pairwise(spans):
        if earlier.last >= later.first:
            raise ValueError(f"{earlier.label} and {later.label} overlap (both ends count); move one end")
    return [span.label for span in spans] if len(spans) == len(labels) else labels


def compared_pairs(periods: list[str]) -> list[tuple[str, str]]:
    """Consecutive periods, then the first against the last."""
    return list(dict.fromkeys([*pairwise(periods), (periods[0], periods[-1])]))
