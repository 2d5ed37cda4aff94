"""TEI, plain or with `<w lemma="...">`: ELTeC, ParlaMint, the Deutsches Textarchiv, EEBO and their like."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from lsc_platform.corpus.document import Dating, Document, DocumentBuilder
from lsc_platform.corpus.readers.tei_header import header_dating, header_metadata
from lsc_platform.corpus.readers.tei_text import ALTERNATIVES, chosen_readings, mark_after, mark_before, resolve_marks
from lsc_platform.corpus.readers.xml import Element, feed
from lsc_platform.errors import UserError
from lsc_platform.files.text import MAX_DOCUMENT_CHARACTERS, too_long
from lsc_platform.study.schema import Source

MAX_DEPTH = 256
_DOCUMENTS = ("TEI", "TEI.2")
_ROOTS = (*_DOCUMENTS, "teiCorpus", "teiHeader", "taxonomy", "listPerson", "listOrg")
_NOT_THE_TEXT = {
    "note", "fw", "desc", "figDesc", "del", "surplus", "kinesic", "vocal", "incident", "linkGrp", "gap", "wit",
    "witDetail", "am", "index", "formula", "rt", "rp",
}  # fmt: skip
_BLOCKS = {
    "body", "p", "head", "div", *(f"div{level}" for level in range(8)), "lg", "u", "ab", "sp", "speaker", "stage",
    "list", "item", "label", "table", "row", "cell", "trailer", "opener", "closer", "dateline", "salute", "signed",
    "byline", "argument", "epigraph", "postscript", "castItem", "addrLine", "floatingText", "titlePart",
    "docAuthor", "entry", "post",
}  # fmt: skip


def read(path: Path, source: Source) -> Iterator[Document]:
    target = _TeiTarget(path)
    for _ in feed(path, target, source.encoding):
        yield from target.finished
        target.finished.clear()


@dataclass
class _Open:
    name: str
    attributes: Mapping[str, str]


class _TeiTarget:
    """An lxml parser target, so that memory holds a text and its header, but never the body's tree."""

    def __init__(self, path: Path) -> None:
        self.finished: list[Document] = []
        self._path = path
        self._body = _Body(DocumentBuilder(path))
        self._names: list[str] = []
        self._subtree: etree.TreeBuilder | None = None  # of the header, or of alternative readings
        self._dating, self._metadata = Dating(), dict[str, str]()
        self._count = self._length = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if not self._names and name not in _ROOTS:
            raise UserError(f"{self._path}: <{name}> is not the root of a TEI file. Move the file away.")
        if len(self._names) >= MAX_DEPTH:
            raise UserError(f"{self._path}: elements may nest {MAX_DEPTH} deep. Flatten the XML.")
        if name in _DOCUMENTS:
            self._dating, self._metadata, self._length = Dating(), {}, 0
        is_header = name == "teiHeader" and self._names and self._names[-1] in _DOCUMENTS
        if self._subtree is None and (is_header or (self._body.is_open and name in ALTERNATIVES)):
            self._subtree = etree.TreeBuilder()
        self._names.append(name)
        if self._subtree is not None:
            self._subtree.start(name, dict(attributes))
        elif self._body.is_open or name == "body":
            self._body.start(name, attributes)

    def data(self, text: str) -> None:
        if not text.isspace():
            self._length += len(text)
            if self._length > MAX_DOCUMENT_CHARACTERS:
                raise too_long(self._path)
        if self._subtree is not None:
            self._subtree.data(text)
        elif self._body.is_open:
            self._body.data(text)

    def end(self, tag: str) -> None:
        name = self._names.pop()
        if self._subtree is not None:
            element = self._subtree.end(name)
            if element.getparent() is None:
                self._subtree = None
                if name == "teiHeader":
                    self._dating, self._metadata = header_dating(element), header_metadata(element)
                else:
                    self._replay(element)
        elif self._body.is_open:
            self._body.end()
        elif name in _DOCUMENTS:
            self._count += 1
            label = f"text {self._count}" if self._names else ""
            self.finished.append(self._body.finish(self._dating, label, self._metadata))

    def close(self) -> None:
        pass

    def _replay(self, element: Element) -> None:
        if element.tag in ALTERNATIVES:
            for reading in chosen_readings(element):
                self._replay(reading)
            return
        self._body.start(element.tag, dict(element.attrib))
        self._body.data(element.text or "")
        for child in element:
            self._replay(child)
            self._body.data(child.tail or "")
        self._body.end()


