"""TEI, plain or with `<w lemma="...">`: ELTeC levels 0 to 2, ParlaMint and its `.ana` files."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lsc_platform.corpus.document import Document, DocumentBuilder
from lsc_platform.corpus.readers.xml import feed
from lsc_platform.corpus.tagsets import to_upos
from lsc_platform.errors import UserError
from lsc_platform.runtime.text import MAX_DOCUMENT_CHARACTERS, too_long
from lsc_platform.study.schema import Source

MAX_DEPTH = 256
_NOT_THE_TEXT = {"note", "fw", "desc", "figDesc", "del", "kinesic", "vocal", "incident", "linkGrp", "gap"}
_REJECTED_CHOICES = {"sic", "abbr", "reg"}
_BLOCKS = {"p", "head", "div", "lg", "u", "ab", "sp", "speaker", "item", "cell", "trailer", "label", "stage"}
_LINES = {"l", "lb", "cb"}
# Where a header may date its text, best first. Digital editions and releases date only the file.
_DATE_PLACES = ("firstEdition", "creation", "setting", "printSource", "source")
_METADATA = ("author", "title")


def read(path: Path, source: Source) -> Iterator[Document]:
    target = _TeiTarget(path)
    for _ in feed(path, target, source.encoding):
        yield from target.finished
        target.finished.clear()


class _TeiTarget:
    """An lxml parser target, so that memory holds a text but never its tree."""

    def __init__(self, path: Path) -> None:
        self.finished: list[Document] = []
        self._path = path
        self._builder = DocumentBuilder(path)
        self._open: list[tuple[str, Mapping[str, str]]] = []
        self._text: list[str] = []
        self._text_length = self._bodies = self._tokens_open = self._count = 0
        self._skipped_from: int | None = None
        self._inner_words: list[Mapping[str, str]] = []
        self._dates: dict[str, str] = {}
        self._metadata: dict[str, str] = {}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if not self._open and name not in (
            "TEI",
            "TEI.2",
            "teiCorpus",
            "teiHeader",
            "taxonomy",
            "listPerson",
            "listOrg",
        ):
            raise UserError(f"{self._path}: <{name}> is not the root of a TEI file. Move the file away.")
        if len(self._open) >= MAX_DEPTH:
            raise UserError(f"{self._path}: elements may nest {MAX_DEPTH} deep. Flatten the XML.")
        parent = self._open[-1][0] if self._open else ""
        self._open.append((name, attributes))
        if name in ("TEI", "TEI.2"):
            self._dates, self._metadata = {}, {}
        elif name == "body":
            self._take_text() if not self._bodies else self._boundary(name, attributes)
            self._bodies += 1
        elif not self._bodies:
            if name == "date" or name in _METADATA:
                self._take_text()
        elif self._skipped_from is None:
            if name in _NOT_THE_TEXT or (parent == "choice" and name in _REJECTED_CHOICES):
                self._skipped_from = len(self._open)
            elif name in ("w", "pc"):
                self._start_token(attributes)
            else:
                self._boundary(name, attributes)

    def data(self, text: str) -> None:
        if self._skipped_from is None:
            self._text.append(text)
            self._text_length += len(text)
            if self._text_length > MAX_DOCUMENT_CHARACTERS:
                raise too_long(self._path)

    def end(self, tag: str) -> None:
        depth = len(self._open)
        name, attributes = self._open.pop()
        if self._skipped_from is not None:
            if depth == self._skipped_from:
                self._skipped_from = None
        elif name in ("TEI", "TEI.2"):
            self._end_document()
        elif not self._bodies:
            self._end_in_header(name, attributes)
        elif name in ("w", "pc"):
            self._end_token(attributes)
        else:
            self._boundary("p" if name == "body" else name, attributes)
            self._bodies -= name == "body"

    def close(self) -> None:
        pass

    def _take_text(self) -> str:
        text = "".join(self._text)
        self._text, self._text_length = [], 0
        return text

    def _boundary(self, name: str, attributes: Mapping[str, str]) -> None:
        if self._tokens_open:
            return
        if name in _BLOCKS or (name == "seg" and self._open[-1 - (self._open[-1][0] == "seg")][0] == "u"):
            self._builder.add_text(self._take_text())
            self._builder.end_paragraph()
        elif name == "s":
            self._builder.add_text(self._take_text())
            self._builder.end_sentence()
        elif name in _LINES:
            joined = attributes.get("break") == "no"
            self._text = [self._take_text().rstrip()] if joined else [*self._text, " "]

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
        if form:
            self._builder.add_token(form, first.get("lemma"), _pos(first), join not in ("right", "both"))
            for word in others:
                self._builder.add_contracted(word.get("lemma", form), _pos(word))

    def _end_in_header(self, name: str, attributes: Mapping[str, str]) -> None:
        within = dict(self._open)
        if name == "date" and (place := _date_place(within)):
            stated = (attributes.get(key) for key in ("when", "from", "notBefore"))
            date = next(filter(None, stated), " ".join(self._take_text().split()))
            if any(character.isdigit() for character in date):
                self._dates.setdefault(place, date)
        elif name in _METADATA and "titleStmt" in within:
            self._metadata.setdefault(name, " ".join(self._take_text().split()))
        elif "textDesc" in within and "key" in attributes:
            self._metadata[name.lower()] = attributes["key"]

    def _end_document(self) -> None:
        self._count += 1
        date = next((self._dates[place] for place in _DATE_PLACES if place in self._dates), "")
        label = f"text {self._count}" if self._open else ""
        self.finished.append(self._builder.finish(date, label, self._metadata))


def _date_place(within: Mapping[str, Mapping[str, str]]) -> str | None:
    if "sourceDesc" not in within:
        return next((place for place in ("creation", "setting") if place in within), None)
    if "author" in within:
        return None
    kind = within.get("bibl", {}).get("type", "")
    return None if kind == "digitalSource" else kind if kind in _DATE_PLACES else "source"


def _pos(attributes: Mapping[str, str]) -> str | None:
    upos = re.search(r"UPosTag=(\w+)", attributes.get("msd", ""))
    return to_upos(upos[1] if upos else attributes.get("pos", ""))
