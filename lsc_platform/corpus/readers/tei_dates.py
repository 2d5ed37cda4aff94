"""Find the dates in a TEI header, and tell what each is the date of."""

import re
from collections.abc import Iterator
from typing import Literal

from lsc_platform.corpus.dates import FIRST_PRINTED_YEAR
from lsc_platform.corpus.readers.xml import Element, text_of
from lsc_platform.study.periods import Span

# ELTeC's last slot ends in 1920, but collections that lacked novels filled it up to 1940.
_TIME_SLOTS = {"T1": Span(1840, 1859), "T2": Span(1860, 1879), "T3": Span(1880, 1899), "T4": Span(1900, 1940)}
# A date within these is a person's, a file's or an archive's.
_ABOUT_OTHERS = {
    "author", "editor", "persName", "person", "respStmt", "particDesc", "revisionDesc", "encodingDesc", "title",
    "acquisition", "provenance", "additional", "availability", "series", "seriesStmt", "org", "listOrg", "binding",
}  # fmt: skip
_ORIGINAL_TYPE = re.compile(r"(?i)first|orig|creation|writ|compos")
_DIGITAL_TYPE = re.compile(r"(?i)digit|electronic|online|access|download|release|scan")
_PRINT_TYPE = re.compile(r"(?i)print")
_OTHER_WORK_TYPE = re.compile(r"(?i)reprint|facsimile|secondary")
_OF_THE_FILE = re.compile(r"(?i)digit|electronic|online|transcri|encod|scann|gutenberg")
_TRANSLATION = re.compile(r"(?i)translat|übersetz|tradu[cit]")
_NOT_PROSE = {
    "title", "author", "editor", "idno", "extent", "series", "edition", "note", "p",
    "bibl", "biblFull", "biblStruct", "listBibl", "msDesc",
}  # fmt: skip
_FIRST_DIGITAL_YEAR = 1971
_FIRST_EDITION_IN_PROSE = re.compile(
    r"(?i)\b(?:first (?:published|printed|publication|edition|ed\b|appeared|issued)|1st ed"
    r"|original(?:ly)? (?:published|printed|publication|edition)|(?:written|composed)(?= (?:in |c\.? ?|about )?\d{4})"
    r"|erst(?:druck|ausgabe|veröffentlichung)|(?:zuerst|erstmals) (?:erschienen|gedruckt|veröffentlicht|in)|entstanden"
    r"|(?:première|1re|1ère) (?:édition|publication|parution)|édition originale|primera edición|prima edizione"
    r"|primeira edição|pierwodruk|pierwsze wydanie|eerste druk"
    r"|(?:reprint(?:ed)?|facsimile) (?:of|from)|nachdruck der|réimpression de)"
    r"(?P<between>.{0,160}?)(?<![\w/])(?<!\b[sp]\. )(?P<year>1\d{3}|20\d\d)(?!\d| (?:pp?\b|pages|copies|ex))"
)

Kind = Literal["original", "prose", "setting", "print", "digital", "bounds"]


def header_dates(header: Element) -> Iterator[tuple[Kind, str, str]]:
    """Each date in the header: its kind, where it stands, and its text."""
    # A translation's words are of its own time, whenever its original appeared.
    is_translation = any(_TRANSLATION.search(text_of(each)) for each in header.iter("sourceDesc", "titleStmt"))
    for element in header.iter("date", "origDate", "creation"):
        if element.tag == "creation" and (len(element) or _OF_THE_FILE.search(text_of(element))):
            continue
        is_of_original = is_translation and next(element.iterancestors("relatedItem"), None) is not None
        if not is_of_original and (found := _kind_and_place(element)):
            yield *found, _date(element)
    for part in () if is_translation else header.iter("sourceDesc", "notesStmt"):
        for element in part.iter("sourceDesc", "bibl", "note", "p"):
            for year in _first_editions(" ".join(_prose(element).split())):
                yield "prose", "first edition, in prose", year
    for element in header.iter("timeSlot"):
        if slot := _TIME_SLOTS.get(element.get("key")):
            yield "bounds", "timeSlot", slot.label


def _prose(element: Element) -> str:
    """Its own running text, less the titles, shelf marks and inner notes."""
    parts = (f"{'' if each.tag in _NOT_PROSE else text_of(each)} {each.tail or ''}" for each in element)
    return " ".join([element.text or "", *parts])


def _first_editions(prose: str) -> Iterator[str]:
    for match in _FIRST_EDITION_IN_PROSE.finditer(prose):
        year, stands_close = int(match["year"]), len(match["between"]) <= len(" about ")
        is_of_the_file = year >= _FIRST_DIGITAL_YEAR and _OF_THE_FILE.search(prose)
        if (year >= FIRST_PRINTED_YEAR or stands_close) and not is_of_the_file:
            yield match["year"]


def _kind_and_place(date: Element) -> tuple[Kind, str] | None:
    around = [date, *date.iterancestors()]
    names = {each.tag for each in around}
    types = [each.get("type") for each in around if each.get("type")]
    is_aside = names & {"note", "notesStmt"} and not any(map(_ORIGINAL_TYPE.search, types))
    if names & _ABOUT_OTHERS or is_aside:
        return None
    if "correspAction" in names:
        return ("setting", "correspAction received") if "received" in types else ("original", "correspAction")
    # ELTeC nests a digital source's own sources in it, so the nearest type decides.
    known = (each for each in types for kind in (_ORIGINAL_TYPE, _DIGITAL_TYPE, _PRINT_TYPE) if kind.search(each))
    nearest = next(known, "")
    if not _ORIGINAL_TYPE.search(nearest) and any(map(_OTHER_WORK_TYPE.search, types)):
        return None
    if _DIGITAL_TYPE.search(nearest) or (not nearest and "Gutenberg" in date.getparent().findtext("publisher", "")):
        return ("digital", "digital source") if "sourceDesc" in names else None
    original = nearest if _ORIGINAL_TYPE.search(nearest) else None
    # Outside the source's description, a "creation" date is the file's own.
    if original and ("sourceDesc" in names or original.lower().startswith(("first", "orig"))):
        return "original", original
    if place := next((name for name in ("origDate", "origin", "creation") if name in names), None):
        return "original", place
    if "setting" in names:
        return "setting", "setting"
    return ("print", "printSource" if "printSource" in types else "source edition") if "sourceDesc" in names else None


def _date(element: Element) -> str:
    if when := element.get("when") or element.get("when-iso") or element.get("value"):
        return str(when)
    ends = [element.get("from") or element.get("notBefore"), element.get("to") or element.get("notAfter")]
    return " to ".join(dict.fromkeys(filter(None, ends))) or text_of(element)
