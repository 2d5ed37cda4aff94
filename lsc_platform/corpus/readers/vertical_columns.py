"""Which columns of a vertical file hold the form, the lemma and the tag."""

import html
import re
from pathlib import Path

from lsc_platform.corpus.tagsets import TagVotes
from lsc_platform.errors import UserError
from lsc_platform.study.schema import POS_COLUMNS

_DEFAULT = ["word", "lemma", "pos"]
# The names that each column goes by, best first.
_NAMES = (("word", "form", "token"), ("lemma", "baseform", "lempos"), POS_COLUMNS)
_WORDS_TO_JUDGE_BY = 1_000
_DECLARATION = re.compile(r"positional[- ]attributes:(.*?)-->")


class Columns:
    """The source's `columns`, or else those that the file names in a Korp comment or a header row."""

    def __init__(self, path: Path, given: list[str] | None) -> None:
        self._path, self._are_given, self._has_tokens = path, given is not None, False
        self._use(given or _DEFAULT)
        self._words = self._tag_like_lemmas = 0

    def _use(self, names: list[str]) -> None:
        self._names = [name.strip("/").lower() for name in names]
        self._places = [next((self._names.index(name) for name in each if name in self._names), -1) for each in _NAMES]
        if self._places[0] < 0:
            raise UserError(f'{self._path}: the `columns` must name "word", as in ["word", "lemma", "pos"].')

    def read_comment(self, line: str) -> None:
        if not self._are_given and (declared := _DECLARATION.search(line)):
            self._use(declared[1].split())

    def read_token(self, line: str, number: int) -> tuple[str, str, str] | None:
        """Form, lemma and tag; None for the header row and for a token without a form."""
        fields = line.rstrip("\n").split("\t")
        is_first, self._has_tokens = not self._has_tokens, True
        if is_first and _is_header(names := [field.strip("# ").lower() for field in fields]):
            self._use(self._names if self._are_given else names)
            return None
        if len(fields) <= max(self._places):
            if re.fullmatch(r"(@@|##)\d+", fields[0]):  # COHA's mark for a new text may stand alone
                return fields[0], "", ""
            raise UserError(
                f"{self._path}, line {number}: expected the tab-separated columns {', '.join(self._names)}. "
                "Mend the line, or set the source's `columns`."
            )
        fields.append("")  # at place -1, for a column that the file lacks
        form, lemma, tag = (fields[place].replace("\0", "").strip() for place in self._places)
        if self._words < _WORDS_TO_JUDGE_BY and form.isalpha():
            self._words += 1
            self._tag_like_lemmas += lemma.isdecimal() or (lemma.isupper() and lemma[:2] != form[:2].upper())
        return (html.unescape(form), html.unescape(lemma), tag) if form else None

    def require_right_order(self, tags: TagVotes) -> None:
        if tags.are_no_tags:
            fault = f"the pos column holds no tags, but {tags.examples}"
        elif self._tag_like_lemmas > max(1, self._words / 2):
            fault = "the lemma column holds tags or numbers"
        else:
            return
        raise UserError(
            f"{self._path}: {fault}. Give the source its `columns` in their order, such as "
            'columns = ["word", "pos", "lemma"]; those with other names are passed over.'
        )


def _is_header(names: list[str]) -> bool:
    """A header names the column of forms and another of ours, which no token does."""
    found = [any(name in names for name in each) for each in _NAMES]
    return found[0] and any(found[1:])
