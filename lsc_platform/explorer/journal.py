"""Save each edit to the user's tables at once, and keep a journal from which it can be undone or made again.

An edit sets the value of some rows, each known by its other cells. It is always made on the file as it is at that
moment, so that what another tab or a spreadsheet has saved meanwhile stays.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from lsc_platform.contextual.labels import LABEL_COLUMNS
from lsc_platform.errors import UserError
from lsc_platform.files.editing import Revision, write_revised
from lsc_platform.files.finding import annotation_file
from lsc_platform.files.spreadsheets import unguarded
from lsc_platform.files.tables import Columns, Row, column_key, read_rows
from lsc_platform.files.writing import atomic
from lsc_platform.ranking.ordering import VERDICT_COLUMNS

Table = Literal["words", "senses"]
# "replaced" by a later edit, or "overwritten" from outside, as when a spreadsheet saves its older copy.
State = Literal["in effect", "undone", "replaced", "overwritten"]
Entry = tuple[dict[str, str], str]  # a row's key, and its value
_JOURNAL = ".edits.json"


@dataclass(frozen=True)
class _Layout:
    columns: Columns
    key: tuple[str, ...]  # the columns that tell its rows apart
    value: str


_LAYOUTS: dict[Table, _Layout] = {
    "words": _Layout(VERDICT_COLUMNS, ("word", "language"), "verdict"),
    "senses": _Layout(LABEL_COLUMNS, ("word", "language", "sentence", "left", "right", "start", "end"), "sense"),
}


def key_of(table: Table, cells: dict[str, str]) -> dict[str, str]:
    return {name: unguarded(cells[name]) for name in _LAYOUTS[table].key if cells.get(name)}


class Change(BaseModel):
    key: dict[str, str]
    before: str  # empty where there was no such row
    after: str
    is_filler: bool = False  # the edit only needed the row to be there

    @property
    def row(self) -> str:
        return _identity(self.key)


class Edit(BaseModel):
    number: int
    time: datetime
    table: Table
    language: str
    word: str
    description: str
    changes: list[Change]
    is_undone: bool = False
    is_made_again: bool = False  # as a later edit, which is listed in its place


_EDITS = TypeAdapter(list[Edit])


def _identity(key: dict[str, str]) -> str:
    return json.dumps(key, sort_keys=True)


@dataclass(frozen=True)
class Journal:
    folder: Path  # the study's annotations
    lock: BaseFileLock
    check: Callable[[Table, Path], object]  # raises if a run could not read the table

    def path_of(self, table: Table) -> Path:
        return annotation_file(self.folder, table) or self.folder / f"{table}.csv"

    def rows(self, table: Table) -> list[Row]:
        path = self.path_of(table)
        return list(read_rows(path, _LAYOUTS[table].columns)) if path.exists() else []

    def _values(self, table: Table) -> dict[str, str]:
        filled = ((cells, unguarded(cells[_LAYOUTS[table].value])) for _, cells in self.rows(table))
        return {_identity(key_of(table, cells)): value for cells, value in filled if value}

    def _read(self) -> list[Edit]:
        path = self.folder / _JOURNAL
        try:
            return _EDITS.validate_json(path.read_bytes()) if path.exists() else []
        except ValidationError:
            raise UserError(f"{path} is damaged. Remove it; your tables stay, but cannot be undone.") from None

    @contextmanager
    def _editing(self) -> Iterator[list[Edit]]:
        with self.lock:
            edits = self._read()
            yield edits
            with atomic(self.folder / _JOURNAL) as partial:
                partial.write_bytes(_EDITS.dump_json(edits, indent=1))

    def edits(self) -> list[tuple[Edit, State]]:
        """The latest first."""
        with self.lock:
            edits = self._read()
            values = {table: self._values(table) for table in {edit.table for edit in edits}}
        found: list[tuple[Edit, State]] = []
        edited_later: set[tuple[Table, str]] = set()
        for edit in reversed(edits):
            if edit.is_made_again and edit.is_undone:
                continue
            if edit.is_undone:
                found.append((edit, "undone"))
                continue
            last_word = [change for change in edit.changes if (edit.table, change.row) not in edited_later]
            if any(values[edit.table].get(change.row, "") != change.after for change in last_word):
                found.append((edit, "overwritten"))
            else:
                found.append((edit, "in effect" if last_word == edit.changes else "replaced"))
            edited_later |= {(edit.table, change.row) for change in edit.changes}
        return found

    def make(
        self,
        table: Table,
        language: str,
        word: str,
        description: str,
        wanted: Sequence[Entry],
        fillers: Sequence[Entry] = (),
    ) -> Edit | None:
        """Give the rows with these keys these values, and add the `fillers` that are absent. None if all is so."""
        with self._editing() as edits:
            values, changes = self._values(table), dict[str, Change]()
            for key, value in fillers:
                if _identity(key) not in values:
                    changes[_identity(key)] = Change(key=key, before="", after=value, is_filler=True)
            for key, value in wanted:
                changes[_identity(key)] = Change(key=key, before=values.get(_identity(key), ""), after=value)
            real = [change for change in changes.values() if change.before != change.after]
            if not real:
                return None
            self._set(table, [(change.key, change.after) for change in real])
            edits.append(
                Edit(
                    number=len(edits) + 1,
                    time=datetime.now().astimezone(),
                    table=table,
                    language=language,
                    word=word,
                    description=description,
                    changes=real,
                )
            )
            return edits[-1]

    def undo(self, number: int) -> None:
        """Of an overwritten edit, only what is left of it is taken back."""
        with self._editing() as edits:
            edit, state = self._find(number)
            if state == "replaced":
                raise UserError("A later edit builds on this one. Undo that first, under Your edits.")
            values = self._values(edit.table)
            standing = [change for change in edit.changes if values.get(change.row, "") == change.after]
            if state != "undone":
                self._set(edit.table, [(change.key, change.before) for change in standing])
            edits[number - 1].is_undone = True

    def make_again(self, number: int) -> Edit | None:
        """As a new edit, which can be undone in its turn. An overwritten one spares the rows that later edits set."""
        with self.lock:
            edit, _ = self._find(number)
            later = [each for each in self._read()[number:] if each.table == edit.table and not each.is_undone]
            spared = set() if edit.is_undone else {change.row for each in later for change in each.changes}
            kept = [change for change in edit.changes if change.row not in spared]
            wanted = [(change.key, change.after) for change in kept if not change.is_filler]
            in_order = [(change.key, change.after) for change in kept if change.after]
            made = self.make(edit.table, edit.language, edit.word, edit.description, wanted, in_order)
            with self._editing() as edits:
                edits[number - 1].is_made_again = True
            return made

    def _find(self, number: int) -> tuple[Edit, State]:
        found = next((each for each in self.edits() if each[0].number == number), None)
        if found is None:
            raise UserError(f"There is no edit {number}. Reload the page.")
        return found

    def _set(self, table: Table, wanted: Sequence[Entry]) -> None:
        if not wanted:
            return
        layout, path = _LAYOUTS[table], self.path_of(table).resolve()
        before = path.read_bytes() if path.exists() else None
        rows: dict[str, list[Row]] = {}
        for row in self.rows(table):
            rows.setdefault(_identity(key_of(table, row.cells)), []).append(row)
        ours = {*layout.key, *(column_key(header) for headers in layout.columns.values() for header in headers)}
        revision = Revision()
        for key, value in wanted:
            if value and _identity(key) not in rows:
                revision.added.append(key | {layout.value: value})
            for line, cells in rows.get(_identity(key), []):
                if value or any(text for name, text in cells.items() if name not in ours):  # such as a note
                    revision.changed[line] = {layout.value: value}
                else:
                    revision.removed.add(line)
        with atomic(path) as partial:
            write_revised(path, layout.columns, revision, partial)
            try:
                self.check(table, partial)
            except UserError as error:
                raise UserError(f"Nothing was saved. {error}".replace(str(partial), str(path))) from None
            if before != (path.read_bytes() if path.exists() else None):
                raise UserError(f"{path} was saved from elsewhere just now, so this edit was not. Make it again.")
