"""Vertical text (CWB, Sketch Engine, Korp, COHA): a token a line, between XML-like tags."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from lsc_platform.corpus.document import Document, DocumentBuilder
from lsc_platform.corpus.readers.vertical_columns import Columns
from lsc_platform.corpus.stated_dates import date_keys, redated, stated_date
from lsc_platform.files.tables import column_key
from lsc_platform.files.text import read_lines
from lsc_platform.study.schema import Source

_TAG = re.compile(r"<(/?)([\w?!:.-]+)((?:[^\t]|\t(?=[\w:.-]+=))*?)/?>\s*")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_COHA_TEXT = re.compile(r"(?:@@|##)(\d+)")
_COHA_END = "q!"
_DOCUMENTS = ("doc", "text", "document")
_SENTENCES = ("s", "sentence", "sent")
_PARAGRAPHS = ("p", "paragraph", "para", "head")
# Within a document, only these start another by having a date. On a name or a page, it is not the text's.
_PIECES = (
    "article", "speech", "u", "post", "comment", "message", "letter", "entry", "item", "issue", "div", "chapter",
    "section", "session", "sitting",
)  # fmt: skip


class _Elements:
    """The open elements, and what they say of the document that the next token is in."""

    def __init__(self, date_key: str | None) -> None:
        self._date_key = date_key
        self._date_keys = date_keys(date_key)
        self._open: dict[str, tuple[int, dict[str, str]]] = {}  # by name, outermost first

    def open(self, name: str, attributes: dict[str, str], line: int) -> None:
        if re.match(r"\d{4}-\d\d", attributes.get("from", "")):  # ParlaMint's name for it
            attributes.setdefault("datefrom", attributes["from"])
        self.close(name)
        if name in _DOCUMENTS:
            self.close("note")  # one that was never closed must not hide the rest of the file
        self._open[name] = line, self._undated(attributes) if name == "corpus" else attributes

    def close(self, name: str) -> None:
        self._open.pop(name, None)

    @property
    def are_in_note(self) -> bool:
        return "note" in self._open

    def document(self) -> tuple[int, dict[str, str]]:
        """The line that starts the innermost document, and its metadata. An inner date replaces an outer one."""
        start, metadata, outer = 0, dict[str, str](), dict[str, str]()
        for name, (line, attributes) in self._open.items():
            is_dated = not self._date_keys.isdisjoint(attributes)
            if name in _SENTENCES + _PARAGRAPHS:
                metadata = redated(metadata, attributes, self._date_key) if is_dated else metadata
            elif name in _DOCUMENTS + _PIECES or not start:
                outer = redated(outer, attributes, self._date_key) if is_dated else outer
                outer = outer | self._undated(attributes)
                if name in _DOCUMENTS or is_dated:
                    start, metadata = line, outer
        return start, metadata

    def _undated(self, attributes: dict[str, str]) -> dict[str, str]:
        return {key: value for key, value in attributes.items() if key not in self._date_keys}


def read(path: Path, source: Source) -> Iterator[Document]:
    builder, columns, elements = DocumentBuilder(path), Columns(path, source.columns), _Elements(source.own_date_key)
    current, has_moved, marks_sentences = elements.document(), False, False

    def finish(goes_on: bool = False) -> Document:
        _, metadata = current
        dating = stated_date(metadata, "attribute", source.own_date_key)
        document = builder.finish(dating, metadata.get("id", ""), metadata, goes_on)
        columns.require_right_order(builder.tags)
        return document

    for number, line in enumerate(read_lines(path, source.encoding), 1):
        if line.isspace():
            builder.end_sentence()
        elif tag := _TAG.fullmatch(line.lstrip(" ")):
            name = tag[2].lower()
            marks_sentences |= name in _SENTENCES
            columns.read_comment(line)
            _mark_boundary(builder, name)
            if tag[1]:
                elements.close(name)
            elif name in _DOCUMENTS or not (name[0] in "!?" or line.rstrip().endswith("/>")):
                elements.open(name, _attributes(tag[3]), number)
            has_moved = True
        elif token := columns.read_token(line, number):
            form = token[0]
            if coha_text := _COHA_TEXT.fullmatch(form):
                elements.open("text", {"id": coha_text[1]}, number)
                has_moved = True
            elif form == "<p>":
                builder.end_paragraph()
            elif form != _COHA_END and not elements.are_in_note:
                following = elements.document() if has_moved else current
                if following != current and builder.length:
                    yield finish()
                elif builder.is_full and not builder.is_in_sentence:
                    yield finish(goes_on=True)
                current, has_moved = following, False
                builder.add_token(*token)
                if not marks_sentences and form in (".", "!", "?"):
                    builder.end_sentence()
    yield finish()


def _mark_boundary(builder: DocumentBuilder, name: str) -> None:
    if name == "g":
        builder.glue()
    elif name in _SENTENCES:
        builder.end_sentence()
    elif name in _PARAGRAPHS:
        builder.end_paragraph()


def _attributes(text: str) -> dict[str, str]:
    return {column_key(name): html.unescape("".join(values)) for name, *values in _ATTRIBUTE.findall(text)}
