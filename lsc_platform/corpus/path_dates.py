"""The years in files' paths. A file's siblings help to tell a year from a counter."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lsc_platform.corpus.dates import LATEST_YEAR
from lsc_platform.corpus.document import Dating
from lsc_platform.runtime.text import plain_name
from lsc_platform.study.periods import Span

BY_NAME, BY_FOLDER = "file name", "folder name"
_LEAST_COUNTER_SHARE = 0.05

_YEAR = r"1\d{3}|20\d\d"
_DATE = re.compile(rf"(?<!\d)({_YEAR})(?:[-–]({_YEAR})|(s)(?![a-z])|(?:0\d|1[0-2])[0-3]\d)?(?!\d)")
_BC = re.compile(r"(?i)(?<![a-z\d])(\d{1,3}[ _-]?|\d{4})BCE?(?![a-z\d])")
_UUID = re.compile(r"(?i)[\da-f]{8}([-_][\da-f]{4}){3}[-_][\da-f]{12}")
_NUMBERED = re.compile(r"(?i)(?<![a-z])(?:(?:pg|ebook|etext|id|nr|page|img|scan|dsc)[ ._-]?|no\.? ?|p\.?|#)(\d+)")
# Gutenberg's 1830-0.txt is the UTF-8 file of ebook 1830, and 1830-8.txt the Latin-1 one.
_EBOOK = re.compile(r"(\d+)-[08h]")
_NUMBER = re.compile(r"\d+")


class _Part(NamedTuple):
    """A folder's or a file's name, less its suffix and the numbers that are plainly no years."""

    text: str
    is_file: bool


def date_paths(names: Sequence[str], only: str | None = None) -> dict[str, Dating]:
    """What each path says of its date. `only` is "name" or "folder", where the user has chosen one."""
    stems = {name: Path(plain_name(Path(name))).stem for name in names}
    has_numbered_years = any(re.fullmatch(r"\d{4}-[1-79]", stem) for stem in stems.values())
    paths = {name: _parts([*name.split("/")[:-1], stem], has_numbered_years) for name, stem in stems.items()}
    counters = _counter_slots({part for parts in paths.values() for part in parts})
    datings = {}
    for name, parts in paths.items():
        stated = [(part, spans) for part in reversed(parts) if (spans := _spans(_without_counters(part, counters)))]
        if only:
            stated = [(part, spans) for part, spans in stated if part.is_file == (only == "name")][:1]
        datings[name] = _agreed(stated) if stated else Dating()
    return datings


def _parts(names: list[str], has_numbered_years: bool) -> list[_Part]:
    ebook = None if has_numbered_years else _EBOOK.fullmatch(names[-1])
    serial_numbers = {ebook[1]} if ebook else set(_NUMBERED.findall(names[-1]))
    parts = []
    for number, name in enumerate(names, 1):
        text = _NUMBERED.sub(" ", _UUID.sub(" ", name))
        text = re.sub(r"[^\W_]+", lambda run: " " if _is_hash(run[0]) else run[0], text)
        is_file = number == len(names)
        # Mirrors keep a numbered file in a folder of the same number.
        parts.append(_Part("" if name in serial_numbers or (ebook and is_file) else text, is_file))
    return parts


def _is_hash(run: str) -> bool:
    switches = len(re.findall(r"\d+|\D+", run)) - 1
    if re.fullmatch(r"(?i)[\da-f]{6,}", run):
        return switches >= 2 and not re.fullmatch(r"(?i)\d+(feb|dec)\d+", run)
    return len(run) >= 10 and switches >= 4 and not run.islower() and not run.isupper()


def _slots(part: _Part) -> Iterator[tuple[object, re.Match[str]]]:
    """Each number, under the keys that it shares with its siblings' numbers in the same place."""
    numbers = list(_NUMBER.finditer(part.text))
    for place, number in enumerate(numbers):
        if len(number[0]) not in (6, 8):  # else it may be a whole date
            yield (part.is_file, place, _NUMBER.sub("#", part.text)), number
        if len(number[0]) == 4:  # of equal width, they are siblings whatever words stand around them
            yield (part.is_file, place, len(numbers)), number


def _counter_slots(parts: Collection[_Part]) -> set[object]:
    values: dict[object, set[int]] = defaultdict(set)
    for part in parts:
        for slot, number in _slots(part):
            values[slot].add(int(number[0]))
    return {slot for slot, numbers in values.items() if _is_counter(numbers - {0, 9999})}


def _is_counter(numbers: set[int]) -> bool:
    no_years = sum(not 1000 <= number <= LATEST_YEAR for number in numbers)
    return no_years >= max(2, _LEAST_COUNTER_SHARE * len(numbers)) or {1001, 1002} <= numbers


def _without_counters(part: _Part, counters: set[object]) -> str:
    letters = list(part.text)
    for slot, number in _slots(part):
        if slot in counters and not _BC.match(part.text, number.start()):
            letters[slice(*number.span())] = " " * len(number[0])
    return "".join(letters)


def _spans(text: str) -> list[Span]:
    spans = []
    for first, last, decade in _DATE.findall(_BC.sub(" ", text)):
        years = [int(first), int(last or first) + (9 if decade else 0)]
        spans += [Span(*years)] if years == sorted(years) else [Span(year, year) for year in years]
    # Beside a year, "bc" is more likely British Columbia.
    before_christ = [-int(number.strip(" _-")) for number in _BC.findall(text)]
    return list(dict.fromkeys(spans)) or [Span(year, year) for year in before_christ[:1]]


def _agreed(stated: list[tuple[_Part, list[Span]]]) -> Dating:
    """The narrowest date that every part of a path allows. The innermost part comes first."""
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
