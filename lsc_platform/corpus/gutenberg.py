"""Project Gutenberg's header and licence, which are of our time whatever the age of the book."""

import re

from lsc_platform.corpus.document import Document

_OF_GUTENBERG = r"OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
_START = rf"\*{{3}} ?START {_OF_GUTENBERG}(?:[^\n]{{0,300}}?(?:\n[^\n]{{1,100}}?)?\*{{3}}|[^\n]*)"
_CREDITS = (
    r"\s*(?:Produced by|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced)|Transcribed (?:from|by)"
    r"|Note: Project Gutenberg)[^\n]*\n(?:[ \t]*+[^\n]+\n){0,6}?(?=[ \t]*\n)"
)
_END = rf"\*{{3}} ?(?:END {_OF_GUTENBERG}|START: FULL LICENSE)|^[ \t*]*End {_OF_GUTENBERG}(?:['’]s| e-?book| e-?text)"
_MARK = re.compile(rf"(?P<start>(?:{_START})(?:{_CREDITS})*)|{_END}", re.IGNORECASE | re.MULTILINE)
# The licence of the oldest files, which stands either before the book or after it.
_SMALL_PRINT_START = re.compile(r"\*+START\*+ ?THE SMALL PRINT!")
_SMALL_PRINT_END = re.compile(r"\*END[* ]+THE SMALL PRINT![^\n]*")
_EBOOK_NUMBER = re.compile(r"(?i)\be-?(?:book|text) (?:#|(?=\d+ \*{3}))(\d+)")


def without_frame(document: Document) -> Document:
    """The document with its frame turned to spaces, so that offsets stay those of the file."""
    text = document.text
    if document.tokens or ("Gutenberg" not in text and "GUTENBERG" not in text):
        return document
    frames = _frames(text)
    for start, end in frames:
        document.frame_words += len(text[start:end].split())
        if number := _EBOOK_NUMBER.search(text, start, end):
            document.metadata.setdefault("ebook", number[1])
    document.blank(frames)
    return document


def _frames(text: str) -> list[tuple[int, int]]:
    """All that precedes a start mark or follows an end mark. A file may hold several books."""
    frames: list[tuple[int, int]] = []
    begun: int | None = 0
    has_ended = False
    for start, end, starts_book in _marks(text):
        if starts_book and begun is not None:
            frames.append((begun, end))
            begun, has_ended = None, False
        elif not starts_book and not has_ended:
            begun, has_ended = start, True
    return [*frames, (begun, len(text))] if has_ended and begun is not None else frames


def _marks(text: str) -> list[tuple[int, int, bool]]:
    """Each mark's span, and whether a book starts after it or ends before it."""
    marks = [(*mark.span(), bool(mark["start"])) for mark in _MARK.finditer(text)]
    if not any(starts_book for _, _, starts_book in marks) and (last := _SMALL_PRINT_END.search(text)):
        first = _SMALL_PRINT_START.search(text, 0, last.start()) or last
        has_book_after = bool(text[last.end() : marks[0][0] if marks else None].strip())
        marks.append((first.start(), last.end(), has_book_after))
    return sorted(marks)
