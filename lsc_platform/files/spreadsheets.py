"""Write tables that people open in spreadsheets. Corpus text stays text and never becomes a formula."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import polars as pl

FORMULA_GUARD = "'"
_FORMULA_START = r"[=+\-@\t\r]"
XLSX_ROWS = 1_048_575


def guarded(cell: str) -> str:
    return FORMULA_GUARD + cell if re.match(_FORMULA_START, cell) else cell


def unguarded(cell: str) -> str:
    """A cell of the user's that we have written, or that was copied from one of our tables."""
    return cell.removeprefix(FORMULA_GUARD) if re.match(FORMULA_GUARD + _FORMULA_START, cell) else cell


def write_csv(table: pl.DataFrame, path: Path | IO[bytes]) -> None:
    """CSV cannot mark a cell as text, so one that would start a formula gets an apostrophe first."""
    table.with_columns(pl.col(pl.String).str.replace(f"^({_FORMULA_START})", FORMULA_GUARD + "${1}")).write_csv(path)


def as_csv(table: pl.DataFrame) -> bytes:
    content = io.BytesIO()
    write_csv(table, content)
    return content.getvalue()


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(path, options | {"constant_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # equal tables give equal bytes
        yield book


def add_sheet(book: Any, name: str, table: pl.DataFrame, widths: Mapping[str, int] | None = None) -> Any:
    """A sheet with a frozen header. Columns with a given width wrap their text."""
    sheet = book.add_worksheet(name[:31])
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    for number, column in enumerate(table.columns):
        width = (widths or {}).get(column)
        sheet.set_column(number, number, width or max(14, len(column) + 2), wrapped if width else None)
    sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    for line, row in enumerate(table.iter_rows(), 1):
        for number, value in enumerate(row):
            # The generic `write` takes "{=...}" for a formula whatever the options say.
            (sheet.write_string if isinstance(value, str) else sheet.write)(line, number, value)
    return sheet


def write_workbook(tables: Mapping[str, pl.DataFrame], path: Path) -> None:
    with workbook(path) as book:
        for name, table in tables.items():
            for number, rows in enumerate(list(table.iter_slices(XLSX_ROWS)) or [table]):
                add_sheet(book, f"{name[:27]} {number + 1}" if number else name, rows)
