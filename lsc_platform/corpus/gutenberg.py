"""Project Gutenberg's header and licence, which are of our time whatever the age of the book."""

import re

from lsc_platform.corpus.document import Document

_START = (
    r"\*{3}\s*START OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,400}\*{3}"
    r"|\*END\*\W?THE SMALL PRINT![^\n]*"
)
_CREDITS = (
    r"\s*(?:Produced by|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced)|Transcribed (?:from|by))"
    r"(?:[^\n]+\n){1,6}(?=[ \t]*\n)"
)
_END = r"^[ \t*]*End of (?:th(?:e|is) )?(?:COPYRIGHTED )?Project Gutenberg"
_MARK = re.compile(rf"(?P<start>(?:{_START})(?:{_CREDITS})?)|{_END}", re.IGNORECASE | re.MULTILINE)
_EBOOK_NUMBER = re.compile(r"(?i)\be-?(?:book|text) #(\d+)")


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
    for mark in _MARK.finditer(text):
        if mark["start"] and begun is not None:
            frames.append((begun, mark.end()))
            begun, has_ended = None, False
        elif not mark["start"] and not has_ended:
            begun, has_ended = mark.start(), True
    return [*frames, (begun, len(text))] if has_ended and begun is not None else frames
