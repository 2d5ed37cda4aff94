"""What every reader yields."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lsc_platform.corpus.source_words import source_words
from lsc_platform.corpus.tagsets import TagVotes, universal_tags
from lsc_platform.corpus.typography import HYPHEN, UNSPACED
from lsc_platform.errors import UserError
from lsc_platform.files.text import MAX_DOCUMENT_CHARACTERS, too_long

PARAGRAPH_BREAK = "\n\n"
MAX_SENTENCE_TOKENS = 100_000
# Token-per-line files often hold a whole corpus with no document marks. They are read in parts.
PART_CHARACTERS = 5_000_000
NO_LEMMAS = "it has no lemmas, so its forms stand in"
# The line breaks that may lie within a word: after a hyphen, and in scripts without spaces.
_BREAK_IN_WORD = re.compile(rf"(?:(?<=\w{HYPHEN})|(?<={UNSPACED}))[^\S\n]*\n\s*(?=\w)")


class Dating(NamedTuple):
    """A date as written, and where it was found. `by` is empty where there is no year."""

    date: str = ""
    by: str = ""
    fault: str = ""  # why the year is unclear, and the remedy; it stops the run unless a better date overrules it
    may_be_reprint: bool = False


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
    dating: Dating = field(default_factory=Dating)
    label: str = ""  # tells it from others in the same file, such as "line 12"
    metadata: dict[str, str] = field(default_factory=dict)
    tokens: Tokens | None = None
    part: int = 0
    annotation_fault: str = ""  # why the source's own tokens or tags are not used
    frame_words: int = 0  # of a publisher's header and footer, which are blanked

    @property
    def date(self) -> str:
        return self.dating.date

    def blank(self, spans: Sequence[tuple[int, int]]) -> None:
        """Turn ascending spans to spaces, which moves no offset."""
        pieces, copied = [], 0
        for start, end in spans:
            pieces += [self.text[copied:start], " " * (end - start)]
            copied = end
        self.text = "".join([*pieces, self.text[copied:]]).rstrip()


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


class DocumentBuilder:
    """Builds a document's text and offsets from a stream of tokens and plain text."""

    def __init__(self, where: object) -> None:
        self.where = where
        self.tags = TagVotes()
        self._part = 0
        self._reset()

    def _reset(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""
        self._tokens = Tokens()
        self._has_lemmas = False
        self._sentence = self._sentence_length = 0

    def add_text(self, text: str) -> None:
        """Text that has no annotation. White space becomes one space, or a line break that may be within a word."""
        if text[:1].isspace():
            self.add_space()
        if words := "\n".join(" ".join(line.split()) for line in _BREAK_IN_WORD.split(nfc(text))):
            self._append(words)
            if text[-1].isspace():
                self.add_space()

    def add_space(self) -> None:
        self._gap = self._gap or " "

    def glue(self) -> None:
        """No space before what comes next."""
        self._gap = "" if self._gap == " " else self._gap

    def add_token(self, form: str, lemma: str = "", tag: str = "", space_after: bool = True) -> None:
        """A token with its lemma and tag as the source spells them."""
        form = nfc(form)
        self._append(form)
        self._add_words(form, lemma, tag, self._length - len(form))
        self._gap = " " if space_after else ""
        self._sentence_length += 1
        if self._sentence_length > MAX_SENTENCE_TOKENS:
            raise UserError(
                f"{self.where}: a sentence may have at most {MAX_SENTENCE_TOKENS:,} tokens. "
                "Mark the sentences, or read the file as plain text."
            )

    def add_contracted(self, form: str, lemma: str, tag: str) -> None:
        """One more word within the last token's form, as "le" is within "du"."""
        self._add_words(nfc(form), lemma, tag, self._tokens.start[-1])

    def _add_words(self, form: str, lemma: str, tag: str, start: int) -> None:
        tokens = self._tokens
        self._has_lemmas = self._has_lemmas or lemma not in ("", "_", "-")
        for own_lemma, own_tag in source_words(form, nfc(lemma), tag):
            tokens.sentence.append(self._sentence)
            tokens.start.append(start)
            tokens.end.append(self._length)
            tokens.lemma.append(own_lemma)
            tokens.pos.append(own_tag)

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
    def length(self) -> int:
        return self._length

    @property
    def is_in_sentence(self) -> bool:
        return bool(self._sentence_length)

    @property
    def is_full(self) -> bool:
        """Whether it is time to finish a part."""
        return self._length >= PART_CHARACTERS

    def finish(
        self, dating: Dating, label: str = "", metadata: Mapping[str, str] | None = None, goes_on: bool = False
    ) -> Document:
        """The document so far. With `goes_on`, what follows is its next part."""
        document = Document("".join(self._pieces), dating, label, dict(metadata or {}), part=self._part)
        if self._tokens.start:
            document.tokens = self._tokens
            self._make_tags_universal(document, self._tokens)
            if not self._has_lemmas:
                document.annotation_fault = NO_LEMMAS
        self._part = self._part + 1 if goes_on else 0
        self._reset()
        return document

    def _make_tags_universal(self, document: Document, tokens: Tokens) -> None:
        self.tags.add(tokens.pos)
        if tagset := self.tags.tagset:
            tokens.pos = universal_tags(tokens.pos, tokens.lemma, tagset)
        else:
            document.annotation_fault = f"its tags ({self.tags.examples}) are of no known tagset, so it has no POS"
            tokens.pos = [None] * len(tokens.pos)
