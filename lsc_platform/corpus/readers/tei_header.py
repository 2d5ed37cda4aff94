"""What a TEI header says: author, title and the like, and when the text was written or first published."""

import re
from typing import NamedTuple

from lsc_platform.corpus.dates import parse_years
from lsc_platform.corpus.document import Dating
from lsc_platform.corpus.readers.tei_dates import Kind, header_dates
from lsc_platform.corpus.readers.xml import Element, text_of
from lsc_platform.study.periods import Span

# A serial, a revision or a bibliographer's slip moves a date by less than this.
_YEARS_OF_GRACE = 20


class _Statement(NamedTuple):
    kind: Kind
    place: str
    date: str
    years: Span

    def __str__(self) -> str:
        return f"{self.date} ({self.place})"


def header_metadata(header: Element) -> dict[str, str]:
    metadata = {}
    for name in ("author", "title"):
        if (element := header.find(f".//titleStmt//{name}")) is not None:
            metadata[name] = text_of(element)
    return metadata | {each.tag.lower(): each.get("key") for each in header.iterfind(".//textDesc//*[@key]")}


def header_dating(header: Element) -> Dating:
    statements, no_year = [], Dating()
    for kind, place, date in header_dates(header):
        try:
            years = parse_years(date)
        except ValueError as error:  # it does not matter where another statement has the year
            if kind != "digital" and re.search(r"\d{4}|\d\W\d+\W\d", date):
                no_year = Dating(fault=f"in the header, {error}")
            continue  # such as "17th century"
        if years is None:
            no_year = no_year if no_year.fault or kind == "digital" else Dating(date)
        else:
            is_vague = years.last - years.first > _YEARS_OF_GRACE and kind != "digital"
            statements.append(_Statement("bounds" if is_vague and kind != "print" else kind, place, date, years))
    if _has_date_of_its_own(header) and all(each.kind != "original" for each in statements):
        # A letter without a date does not get its edition's.
        statements = [each for each in statements if each.kind != "print"]
    chosen = _choose(statements)
    if chosen is None:
        return no_year
    if other := next((each for each in statements if _disagree(chosen, each)), None):
        return Dating(
            fault=f"the header says both {chosen} and {other}. Mend it, or date the file in a `metadata` table"
        )
    return Dating(chosen.date, f"TEI {chosen.place}", may_be_reprint=chosen.kind == "print")


def _has_date_of_its_own(header: Element) -> bool:
    return any(header.find(path) is not None for path in (".//correspAction", ".//origDate", ".//creation/date"))


def _choose(statements: list[_Statement]) -> _Statement | None:
    def of(*kinds: Kind) -> list[_Statement]:
        return sorted((each for each in statements if each.kind in kinds), key=lambda each: each.years.first)

    editions, bounds = [each for each in statements if each.kind == "print"], of("bounds")
    editions.sort(key=lambda each: each.place != "printSource")
    # Prose about a date later than the edition at hand speaks of something else.
    prose = [each for each in of("prose") if not editions or each.years.first <= editions[0].years.first]
    if originals := of("original") + prose:
        return min(originals, key=lambda each: each.years.first)
    if bounds:  # an edition from after them is a reprint; a digital source's date within them is its original's
        limits = bounds[0].years
        editions = [
            each
            for each in of("print", "digital")
            if limits.holds(each.years.first) or (each.kind == "print" and each.years.first < limits.first)
        ]
    return next(iter(of("setting") + editions + bounds), None)


def _disagree(chosen: _Statement, other: _Statement) -> bool:
    is_before = other.years.last < chosen.years.first - _YEARS_OF_GRACE
    is_after = other.years.first > chosen.years.last + _YEARS_OF_GRACE
    if other.kind == "bounds" or (other.kind == "original" and other.place == chosen.place):
        return is_before or is_after
    return other.kind == "print" and is_before  # printed before it was written
