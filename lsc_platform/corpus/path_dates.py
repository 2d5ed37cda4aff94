"""The years in files' paths. A file's siblings help to tell a year from a counter."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lsc_platform.corpus.dates import LATEST_YEAR
from lsc_platform.corpus.document import Dating
from lsc_platform.files.text import plain_name
from lsc_platform.study.periods import Span

BY_NAME, BY_FOLDER = "file name", "folder name"
_LEAST_COUNTER_SHARE = 0.05
_EARLIEST_LIKELY_YEAR = 700

_YEAR = r"1\d{3}|20\d\d"
# A year; then a range's last year, in full or as in 1998-99; a decade's s; or a month and day.
_DATE = re.compile(
    rf"(?<!\d)({_YEAR})(?: ?[-–] ?({_YEAR})|[-–](1[3-9]|[2-9]\d)|(s)(?![a-z])|(?:0\d|1[0-2])[0-3]\d)?(?!\d)"
)
_BC = re.compile(r"(?i)(?<![a-z\d])(\d{1,3}[ _-]?|\d{4})BCE?(?![a-z\d])")
_UUID = re.compile(r"(?i)[\da-f]{8}([-_][\da-f]{4}){3}[-_][\da-f]{12}")
_NUMBERED = re.compile(r"(?i)(?<![a-z])(?:(?:pg|ebook|etext|id|nr|page|img|scan|dsc)[ ._-]?|no\.? ?|#)(\d+)")
# Gutenberg's 1830-0.txt is the UTF-8 file of ebook 1830, and 1830-8.txt the Latin-1 one.
_EBOOK = re.compile(r"(\d+)-[08h]")
_NUMBER = re.compile(r"\d+")


class _Part(NamedTuple):
    """A folder's or a file's name, less its suffix and the numbers that are plainly no years."""

    text: str
    depth: int | None  # of a folder

    @property
    def is_file(self) -> bool:
        return self.depth is None


_Stated = list[tuple[_Part, list[Span]]]


def date_paths(names: Sequence[str], only: str | None = None) -> dict[str, Dating]:
    """What each path says of its date. `only` is "name" or "folder", where the user has chosen one."""
    stems = {name: Path(plain_name(Path(name))).stem for name in names}
    has_numbered_years = any(re.fullmatch(r"\d{4}-[1-79]", stem) for stem in stems.values())
    paths = {name: _parts([*name.split("/")[:-1], stem], has_numbered_years) for name, stem in stems.items()}
    counters = _counter_slots({part for parts in paths.values() for part in parts})
    stated = {name: _stated(parts, counters, only) for name, parts in paths.items()}
    datings = {name: _agreed(each) for name, each in stated.items()}
    if any(dating.fault for dating in datings.values()):  # the folder 1850 may hold all of the 1850s
        by_decade = {name: _agreed([_as_decade(*each) for each in parts]) for name, parts in stated.items()}
        if not any(dating.fault for dating in by_decade.values()):
            return by_decade
    return datings


def _stated(parts: list[_Part], counters: set[object], only: str | None) -> _Stated:
    """The parts that have years, innermost first."""
    stated = [(part, spans) for part in parts[::-1] if (spans := _spans(_without_counters(part, counters)))]
    if not only:
        return stated
    # The user knows better than the siblings do.
    stated += [(part, spans) for part in parts[::-1] if (spans := _spans(part.text))]
    return [(part, spans) for part, spans in stated if part.is_file == (only == "name")][:1]


def _as_decade(part: _Part, spans: list[Span]) -> tuple[_Part, list[Span]]:
    if part.is_file:
        return part, spans
    return part, [Span(span.first, max(span.last, span.first + 9)) if span.first % 10 == 0 else span for span in spans]


def _parts(names: list[str], has_numbered_years: bool) -> list[_Part]:
    ebook = None if has_numbered_years else _EBOOK.fullmatch(names[-1])
    serial_numbers = {ebook[1]} if ebook else set(_NUMBERED.findall(names[-1]))
    parts = []
    for number, name in enumerate(names, 1):
        text = _NUMBERED.sub(" ", _UUID.sub(" ", name))
        text = re.sub(r"[^\W_]+", lambda run: " " if _is_hash(run[0]) else run[0], text)
        is_file = number == len(names)
        # Mirrors keep a numbered file in a folder of the same number.
        is_serial = name in serial_numbers or (ebook and name == names[-1])
        text = text if is_file else re.sub(r"^(\d{4})_(\d{4})$", r"\1-\2", text)
        parts.append(_Part("" if is_serial else text, None if is_file else number))
    return parts


def _is_hash(run: str) -> bool:
    switches = len(re.findall(r"\d+|\D+", run)) - 1
    if re.fullmatch(r"(?i)[\da-f]{6,}", run):
        return switches >= 2 and not re.fullmatch(rf"(?i)\d+(feb|dec)\d+|({_YEAR})[a-f]\d\d?", run)
    is_of_both_cases = not run.islower() and not run.isupper()
    return len(run) >= 10 and switches >= 4 and is_of_both_cases and not re.search("[a-z]{4}", run)


class _AnyWords(NamedTuple):
    """The place of a number of four digits, whatever words stand around it."""

    depth: int | None
    place: int
    numbers: int
    is_at_the_start: bool


def _stem(part: _Part) -> str:
    return _NUMBER.sub("#", part.text)


def _slots(part: _Part) -> Iterator[tuple[object, re.Match[str]]]:
    """Each number, under the keys that it shares with its siblings' numbers in the same place."""
    numbers = list(_NUMBER.finditer(part.text))
    for place, number in enumerate(numbers):
        if len(number[0]) not in (6, 8):  # else it may be a whole date
            yield (part.depth, place, _stem(part)), number
        if len(number[0]) == 4:
            yield _AnyWords(part.depth, place, len(numbers), number.start() == 0), number


