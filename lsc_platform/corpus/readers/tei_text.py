"""The running text of a TEI body, between two of its blocks or tokens."""

import re
from collections.abc import Mapping

from lsc_platform.corpus.typography import ILLEGIBLE

# What an element does to the words on its two sides depends on what follows, so it first leaves a mark.
# XML cannot hold these characters.
_JOIN, _PAGE, _PART, _GAP = "\x01", "\x02", "\x03", "\x04"
_MARKS = re.compile(f"[{_JOIN}-{_GAP}]")
_HYPHEN = "[-‐‑⸗=¬\u00ad]"
_RESOLUTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?<={_HYPHEN})[\s{_PART}]*[{_JOIN}{_PAGE}][\s{_JOIN}{_PAGE}{_PART}]*", "\n"),
        (rf"(?<![\s{_PAGE}{_PART}])[\s{_PAGE}{_PART}]*+{_JOIN}[\s{_JOIN}{_PAGE}{_PART}]*", ""),
        (rf"(?<=\w){_GAP}+(?=\w)", ILLEGIBLE),
        (_GAP, " "),
        (rf"(?<=[\w.,;:!?]){_PART}[{_PAGE}{_PART}]*(?=\w)", " "),
        (_MARKS.pattern, ""),
    )
]
# These start a word, and the second group also ends one: a name may go on, as in "<name>Goethe</name>s".
_STARTS_WORD = {
    "name",
    "persName",
    "placeName",
    "orgName",
    "forename",
    "surname",
    "roleName",
    "date",
    "title",
    "foreign",
}
_WHOLE_WORDS = {"q", "quote", "said", "note", "kinesic", "vocal", "incident", "space"}
_LINE_BREAKS = ("lb", "cb")
_IN_WORD = re.compile(r"(?i)hyphen|in.?word|worddiv|shy")


def mark_before(name: str, attributes: Mapping[str, str]) -> str:
    """What stands in the text where the element starts."""
    if name in (*_LINE_BREAKS, "pb", "milestone"):
        is_in_word = attributes.get("break") == "no" or _IN_WORD.search(
            attributes.get("type", attributes.get("rend", ""))
        )
        return _JOIN if is_in_word else "\n" if name in _LINE_BREAKS else _PAGE
    if name == "g" and "EOL" in attributes.get("ref", ""):  # the Text Creation Partnership's line-end hyphen
        return _JOIN
    if name == "gap":
        size = f"{attributes.get('extent', '')} {attributes.get('unit', '')}".lower()
        return ILLEGIBLE if re.search("letter|char", size) else " " if re.search("[a-z]", size) else _GAP
    return " " if name == "l" else _PART if name in _STARTS_WORD or name in _WHOLE_WORDS else ""


def mark_after(name: str) -> str:
    return " " if name == "l" else _PART if name in _WHOLE_WORDS else ""


def resolve_marks(text: str) -> str:
    if _MARKS.search(text):
        for pattern, replacement in _RESOLUTIONS:
            text = pattern.sub(replacement, text)
    return text
