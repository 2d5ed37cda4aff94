"""The running text of a TEI body, between two of its blocks or tokens."""

import re
from collections.abc import Mapping

from lsc_platform.corpus.readers.xml import Element
from lsc_platform.corpus.typography import HYPHEN, ILLEGIBLE

# What an element does to the words on its two sides depends on what follows, so it first leaves a mark.
# XML cannot hold these characters.
_JOIN, _PAGE, _PART, _BLOT, _GAP = "\x01", "\x02", "\x03", "\x04", "\x05"
_MARKS = re.compile(f"[{_JOIN}-{_GAP}]")
_RESOLUTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?<={HYPHEN})[\s{_PART}]*[{_JOIN}{_PAGE}][\s{_JOIN}{_PAGE}{_PART}]*", "\n"),
        (rf"(?<![\s{_PAGE}{_PART}])[\s{_PAGE}{_PART}]*+{_JOIN}[\s{_JOIN}{_PAGE}{_PART}]*", ""),
        (rf"(?<=\w){_GAP}+(?=\w)|(?<=\w){_BLOT}|{_BLOT}(?=\w)", ILLEGIBLE),
        (f"[{_GAP}{_BLOT}]", " "),
        (rf"(?<=[\w.,;:!?]){_PART}[{_PAGE}{_PART}]*(?=\w)", " "),
        (_MARKS.pattern, ""),
    )
]
# These may lie within a word. Any other element starts one, and those of the second group also end one;
# a name may go on, as in "<name>Goethe</name>s".
_WITHIN_WORDS = {
    "hi", "emph", "seg", "c", "g", "m", "w", "pc", "anchor", "ptr", "handShift", "supplied", "unclear", "damage", "add",
    "del", "surplus", "corr", "sic", "orig", "reg", "abbr", "expan", "ex", "am", "desc", "lem", "rdg", "ruby", "rb",
    "rt", "rp", "figure",
}  # fmt: skip
_WHOLE_WORDS = {"q", "quote", "said", "space", "bibl", "role"}
ALTERNATIVES = ("choice", "app", "rdgGrp", "subst")
_LAST_RESORTS = {"reg": 1, "abbr": 2, "sic": 2}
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
        if re.search("letter|char", size):
            return ILLEGIBLE
        if re.search("word|line|page|para|lea[fv]", size):
            return " "
        return _BLOT if re.search("illegible|damage", attributes.get("reason", "")) else _GAP
    if name == "pc" and attributes.get("force") == "weak":
        return _JOIN
    return " " if name == "l" else "" if name in _WITHIN_WORDS else _PART


def mark_after(name: str) -> str:
    return " " if name == "l" else _PART if name in _WHOLE_WORDS else ""


def chosen_readings(alternatives: Element) -> list[Element]:
    """The editor's reading; for `<subst>`, what was added. The source's own spelling is kept."""
    if alternatives.tag == "subst":
        return list(alternatives.iterchildren("add"))

    def rank(reading: Element) -> int:
        is_preferred = reading.tag == "lem" or reading.find("lem") is not None
        return -1 if is_preferred else _LAST_RESORTS.get(reading.tag, 0)

    readings = [each for each in alternatives if each.tag not in ("note", "wit", "witDetail")]
    return sorted(readings, key=rank)[:1]


def resolve_marks(text: str) -> str:
    if _MARKS.search(text):
        for pattern, replacement in _RESOLUTIONS:
            text = pattern.sub(replacement, text)
    return text
