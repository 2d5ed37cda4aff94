"""CoNLL-U and CoNLL-U Plus. `# newdoc` starts a document; comments such as `# date = 1850` are its metadata."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from lsc_platform.corpus.document import Document, DocumentBuilder
from lsc_platform.corpus.stated_dates import date_keys, redated, stated_date
from lsc_platform.errors import UserError
from lsc_platform.files.tables import column_key
from lsc_platform.files.text import read_lines
from lsc_platform.study.schema import Source

_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_ABOUT_ONE_SENTENCE = ("sent_id", "text", "translit", "newpar", "parallel_id", "global.", "source_sent_id")


class _Word(NamedTuple):
    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    misc: str


def read(path: Path, source: Source) -> Iterator[Document]:
    builder, metadata = DocumentBuilder(path), dict[str, str]()
    dating_keys = date_keys(source.own_date_key)
    varying: set[str] = set()  # such as each sentence's speaker, which is not the document's

    def finish(goes_on: bool = False) -> Document:
        dating = stated_date(metadata, "comment", source.own_date_key)
        constant = {key: value for key, value in metadata.items() if key not in varying}
        return builder.finish(dating, constant.get("id", ""), constant, goes_on)

    for comments, words in _sentences(path, source.encoding):
        stated = _metadata(comments, dating_keys)
        is_new = any(key.startswith("newdoc") for key in comments)
        is_redated = any(metadata.get(key) != stated[key] for key in dating_keys & stated.keys())
        if (is_new or is_redated) and builder.length:
            yield finish()
            metadata = {} if is_new else redated(metadata, stated, source.own_date_key)
            varying.clear()
        else:
            varying.update(key for key, value in stated.items() if metadata.get(key, value) != value)
            if builder.is_full:
                yield finish(goes_on=True)
        metadata |= stated
        if any(key.startswith("newpar") for key in comments):
            builder.end_paragraph()
        _add_sentence(builder, words)
    yield finish()


def _metadata(comments: Mapping[str, str], dating_keys: set[str]) -> dict[str, str]:
    return {
        key.removeprefix("newdoc_"): value
        for key, value in comments.items()
        if value and (key in dating_keys or not key.startswith(_ABOUT_ONE_SENTENCE))
    }


def _sentences(path: Path, encoding: str) -> Iterator[tuple[dict[str, str], list[_Word]]]:
    """Each sentence with all the comments above it, whose order means nothing."""
    columns, comments, words = _COLUMNS, dict[str, str](), list[_Word]()
    places = _places(columns)
    for number, line in enumerate(read_lines(path, encoding), 1):
        is_comment, is_blank = line.startswith("#"), line.isspace()
        if (is_comment or is_blank) and words:
            yield comments, words
            comments, words = {}, []
        if is_comment:
            name, _, value = line[1:].partition("=" if "=" in line else ":")
            key = column_key(name).removeprefix("meta::")
            comments[key] = value.strip()
            if key == "global.columns":
                columns = value.lower().split()
                places = _places(columns)
        elif not is_blank:
            fields = [*line.rstrip("\n").split("\t"), "_"]  # the last stands in for columns that the file lacks
            word = _Word(*(fields[place] for place in places)) if len(fields) == len(columns) + 1 else None
            if not word or not (word.id.replace("-", "").replace(".", "").isdecimal() or "id" not in columns):
                raise UserError(
                    f"{path}, line {number}: a token has {len(columns)} tab-separated fields, its number first. "
                    "Mend the line."
                )
            if "." not in word.id:  # empty nodes are not in the text
                words.append(word)
    yield comments, words


def _places(columns: list[str]) -> list[int]:
    return [columns.index(name) if name in columns else -1 for name in _Word._fields]


def _add_sentence(builder: DocumentBuilder, words: list[_Word]) -> None:
    pending: list[_Word] = []  # a token's line, then its words' lines if it has several
    for word in words:
        pending.append(word)
        if word.id == pending[0].id.rpartition("-")[2]:
            _add_token(builder, pending[0], pending[1:] or pending)
            pending = []
    if pending:
        token = pending[0]
        raise UserError(f'{builder.where}: the words of the token "{token.form}" ({token.id}) are missing. Add them.')
    builder.end_sentence()


def _add_token(builder: DocumentBuilder, token: _Word, words: list[_Word]) -> None:
    """A multi-word token's words get their own offsets where they spell it ("chciał|by"), and else share its."""
    is_spelt = "".join(word.form for word in words) == token.form
    for number, word in enumerate(words):
        lemma = word.form if word.lemma == "_" and not is_spelt else word.lemma
        tag = word.xpos if word.upos == "_" else word.upos
        if is_spelt or not number:
            builder.add_token(word.form if is_spelt else token.form, lemma, tag, space_after=False)
        else:
            builder.add_contracted(word.form, lemma, tag)
    if "SpaceAfter=No" not in token.misc:
        builder.add_space()
