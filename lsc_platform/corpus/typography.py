"""One spelling for a text however it was printed or typed.

Documents keep their exact text. Annotators and encoders read the plain one.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache

from lsc_platform.corpus.edited_text import Edit, EditedText
from lsc_platform.corpus.hyphenation import LETTER, line_end_hyphens
from lsc_platform.study.languages import SPACELESS, lower_case

# Readers put this where letters of a word could not be read.
ILLEGIBLE = "∙"
# What may stand at the end of a line that breaks a word.
HYPHEN = "[-‐‑⸗=¬\u00ad]"
# The letters of Chinese and Japanese.
UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"
_SAME_LENGTH = {
    **dict.fromkeys("’‘‛ʼ", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑⸗", "-"),
    **dict.fromkeys("\0⁰¹²³⁴⁵⁶⁷⁸⁹", " "),  # footnote marks, mostly
    **{"ſ": "s", "ꝛ": "r", "―": "—"},
}
_ROMANIAN = {"ş": "ș", "Ş": "Ș", "ţ": "ț", "Ţ": "Ț"}
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "ĳ": "ij", "Ĳ": "IJ"}
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü", "A": "Ä", "O": "Ö", "U": "Ü"}  # once printed with a small e above
# In these, æ and œ are letters of their own.
_KEEPS_AE = ("ang", "da", "enm", "fo", "is", "nb", "nn", "no", "non", "os")
_HTML = re.compile(
    r"(?i)&(?:amp;)?(?:[a-z]{2,8}|#\d{2,6}|#x[\da-f]{2,5});"
    r"|</?(?:(i|b|u|em|strong|sub|span|font)|a|p|br|div|li|sup|img|h\d)(?: [^<>]{0,500}=[^<>]{0,500})? ?/?>"
)
# Editors' labels in Gutenberg's and Aozora's texts, and Markdown's closing stars.
_EDITORS_MARK = re.compile(
    r"\[(?:Illustration|Footnote \w{1,4}|Sidenote)(?=[:\]])|《[\u3040-\u30ff]+》|｜|\*(?<=\w\*)\*?(?![\w*])"
)
_UNSPACED_RUN = re.compile(f"{UNSPACED}+")
_UNSPACED_BREAK = re.compile(rf"\n(?<={UNSPACED}\n)(?={UNSPACED})")
_ODD_LETTER = re.compile(f"[{''.join(_LIGATURES)}\u0364\u0301\u2060\ufeff\u200b´`]")
_SOFT_HYPHEN = re.compile(rf"[\u00ad¬∣](?<={LETTER}.)\s*(?={LETTER})|\u00ad")
_UNDERSCORED = re.compile(r"(?<!\w)[^\W_]*+_\w*+")
_UNREAD = f"{ILLEGIBLE}•\ufffd"
_UNREAD_WORD = re.compile(rf"(?<![\w{_UNREAD}])(?:\w++[{_UNREAD}]|[{ILLEGIBLE}\ufffd])[\w{_UNREAD}]*+")
_DASH = re.compile("—|--+")
_SPACES = re.compile(r"\s\s+")


def plain_text(text: str, language: str) -> EditedText:
    result = EditedText(text).edited(_html(text))
    for printed, plain in (_SAME_LENGTH | (_ROMANIAN if language == "ro" else {})).items():
        if printed in result.text:
            result = replace(result, text=result.text.replace(printed, plain))
    for find_edits in (_marks, _letters, _soft_hyphens, _italics, line_end_hyphens, _unread_words, _dashes, _spaces):
        result = result.edited(find_edits(result.text, language))
    return result


def count_unspaced(text: str) -> int:
    return 0 if text.isascii() else sum(map(len, _UNSPACED_RUN.findall(text)))


def plain_spelling(text: str, language: str) -> str:
    return plain_text(text, language).text


@lru_cache(maxsize=200_000)
def plain_form(word: str, language: str) -> str:
    return word if word.isascii() and word.isalnum() else plain_spelling(word, language).strip()


def plain_word(word: str, language: str) -> str:
    """A form or lemma as it is counted: plain, in lower case, and with œ and æ as two letters."""
    return lower_case(plain_form(word, language), language).translate(_digraphs(language))


@cache
def _digraphs(language: str) -> dict[int, str]:
    return {} if language in _KEEPS_AE else {ord("œ"): "oe", ord("æ"): "ae"}


def _html(text: str) -> Iterator[Edit]:
    """What a web page's text often keeps: entities, and the tags for emphasis and breaks."""
    for match in _HTML.finditer(text) if "&" in text or "<" in text else ():
        plain = html.unescape(html.unescape(match[0])) if match[0][0] == "&" else "" if match[1] else " "
        if plain != match[0]:
            yield Edit(*match.span(), plain)


def _marks(text: str, language: str) -> Iterator[Edit]:
    """What is no part of the text: editors' marks, and line breaks in a script without spaces."""
    found = [*_EDITORS_MARK.finditer(text)] if any(mark in text for mark in "[《｜*") else []
    found += _UNSPACED_BREAK.finditer(text) if language in SPACELESS else []
    return iter(sorted(Edit(*match.span(), "[" if match[0][0] == "[" else "") for match in found))


def _letters(text: str, language: str) -> Iterator[Edit]:
    for match in _ODD_LETTER.finditer(text):
        (start, end), letter = match.span(), match[0]
        before, after = text[start - 1 : start], text[end : end + 1]
        if letter in _LIGATURES:
            yield Edit(start, end, _LIGATURES[letter])
        elif letter == "\u0364":
            if before in _UMLAUTS:
                yield Edit(start - 1, end, _UMLAUTS[before])
        elif letter == "\u0301":
            if "а" <= before.lower() <= "я":  # a stress mark
                yield Edit(start, end, "")
        elif letter in "´`":
            if before.isalpha() and after.isalpha():
                yield Edit(start, end, "'")
        else:  # invisible, though some scripts of Asia part their words with one
            yield Edit(start, end, " " if letter == "\u200b" and before >= "\u0e00" else "")


def _soft_hyphens(text: str, language: str) -> Iterator[Edit]:
    if any(mark in text for mark in "\u00ad¬∣"):
        yield from (Edit(*match.span(), "") for match in _SOFT_HYPHEN.finditer(text))


def _italics(text: str, language: str) -> Iterator[Edit]:
    """The underscores of a word that starts or ends with one. `face_nn` keeps its own."""
    for match in _UNDERSCORED.finditer(text) if "_" in text else ():
        if "_" in (match[0][0], match[0][-1]):
            yield from (Edit(at, at + 1, "") for at in range(*match.span()) if text[at] == "_")


def _unread_words(text: str, language: str) -> Iterator[Edit]:
    """A word with an illegible letter is no word: "b•ead" is neither "bead" nor "b" and "ead"."""
    is_unspaced = language in SPACELESS  # there the "word" would be a whole clause
    if not is_unspaced and any(mark in text for mark in _UNREAD):
        yield from (Edit(*match.span(), "*") for match in _UNREAD_WORD.finditer(text))


def _dashes(text: str, language: str) -> Iterator[Edit]:
    """Tokenisers take `war--and` and `said—"Go` for one word each."""
    return (Edit(*match.span(), " — ") for match in _DASH.finditer(text))


def _spaces(text: str, language: str) -> Iterator[Edit]:
    """Taggers read a run of spaces as a token. Paragraph breaks stay."""
    return (Edit(*match.span(), " ") for match in _SPACES.finditer(text) if match[0].count("\n") < 2)
