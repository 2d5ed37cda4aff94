"""Change some cells of a table that the user also keeps by hand. Its other rows, columns and sheets stay."""

import codecs
import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lsc_platform.errors import UserError
from lsc_platform.files.delimited import delimited_rows
from lsc_platform.files.spreadsheets import guarded
from lsc_platform.files.tables import Columns, column_key, locate_columns, separator_of

Cells = Mapping[str, str]  # by the caller's names for the required columns, and by `column_key` for the others


@dataclass
class Revision:
    """Rows are known by their lines, as `read_rows` gives them."""

    changed: dict[int, Cells] = field(default_factory=dict)
    removed: set[int] = field(default_factory=set)
    added: list[Cells] = field(default_factory=list)


def write_revised(path: Path, required: Columns, revision: Revision, out: Path) -> None:
    """Write the table at `path`, which need not exist yet, to `out` with the revision made."""
    if path.suffix.lower() == ".xlsx":
        _revise_workbook(path, required, revision, out)
    elif path.suffix.lower() in (".csv", ".tsv"):
        _revise_delimited(path, required, revision, out)
    else:
        raise UserError(f"{path}: only CSV and xlsx files can be edited from here. Save it as one of those.")


def _header(rows: Iterable[tuple[int, Sequence[object]]], required: Columns) -> tuple[int, list[str]] | None:
    """Its line, and its columns by the names that `Cells` use."""
    for line, row in rows:
        keys = [column_key(str(cell or "")) for cell in row]
        if found := locate_columns(keys, required):
            names = {key: name for name, key in found.items()}
            while not keys[-1]:
                keys.pop()
            return line, [names.get(key, key) for key in keys]
    return None


def _put_cells(
    header: tuple[int, list[str]], last_line: int, revision: Revision, put: Callable[[int, int, str], None]
) -> None:
    """`put` takes a line, a column's number from 0, and the text."""
    header_line, columns = header
    for line, cells in (revision.changed | dict(enumerate(revision.added, last_line + 1))).items():
        for name, text in cells.items():
            if name not in columns and text:
                put(header_line, len(columns), name)
                columns.append(name)
            if name in columns:
                put(line, columns.index(name), text)


def _revise_delimited(path: Path, required: Columns, revision: Revision, out: Path) -> None:
    separator, rows, has_mark = ",", {1: list(required)}, True  # Excel needs the mark to read UTF-8
    if path.exists():
        separator, has_mark = separator_of(path, required), path.read_bytes().startswith(codecs.BOM_UTF8)
        rows = dict(delimited_rows(path, separator, "utf-8"))

    def put(line: int, column: int, text: str) -> None:
        row = rows.setdefault(line, [])
        row.extend([""] * (column + 1 - len(row)))
        row[column] = guarded(text)

    header = _header(rows.items(), required)
    assert header, "the table was read before"
    _put_cells(header, max(rows), revision, put)
    with out.open("w", encoding="utf-8-sig" if has_mark else "utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            row for line, row in rows.items() if line not in revision.removed
        )


def _revise_workbook(path: Path, required: Columns, revision: Revision, out: Path) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.load_workbook(path, rich_text=True)
    headers = ((sheet, _header(enumerate(sheet.iter_rows(values_only=True), 1), required)) for sheet in book.worksheets)
    sheet, header = next((sheet, header) for sheet, header in headers if header)
    if any(cell.data_type == "f" for row in sheet.iter_rows() for cell in row):
        raise UserError(f"{path}: its formulas would lose their values if it were edited from here. Save it as CSV.")

    def put(line: int, column: int, text: str) -> None:
        cell: Any = sheet.cell(line, column + 1)
        cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", text) or None
        cell.data_type = "s"  # never a formula

    _put_cells(header, sheet.max_row, revision, put)
    for line in sorted(revision.removed, reverse=True):
        sheet.delete_rows(line)
    book.save(out)
