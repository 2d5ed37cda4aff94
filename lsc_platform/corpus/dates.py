"""The year of a date, however it is spelt. Periods are made of years, so day and month never matter."""

import datetime
import re
import time
from functools import lru_cache

from lsc_platform.study.periods import Span

FIRST_PRINTED_YEAR, LATEST_YEAR = 1450, 2099
# Years further apart than this are one date only if written as a range.
_NEAR_YEARS = 10
_FIRST_UNIX_SECOND = -20_000_000_000  # in 1336
_DAY_SECONDS = 86_400

_TIME = re.compile(r"(?<![\d:])\d\d?:\d\d(:\d\d([.,]\d+)?)?(?!\d)(\s*(?:[AP]M\s*)?(?:GMT|UTC)?[+-][01]\d:?[034][05])?")
# As in "2010-06-12 1530".
_BARE_TIME = re.compile(r"(\d{8}|\d{4}-\d\d-\d\d|\d\d?\W\w+\W+\d{4})\s+(?:[01]\d|2[0-3])[0-5]\d$")
# What databases and spreadsheets write for "no date".
_PLACEHOLDER = re.compile(r"[0\W]+|-?9{4,}([-/.]?\d\d){0,2}|(\d\d?[-/.]){2}(0000|9999)|-1|-999|0001-01-01|1899-12-30")
# Catalogues write "16--", "18xx" or "19uu" where they know no year.
_OPEN_YEAR = re.compile(r"(?i)(?<![\d/.-])(?:[12]\d[-–_?xu.*]{2}|[12]\d\d[-–_?xu*]|1[-–_?xu*]{3}|1\d\s*[—…])(?![\w])")
_SIGNED_YEAR = re.compile(r"([-−]?)(\d{1,4})(?:[.,]0+)?")
_EARLY_DATE = re.compile(r"([-−]\d{1,4}|\d{3})(?:-\d\d-\d\d|\s*[-–—/]\s*[-−]?\d{1,4})")
_GROUPED_YEAR = re.compile(r"([12])[,.' \u00a0\u202f](\d{3})")
_MONTH, _DAY = r"(?:0\d|1[0-2])", r"[0-3]\d"
COMPACT_DATE = re.compile(rf"([12]\d{{3}}){_MONTH}{_DAY}(?:\.0|T[\d.+-]*Z?|[0-2]\d(?:[0-5]\d){{0,2}})?")
_UNIX_TIME = re.compile(r"(-?[1-9]\d{8,18})(?:\.\d+)?")
_BC = r"(?:B\.? ?C(?:\.? ?E)?|a\.? ?C|av\.? ?J\.?-?C|p\.? ?n\.? ?e|v\.? ?Chr)\b\.?"
_AD = r"(?:A\.? ?D|C\.? ?E)\b\.?"
_YEAR_BC = re.compile(rf"(?i)(?<!\d)(\d{{1,4}})(?:\s*[-–—]\s*\d+)?\s*{_BC}|^{_BC}\s*(\d{{1,3}})$")
_YEAR_AD = re.compile(rf"(?i)(?<!\d)(\d{{1,3}})(?:\s*[-–—]\s*\d+)?\s*{_AD}$|\b{_AD}\s*(\d{{1,3}})(?:\s*[-–—]\s*\d+)?$")
_CORRECTION = re.compile(r"(?i)\b(?:i\. ?e\.?|recte|vielmehr)\W*(\d{4})(?!\d)")
_FOUR_DIGITS = re.compile(r"(?<![\d+])(0[1-9]\d\d|1\d{3}|20\d\d)(?!\d)")
_RANGE_MARK = re.compile(r"(?i)[-–—/]|\b(to|and|or|bis|à|et|a|y|do)\b")


def parse_year(date: str) -> int | None:
    """The year, negative for BC; the first of a range; None for "n.d.", "16--" or a placeholder such as 9999.

    Raises ValueError where the digits do not settle the year, as in "01/02/24".
    """
    span = parse_years(date)
    return span.first if span else None


@lru_cache(maxsize=10_000)  # a document's date is asked for several times, and rows share dates
def parse_years(date: str) -> Span | None:
    """As `parse_year`, with both ends of a range."""
    text = re.sub(r"(?i)^(ca?\.?|circa)\s*(?=-?\d)", "", re.sub(r"(?<=\d)\[|\](?=\d)", "", date.strip(" \t[]")))
    text = _TIME.sub(" ", re.sub(r"(?<=\d)T(?=\d\d:)", " ", text)).rstrip(" Z")
    text = _BARE_TIME.sub(r"\1", text)
    years = [int(year) for year in _FOUR_DIGITS.findall(text)]
    if not re.search(r"\d", text) or _PLACEHOLDER.fullmatch(text) or (not years and _OPEN_YEAR.search(text)):
        return None
    year = _single_year(text.strip("?[] "), years)
    if year is not None and year <= LATEST_YEAR:
        return Span(year, year)
    if not years:
        cause = ", and may be a spreadsheet's day number" if re.fullmatch(r"\d{4,5}", text) else ""
        raise ValueError(f'the year of "{date[:60]}" is unclear{cause}. Write it with four digits, like 1924-02-01')
    first, last = min(years), max(years)
    between = text.partition(str(first))[2].partition(str(last))[0]
    is_range = years == [first, last] and _RANGE_MARK.search(between)
    if last - first > _NEAR_YEARS and not is_range:
        raise ValueError(f'"{date[:60]}" has the years {first} and {last}. Keep the one in which the text was written')
    return Span(first, first + 9 if f"{first}s" in text else last)


def _single_year(text: str, years: list[int]) -> int | None:
    """The year of the spellings that have none of four digits, or in which it is not the only thing that counts."""
    if match := _SIGNED_YEAR.fullmatch(text):
        return -int(match[2]) if match[1] else int(match[2])
    if match := _EARLY_DATE.fullmatch(text):
        return int(match[1].replace("−", "-"))
    if match := _GROUPED_YEAR.fullmatch(text):
        return int(match[1] + match[2])
    compact, unix = COMPACT_DATE.fullmatch(text), _UNIX_TIME.fullmatch(text)
    # Ten digits may be either. Unless they lie in the future, they are far more often a Unix time.
    if unix and (len(text) == 10 or not compact) and (year := _unix_year(unix[1])):
        return year
    if compact:
        return int(compact[1])
    if match := _CORRECTION.search(text):
        return int(match[1])
    # An era belongs to the number beside it. In "Victoria, B.C., 4 March 1885" it is a place.
    if (match := _YEAR_BC.search(text)) and (not years or match[0] == text):
        return -int(match[1] or match[2])
    if (match := _YEAR_AD.search(text)) and not years:
        return int(match[1] or match[2])
    return None


def _unix_year(ticks: str) -> int | None:
    """Its length tells the unit, from seconds to nanoseconds."""
    day = unix_day(int(ticks) // 1000 ** ((len(ticks.lstrip("-")) - 9) // 3))
    return day.year if day else None


def unix_day(seconds: int) -> datetime.date | None:
    """None for a time in the future or the far past."""
    is_likely = _FIRST_UNIX_SECOND <= seconds <= time.time() + _DAY_SECONDS
    return datetime.date(1970, 1, 1) + datetime.timedelta(seconds // _DAY_SECONDS) if is_likely else None
