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
    contraction = _Contraction()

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
            index, form, lemma, upos, xpos = fields[:5]
            space_after = "SpaceAfter=No" not in fields[9]
            if "-" in index:
                contraction.open(index, form, space_after)
            elif "." not in index:  # empty nodes are not in the text
                space_after = contraction.space_after(index, form, space_after)
                builder.add_token(form, None if lemma == "_" else lemma, to_upos(upos) or to_upos(xpos), space_after)
    yield builder.finish(*heading())


class _Contraction:
    """A multi-word token. Its words are joined where they spell it ("chciał|by"), not otherwise ("de le")."""

    def __init__(self) -> None:
        self._last = self._unspelt = ""
        self._space_after = True

    def open(self, indexes: str, form: str, space_after: bool) -> None:
        self._last, self._unspelt, self._space_after = indexes.partition("-")[2], form, space_after

    def space_after(self, index: str, form: str, stated: bool) -> bool:
        if not self._last:
            return stated
        if index == self._last:
            self._last = ""
            return self._space_after
        spells_it = self._unspelt.startswith(form) and len(self._unspelt) > len(form) + 1
        self._unspelt = self._unspelt.removeprefix(form)
        return not spells_it