def _counter_slots(parts: Collection[_Part]) -> set[object]:
    values: dict[object, set[int]] = defaultdict(set)
    counted_stems: dict[object, set[str]] = defaultdict(set)
    for part in parts:
        for slot, number in _slots(part):
            values[slot].add(int(number[0]))
            if not _EARLIEST_LIKELY_YEAR <= int(number[0]) <= LATEST_YEAR:
                counted_stems[slot].add(_stem(part))
    counters = {slot for slot, numbers in values.items() if _is_counter(numbers - {0, 9999})}
    # doc_0001 and doc_0002 say nothing of smith_1850.
    return {slot for slot in counters if not (isinstance(slot, _AnyWords) and len(counted_stems[slot]) == 1)}


def _is_counter(numbers: set[int]) -> bool:
    no_years = sum(not _EARLIEST_LIKELY_YEAR <= number <= LATEST_YEAR for number in numbers)
    runs_on = any(number - 1 in numbers for number in numbers if _EARLIEST_LIKELY_YEAR < number <= 1002)
    return no_years >= max(2, _LEAST_COUNTER_SHARE * len(numbers)) or runs_on


def _without_counters(part: _Part, counters: set[object]) -> str:
    letters = list(part.text)
    for slot, number in _slots(part):
        if slot in counters and not _BC.match(part.text, number.start()):
            letters[slice(*number.span())] = " " * len(number[0])
    return "".join(letters)


def _spans(text: str) -> list[Span]:
    spans = []
    for first, last, short_last, plural in _DATE.findall(_BC.sub(" ", text)):
        start, end = int(first), int(last or first)
        if short_last:
            end = max(start, int(first[:2] + short_last))
        elif plural:
            end = start + (99 if start % 100 == 0 else 9)
        spans += [Span(start, end)] if start <= end else [Span(start, start), Span(end, end)]
    # Beside a year, "bc" is more likely British Columbia.
    before_christ = [-int(number.strip(" _-")) for number in _BC.findall(text)]
    return list(dict.fromkeys(spans)) or [Span(year, year) for year in before_christ[:1]]


def _agreed(stated: _Stated) -> Dating:
    """The narrowest date that every part of a path allows. The innermost part comes first."""
    if not stated:
        return Dating()
    (inner, spans), *outer = stated
    by = BY_NAME if inner.is_file else BY_FOLDER
    for _, others in outer:
        common = [Span(max(span.first, other.first), min(span.last, other.last)) for span in spans for other in others]
        allowed = [span for span in common if span.first <= span.last]
        if not allowed:
            return Dating(
                fault=f"the {by} says {spans[0].label}, and the folder above it {others[0].label}. "
                'Give the source date_from = "name" or "folder", or a `metadata` table'
            )
        spans = list(dict.fromkeys(allowed))
    if len(spans) > 1:
        return Dating(
            fault=f"the {by} holds the years {spans[0].label} and {spans[1].label}. "
            "Rename it, or date it in a `metadata` table"
        )
    return Dating(spans[0].label, by)
