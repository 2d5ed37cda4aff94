"""CoNLL-U. `# newdoc` starts a document; comments such as `# date = 1850` are its metadata."""

from collections.abc import Iterator
from pathlib import Path

from lsc_platform.corpus.document import Document, DocumentBuilder
from lsc_platform.corpus.tagsets import to_upos
from lsc_platform.errors import UserError
from lsc_platform.runtime.tables import column_key
from lsc_platform.runtime.text import read_lines
from lsc_platform.study.schema import Source

_ABOUT_ONE_SENTENCE = ("sent_id", "text", "translit", "newpar", "parallel_id")


def read(path: Path, source: Source) -> Iterator[Document]:
    builder, metadata = DocumentBuilder(path), dict[str, str]()
    pending: list[list[str]] = []  # a token's line, then its words' lines if it has several

    def heading() -> tuple[str, str, dict[str, str]]:
        return metadata.get("date") or metadata.get("year", ""), metadata.get("id", ""), metadata

    for number, line in enumerate(read_lines(path, source.encoding), 1):
        if line.startswith("#"):
            name, _, value = line[1:].partition("=")
            key, value = column_key(name).removeprefix("meta::"), value.strip()
            redated = key in ("date", "year") and metadata.get(key, value) != value
            if (key.startswith("newdoc") or redated) and not builder.is_empty:
                yield builder.finish(*heading())
                metadata = metadata if redated else {}
            if key.startswith("newpar"):
                builder.end_paragraph()
            if value and not key.startswith(_ABOUT_ONE_SENTENCE):
                metadata[key.removeprefix("newdoc_")] = value
        elif not line.strip():
            yield from builder.full_part(*heading())
        else:
            fields = line.rstrip("\n").split("\t")
            if len(fields) != 10 or not fields[0].replace("-", "").replace(".", "").isdecimal():
                raise UserError(
                    f"{path}, line {number}: a token has 10 tab-separated fields, its number first. Mend the line."
                )
            if "." not in fields[0]:  # empty nodes are not in the text
                pending.append(fields)
                if fields[0] == pending[0][0].rpartition("-")[2]:
                    _add_token(builder, pending[0], pending[1:] or pending)
                    pending = []
    if pending:
        raise UserError(f'{path}: the words of the token "{pending[0][1]}" ({pending[0][0]}) are missing. Add them.')
    yield builder.finish(*heading())


def _add_token(builder: DocumentBuilder, token: list[str], words: list[list[str]]) -> None:
    """A multi-word token's words get their own offsets where they spell it ("chciał|by"), and else share its."""
    is_spelt = "".join(word[1] for word in words) == token[1]
    for number, (_, form, lemma, upos, xpos, *_) in enumerate(words):
        lemma, pos = form if lemma == "_" else lemma, to_upos(upos) or to_upos(xpos)
        if is_spelt or not number:
            builder.add_token(form if is_spelt else token[1], lemma, pos, space_after=False)
        else:
            builder.add_contracted(lemma, pos)
    if "SpaceAfter=No" not in token[9]:
        builder.add_space()
