"""The date that a row's cells, an element's attributes or a document's comments state."""

import re
from collections.abc import Mapping

from lsc_platform.corpus.dates import parse_years
from lsc_platform.corpus.document import Dating
from lsc_platform.files.tables import column_key
from lsc_platform.study.periods import Span

_FIRST_APPEARANCE = (
    "date_written", "year_written", "original_date", "original_year", "orig_date", "orig_year", "origdate",
    "first_published", "first_publication", "firstpublication", "first_edition", "firstedition",
)  # fmt: skip
_PLAIN = (
    "date", "year", "datefrom", "date_from",
    *(f"{of}{name}" for of in ("text_", "text.", "doc_", "doc.") for name in ("date", "year")),
)  # fmt: skip
_PUBLICATION = (
    "publication_date", "publication_year", "pub_date", "pub_year", "pubdate", "pubyear", "created_utc",
    "datecreated", "date_created",
)  # fmt: skip
DATE_KEYS = (*_PLAIN, *_FIRST_APPEARANCE, *_PUBLICATION)
_ENDS = {"datefrom": "dateto", "date_from": "date_to"}
# A volume's or a session's year may be one off its texts' dates.
_YEARS_OF_GRACE = 1


def stated_date(cells: Mapping[str, str], kind: str, chosen: str | None = None) -> Dating:
    """The date under the `chosen` key, or else the first appearance's, the plain one or the publication's.

    `kind` is what the format calls a key, such as "column".
    """
    tiers = [(column_key(chosen),)] if chosen else [_FIRST_APPEARANCE, _PLAIN, _PUBLICATION]
    no_year = Dating()
    for keys in tiers:
        years: dict[str, Span] = {}
        fault = ""
        for key in filter(cells.get, keys):
            try:
                if span := parse_years(_with_end(cells, key)):
                    years[key] = span
                else:
                    no_year = Dating(cells[key])
            except ValueError as error:  # it does not matter where another key has the year
                fault = fault or str(error)
        if "year" in years and re.fullmatch(r"[0-3]?\d", cells.get("date", "")):  # the day of the month
            years.pop("date", None)
        if years and keys is _FIRST_APPEARANCE:  # a text is written before it is published
            earliest = min(years, key=years.__getitem__)
            return Dating(cells[earliest], f"{kind} {earliest}")
        if years:
            return _agreed(years, cells, kind)
        if fault:
            return Dating(fault=fault)
    return no_year


def date_keys(chosen: str | None) -> set[str]:
    """The keys that may date a document, with the one that the user has `chosen`."""
    return {*DATE_KEYS, column_key(chosen or "date")}


def redated(outer: Mapping[str, str], inner: Mapping[str, str], chosen: str | None) -> dict[str, str]:
    """`outer` with the dates of `inner` in place of its own, if those give a year. A first appearance stays."""
    keys = date_keys(chosen) | set(_ENDS.values())
    dates = {key: inner[key] for key in keys & inner.keys()}
    dating = stated_date(dates, "key", chosen)
    if not (dating.by or dating.fault):
        return dates | dict(outer)
    replaced = keys if dates.keys() & set(_FIRST_APPEARANCE) else keys - set(_FIRST_APPEARANCE)
    return {key: value for key, value in outer.items() if key not in replaced} | dates


def _with_end(cells: Mapping[str, str], key: str) -> str:
    """A date, as a range of years if another key has its end."""
    if end := cells.get(_ENDS.get(key, "")):
        first, last = parse_years(cells[key]), parse_years(end)
        if first and last and 0 < first.first < last.last:
            return f"{first.first}-{last.last}"
    return cells[key]


def _agreed(years: dict[str, Span], cells: Mapping[str, str], kind: str) -> Dating:
    best = min(years, key=lambda key: years[key].last - years[key].first)
    for key, span in years.items():
        if not span.first - _YEARS_OF_GRACE <= years[best].first <= span.last + _YEARS_OF_GRACE:
            return Dating(
                fault=f'the {kind} {best} says "{cells[best]}", but {key} says "{cells[key]}". '
                "Mend one, or name the right one as the source's date_column"
            )
    return Dating(cells[best], f"{kind} {best}")
