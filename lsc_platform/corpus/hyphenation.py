"""Join the words that a line's end has broken, and keep the hyphens that are a compound's own."""

import re
from collections import Counter
from collections.abc import Iterator

from lsc_platform.corpus.dictionary import is_listed
from lsc_platform.corpus.edited_text import Edit

LETTER = r"[^\W\d_]"
# These write compounds without a hyphen, so one at a line's end is the printer's.
_JOINS_COMPOUNDS = ("af", "da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "no", "sv")
# After these a hyphen stands for a word left out, as in "Haus- und Gartenarbeit".
_CONJUNCTIONS = {
    "en": "and or nor to",
    "de": "und oder bzw sowie noch als wie bis",
    "nl": "en of tot",
    "sv": "och eller samt",
    **dict.fromkeys(("da", "nb", "nn", "no"), "og eller samt"),
    "fi": "ja tai sekä",
    "hu": "és vagy",
    "pl": "i lub albo oraz",
    "fr": "et ou",
}

_PAGE_NUMBER = r"(?:\d{1,4}|\[(?:Pg |p\. ?)?\d{1,4}\])"
_BROKEN_WORD = re.compile(rf"[-=](?<={LETTER}.)(\s+)(?:(?<=\n){_PAGE_NUMBER}\n\s*|(?<=\n)-)?(?=({LETTER}+))")
_WORD_BEFORE = re.compile(rf"(?<!{LETTER}){LETTER}+\Z")
_WORD = re.compile(rf"{LETTER}+(?:-{LETTER}+)*")
_LONGEST_WORD = 60


def line_end_hyphens(text: str, language: str) -> Iterator[Edit]:
    written: Counter[str] | None = None
    for match in _BROKEN_WORD.finditer(text):
        before = _WORD_BEFORE.search(text, max(0, match.start() - _LONGEST_WORD), match.start())
        has_page_number = any(map(str.isdigit, match[0]))
        ends_line = has_page_number or match[1].count("\n") == 1
        if before is None or (match[0][0] == "=" and not ends_line):
            continue
        if written is None:
            written = Counter(_WORD.findall(text.lower()))
        # Polish repeats a compound's hyphen on the next line, and "a-t-il" has one already.
        is_compound = match[0][-1] == "-" or (len(before[0]) == 1 and text[before.start() - 1] == "-" and ends_line)
        joint = "-" if is_compound else _joint(before[0], match[2], ends_line, written, language)
        if joint is not None:
            yield Edit(*match.span(), joint)


def _joint(first: str, second: str, ends_line: bool, written: Counter[str], language: str) -> str | None:
    """What joins the two parts around a hyphen and white space: "", "-", or None if they are two words."""
    joined, hyphenated = first + second, f"{first}-{second}"
    if second in _CONJUNCTIONS.get(language, "").split() and not (ends_line and is_listed(joined, language)):
        return None
    if second[0].isupper() and not joined.isupper():
        return "-" if ends_line else None
    if written[joined.lower()] != written[hyphenated.lower()]:  # the text's own habit elsewhere
        return "" if written[joined.lower()] > written[hyphenated.lower()] else "-"
    if is_listed(hyphenated, language):
        return "-"
    if is_listed(joined, language) and (ends_line or len(second) > 1):
        return ""
    if not ends_line:  # where line breaks were lost, only a known word shows that this was one
        return None
    is_compound = all(len(part) > 1 and is_listed(part, language) for part in (first, second))
    return "-" if is_compound and language not in _JOINS_COMPOUNDS else ""
