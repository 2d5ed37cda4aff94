"""What every reader yields."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from lsc_platform.errors import UserError
from lsc_platform.runtime.text import MAX_DOCUMENT_CHARACTERS, too_long

PARAGRAPH_BREAK = "\n\n"
MAX_SENTENCE_TOKENS = 100_000
# Token-per-line files often hold a whole corpus with no document marks. They are read in parts.
PART_CHARACTERS = 5_000_000


@dataclass
class Tokens:
    """A source's own annotation, as columns. Offsets are characters, end excluded."""

    sentence: list[int] = field(default_factory=list)
    start: list[int] = field(default_factory=list)
    end: list[int] = field(default_factory=list)
    lemma: list[str] = field(default_factory=list)
    pos: list[str | None] = field(default_factory=list)


@dataclass
class Document:
    """A text in NFC, its paragraphs separated by blank lines."""

    text: str
    date: str = ""
    label: str = ""  # tells it from others in the same file, such as "line 12"
    metadata: dict[str, str] = field(default_factory=dict)
    tokens: Tokens | None = None
    part: int = 0


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


class DocumentBuilder:
    """Builds a document's text and offsets from a stream of tokens and plain text."""

    def __init__(self, where: object) -> None:
        self.where = where
        self._part = 0
        self._reset()

    def _reset(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""
        self._tokens = Tokens()
        self._sentence = self._sentence_length = 0

    def add_text(self, text: str) -> None:
        """Text that has no annotation. Runs of white space become one space."""
        if text[:1].isspace():
            self.add_space()
        if words := " ".join(nfc(text).split()):
            self._append(words)
            if text[-1].isspace():
                self.add_space()

    def add_space(self) -> None:
        self._gap = self._gap or " "

    def glue(self) -> None:
        """No space before what comes next."""
        self._gap = "" if self._gap == " " else self._gap

    def add_token(self, form: str, lemma: str | None, pos: str | None, space_after: bool = True) -> None:
        form = nfc(form)
        self._append(form)
        tokens = self._tokens
        tokens.sentence.append(self._sentence)
        tokens.start.append(self._length - len(form))
        tokens.end.append(self._length)
        tokens.lemma.append(nfc(lemma) if lemma else form)
        tokens.pos.append(pos)
        self._gap = " " if space_after else ""
        self._sentence_length += 1
        if self._sentence_length > MAX_SENTENCE_TOKENS:
            raise UserError(
                f"{self.where}: a sentence may have at most {MAX_SENTENCE_TOKENS:,} tokens. "
                "Mark the sentences, or read the file as plain text."
            )

    def add_contracted(self, lemma: str, pos: str | None) -> None:
        """One more word within the last token's form, as "le" is within "du"."""
        tokens = self._tokens
        for column in (tokens.sentence, tokens.start, tokens.end):
            column.append(column[-1])
        tokens.lemma.append(nfc(lemma))
        tokens.pos.append(pos)

    def end_sentence(self) -> None:
        if self._sentence_length:
            self._sentence += 1
            self._sentence_length = 0
            self.add_space()

    def end_paragraph(self) -> None:
        self.end_sentence()
        self._gap = PARAGRAPH_BREAK

    def _append(self, text: str) -> None:
        piece = self._gap + text if self._length else text
        self._pieces.append(piece)
        self._length += len(piece)
        self._gap = ""
        if self._length > MAX_DOCUMENT_CHARACTERS:
            raise too_long(self.where)

    @property
    def is_empty(self) -> bool:
        return not self._length

    def finish(self, date: str = "", label: str = "", metadata: dict[str, str] | None = None) -> Document:
        tokens = self._tokens if self._tokens.start else None
        document = Document("".join(self._pieces), date, label, dict(metadata or {}), tokens, self._part)
        self._part = 0
        self._reset()
        return document

    def full_part(self, date: str = "", label: str = "", metadata: dict[str, str] | None = None) -> Iterator[Document]:
        """End the sentence, and yield what there is as one part if it has grown long."""
        self.end_sentence()
        if self._length >= PART_CHARACTERS:
            document = self.finish(date, label, metadata)
            self._part = document.part + 1
            yield document
