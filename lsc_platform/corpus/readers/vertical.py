"""Vertical text (CWB, Sketch Engine, COHA): a token a line, with the columns that the source names."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from lsc_platform.corpus.document import Document, DocumentBuilder
from lsc_platform.corpus.tagsets import to_upos
from lsc_platform.errors import UserError
from lsc_platform.runtime.tables import column_key
from lsc_platform.runtime.text import read_lines
from lsc_platform.study.schema import Source

_TAG = re.compile(r"<(/?)([\w?!:.-]+)([^\t]*?)/?>\s*")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_SWAPPED_TOKENS = 10
_COHA_TEXT = re.compile(r"(?:@@|##)(\d+)")


def read(path: Path, source: Source) -> Iterator[Document]:
    if "word" not in source.columns:
        raise UserError(f'{path}: the source\'s `columns` must name "word", as in ["word", "lemma", "pos"].')
    builder, metadata = DocumentBuilder(path), dict[str, str]()
    marks_sentences, swapped = False, 0

    def heading() -> tuple[str, str, dict[str, str]]:
        return metadata.get("date") or metadata.get("year", ""), metadata.get("id", ""), metadata

    for number, line in enumerate(read_lines(path, source.encoding), 1):
        fields = line.rstrip("\n").split("\t")
        token = dict(zip(source.columns, fields, strict=False))
        tag, coha_text = _TAG.fullmatch(line), _COHA_TEXT.fullmatch(token.get("word", ""))
        if coha_text or (tag and tag[2] in ("doc", "text")):
            if not builder.is_empty:
                yield builder.finish(*heading())
                metadata = {}
            metadata |= {"id": coha_text[1]} if coha_text else _attributes(line)
        elif tag and tag[2] == "g":
            builder.glue()
        elif (tag and tag[2] in ("s", "p")) or not line.strip() or token.get("word") == "<p>":
            marks_sentences |= bool(tag and tag[2] == "s")
            yield from builder.full_part(*heading())
        elif not tag:
            if len(fields) < len(source.columns):
                raise UserError(
                    f"{path}, line {number}: expected the tab-separated columns {', '.join(source.columns)}. "
                    "Mend the line, or set the source's `columns`."
                )
            form, lemma = html.unescape(token["word"]), html.unescape(token.get("lemma", ""))
            if "lemma" in token:  # many words are their own lemma, and none is its own tag
                swapped += form.isalpha() * ((token.get("pos") == form) - (lemma == form))
            if swapped > _SWAPPED_TOKENS:
                raise UserError(
                    f"{path}, line {number}: the pos column holds lemmas. "
                    'Give the source its order of `columns`, such as columns = ["word", "pos", "lemma"].'
                )
            if form.strip():
                builder.add_token(form, None if lemma == "<unknown>" else lemma, to_upos(token.get("pos", "")))
            if not marks_sentences and form in (".", "!", "?"):
                yield from builder.full_part(*heading())
    if not builder.is_empty or metadata.get("id"):
        yield builder.finish(*heading())


def _attributes(tag: str) -> dict[str, str]:
    return {column_key(name): html.unescape(double or single) for name, double, single in _ATTRIBUTE.findall(tag)}