class _Body:
    """Turns the events within `<body>` into a document's text and tokens."""

    def __init__(self, builder: DocumentBuilder) -> None:
        self._builder = builder
        self._open: list[_Open] = []
        self._text: list[str] = []
        self._skipped_from: int | None = None
        self._tokens_open = self._tokens_seen = 0
        self._inner_words: list[Mapping[str, str]] = []
        self._heading_began = (0, 0)  # characters and tokens so far
        self._bare_headings: list[tuple[int, int]] = []
        self._is_speech = False

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        parent = self._open[-1] if self._open else _Open("", {})
        is_line_end_hyphen = name == "pc" and attributes.get("force") == "weak"
        if name == "pc" and not (attributes or self._tokens_seen):
            name = "c"  # punctuation in a text without tokens
        elif name == "P" or (name == "seg" and parent.name == "u"):
            name = "p"
        self._open.append(_Open(name, attributes))
        if self._skipped_from is not None:
            return
        self._text.append(mark_before(name, attributes))
        if name in _NOT_THE_TEXT or is_line_end_hyphen:
            self._skipped_from = len(self._open)
        elif name in ("w", "pc"):
            self._start_token(attributes)
        else:
            self._boundary(name)
            self._is_speech |= name == "u"
            if name == "head":
                self._heading_began = self._builder.length, self._tokens_seen

    def data(self, text: str) -> None:
        if self._skipped_from is None:
            self._text.append(text)

    def end(self) -> None:
        depth, element = len(self._open), self._open.pop()
        if self._skipped_from is not None:
            if depth == self._skipped_from:
                self._skipped_from = None
        elif element.name in ("w", "pc"):
            self._end_token(element.attributes)
        else:
            self._text.append(mark_after(element.name))
            self._boundary(element.name)
            if element.name == "head":
                self._end_heading()

    def finish(self, dating: Dating, label: str, metadata: Mapping[str, str]) -> Document:
        document = self._builder.finish(dating, label, metadata)
        if self._is_speech or document.tokens:  # there, a heading without tokens is the editors'
            document.blank(self._bare_headings)
        self._bare_headings, self._is_speech, self._tokens_seen = [], False, 0
        return document

    def _take_text(self) -> str:
        text, self._text = resolve_marks("".join(self._text)), []
        return text

    def _boundary(self, name: str) -> None:
        if not self._tokens_open and (name in _BLOCKS or name == "s"):
            self._builder.add_text(self._take_text())
            if name == "s":
                self._builder.end_sentence()
            else:
                self._builder.end_paragraph()

    def _end_heading(self) -> None:
        start, tokens_before = self._heading_began
        if tokens_before == self._tokens_seen and self._builder.length > start:
            self._bare_headings.append((start, self._builder.length))
        self._heading_began = self._builder.length, self._tokens_seen

    def _start_token(self, attributes: Mapping[str, str]) -> None:
        if self._tokens_open:
            self._inner_words.append(attributes)
        elif (between := self._take_text()).strip():
            self._builder.add_text(between)
        self._tokens_open += 1

    def _end_token(self, attributes: Mapping[str, str]) -> None:
        self._tokens_open -= 1
        if self._tokens_open:
            return
        # ParlaMint nests the words of a contraction in one <w>.
        first, *others = self._inner_words if self._inner_words and "lemma" not in attributes else [attributes]
        self._inner_words = []
        form, join = " ".join(self._take_text().split()), attributes.get("join", "")
        if join in ("left", "both") or (not join and form in (",", ".", ";", ")")):
            self._builder.glue()
        if attributes.get("part") in ("M", "F"):  # the first part stood for the whole word
            self._builder.add_text(f"{form} ")
        elif form:
            self._tokens_seen += 1
            self._builder.add_token(
                form, first.get("lemma") or first.get("hw", ""), _tag(first), join not in ("right", "both")
            )
            for word in others:
                self._builder.add_contracted(form, word.get("lemma", ""), _tag(word))


def _tag(attributes: Mapping[str, str]) -> str:
    upos = re.search(r"UPosTag=(\w+)", attributes.get("msd", ""))
    return upos[1] if upos else attributes.get("c5") or attributes.get("pos", "")
