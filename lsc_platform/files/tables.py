"""The one reader of tables that users bring or edit. Every cell comes back as text."""

import csv
import datetime
import json
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lsc_platform.errors import UserError
from lsc_platform.files.delimited import delimited_rows
from lsc_platform.files.text import plain_suffix, read_lines

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_DOS_END_MARK = "\x1a"
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

# The name a caller uses for a column, and the headers that it may have, best first.
Columns = Mapping[str, Sequence[str]]
_Cells = Iterator[tuple[int, list[str]]]
# How far each row of a delimited file must reach. People leave out the last cells of a list that they keep by hand.
Reach = Literal["any", "required", "all"]


class _Nested(str):
    """A cell that is an object, or a list of other things than strings, as JSON."""


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


@lru_cache(maxsize=1024)
def column_key(header: str) -> str:
    """A header without regard to case, accents' encoding, spaces, dashes or underscores."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", header).strip().casefold())


def read_rows(
    path: Path, required: Columns, encoding: str = "utf-8", rows_reach: Reach = "any", optional: Sequence[str] = ()
) -> Iterator[Row]:
    """Rows with all their cells by `column_key`, and the required ones under the caller's names too.

    No column that is required or `optional` may be there twice.
    """
    if not path.is_file():
        raise UserError(f"{path}: no such file. Mend the path; it is relative to the data folder.")
    suffix = plain_suffix(path)
    if suffix in (".jsonl", ".ndjson"):
        rows = _json_rows(path, required, encoding)
    elif suffix == ".parquet":
        rows = _under_header(path, _parquet_cells(path), required, optional)
    elif suffix == ".xlsx":
        rows = _under_header(path, _xlsx_cells(path, required), required, optional)
    else:
        rows = _under_header(path, _delimited_cells(path, required, encoding), required, optional, rows_reach)
    return (_checked(path, row, required) for row in rows)


def _checked(path: Path, row: Row, required: Columns) -> Row:
    for name in required:
        if isinstance(row.cells[name], _Nested):
            raise UserError(
                f"{path}, line {row.line}: the {name} is {row.cells[name][:40]}, and no string. "
                "Make it a string or a list of strings."
            )
    return row


def read_words(path: Path) -> list[str]:
    """A word list: one word a line in a .txt file, or a table with a `word` column."""
    headers = ("word", "lemma", "target", "words", "lemmas", "targets")
    if plain_suffix(path) in TABLE_SUFFIXES or not path.is_file():
        words = [row.cells["word"] for row in read_rows(path, {"word": headers})]
    else:
        words = [_as_text(line) for line in read_lines(path)]
    return [word for word in words if word]


def read_yes_no(value: str, where: str) -> bool:
    # pandas writes whole numbers with a point in a column that has gaps.
    if value.casefold() in ("yes", "y", "true", "1", "1.0", "1,0"):
        return True
    if value.casefold() in ("no", "n", "false", "0", "0.0", "0,0"):
        return False
    raise UserError(f'{where}: "{value}" is neither yes nor no. Write one of the two.')


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    if isinstance(value, list) and all(isinstance(item, str | None) for item in value):
        return "\n".join(map(_as_text, value)).strip()
    if isinstance(value, list | dict):
        return _Nested(json.dumps(value, default=str))
    if isinstance(value, bytes):  # some Parquet writers do not mark their strings as text
        return _as_text(value.decode(errors="replace"))
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value
    if isinstance(value, datetime.datetime):
        value = value.date()
    return "" if value is None else str(value)


def locate_columns(keys: Iterable[str], required: Columns) -> dict[str, str] | None:
    present = set(keys)
    found = {
        name: next((key for key in map(column_key, headers) if key in present), "")
        for name, headers in required.items()
    }
    return found if all(found.values()) else None


def _lacks_columns(where: object, required: Columns, seen: Iterable[str]) -> UserError:
    wanted = " and ".join(" or ".join(f'"{header}"' for header in each[:2]) for each in required.values())
    shown = ", ".join(repr(cell[:30])[1:-1] for cell in islice(seen, 12)) or "nothing"
    return UserError(
        f"{where}: no header row with the columns {wanted}; found {shown}. Rename the columns or, for a "
        "source, name them with date_column, text_column or file_column."
    )


def _header_row(cells: _Cells, required: Columns) -> list[str] | None:
    """Advance past the header, and any title above it."""
    filled = (row for _, row in cells if any(row))
    headers = ([column_key(cell[:200]) for cell in row] for row in islice(filled, _HEADER_WITHIN_ROWS))
    return next((keys for keys in headers if locate_columns(keys, required)), None)


def _under_header(
    path: Path, cells: _Cells, required: Columns, optional: Sequence[str], rows_reach: Reach = "any"
) -> Iterator[Row]:
    first = next((row for row in cells if any(row[1])), (0, []))
    keys = _header_row(chain([first], cells), required)
    found = locate_columns(keys, required) if keys else None
    if keys is None or found is None:
        raise _lacks_columns(path, required, first[1])
    for key in (*found.values(), *optional):
        if keys.count(key) > 1:
            raise UserError(f'{path}: two columns are called "{key}". Rename or remove one.')
    while not keys[-1]:
        keys.pop()
    least_width = {"any": 0, "required": max(map(keys.index, found.values())) + 1, "all": len(keys)}[rows_reach]
    for line, row in cells:
        if not any(row) or _repeats_header(row, keys):
            continue
        if any(row[len(keys) :]):
            raise UserError(
                f"{path}, line {line}: more cells than the header has columns. "
                "Put text that holds the separator in double quotes."
            )
        if len(row) < least_width:
            raise UserError(
                f'{path}, line {line}: the row ends before the column "{keys[len(row)]}". '
                "Give each row all its cells, and put text that has line breaks in double quotes."
            )
        named = dict.fromkeys(keys, "") | dict(zip(keys, row, strict=False))
        yield Row(line, named | {name: named[key] for name, key in found.items()})


def _repeats_header(row: list[str], keys: list[str]) -> bool:
    """As it does where two files were joined."""
    return len(row) >= len(keys) and all(column_key(cell[:200]) == key for cell, key in zip(row, keys, strict=False))


def separator_of(path: Path, required: Columns, encoding: str = "utf-8") -> str:
    """The one that cuts the widest header with these columns."""
    top = [line[:10_000] for line in islice(read_lines(path, encoding), 4 * _HEADER_WITHIN_ROWS)]

    def header_width(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in top)
        return len(_header_row(enumerate(rows), required) or [])

    return max(_SEPARATORS, key=header_width)


def _delimited_cells(path: Path, required: Columns, encoding: str) -> _Cells:
    for line, row in delimited_rows(path, separator_of(path, required, encoding), encoding):
        yield line, [_as_text(cell.removesuffix(_DOS_END_MARK)) for cell in row]


def _json_rows(path: Path, required: Columns, encoding: str) -> Iterator[Row]:
    seen: dict[str, None] = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            cells = {column_key(key): _as_text(value) for key, value in _json_object(line).items()}
        except ValueError, AttributeError, RecursionError:
            raise UserError(f"{path}, line {number}: not a JSON object. Put one object on each line.") from None
        seen |= dict.fromkeys(cells)
        # Writers leave out keys without a value, so a column need not be in every object.
        for name, headers in required.items():
            cells[name] = next((cells[key] for key in map(column_key, headers) if key in cells), "")
        yield Row(number, cells)
    if locate_columns(seen, required) is None:
        raise _lacks_columns(path, required, seen)


def _json_object(line: str) -> Any:
    """Half an emoji, left by cutting a text to length, is no character and is dropped."""
    value = json.loads(line, strict=False)
    if _ESCAPED_SURROGATE.search(line):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
    return value


def _parquet_cells(path: Path) -> _Cells:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            yield 0, file.schema_arrow.names
            rows = (row for batch in file.iter_batches(batch_size=256) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield number, [_as_text(value) for value in row.values()]
    except pa.ArrowException as error:
        raise UserError(f"{path}: not a whole Parquet file ({error}). Export it again.") from None
    except OverflowError:
        raise UserError(f"{path}: a date is outside the years 1 to 9999. Export its column as text.") from None


def _xlsx_cells(path: Path, required: Columns) -> _Cells:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def cells(sheet: Any) -> _Cells:
        sheet.reset_dimensions()  # some writers state a wrong size, which would hide rows
        rows = sheet.iter_rows(values_only=True)
        return enumerate(
            ([_as_text(unescape(value) if isinstance(value, str) else value) for value in row] for row in rows), 1
        )

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except zipfile.BadZipFile, KeyError:
        raise UserError(f"{path}: not an xlsx workbook. Save it again as xlsx or CSV.") from None
    try:
        fitting = [sheet for sheet in book.worksheets if _header_row(cells(sheet), required)]
        if len(fitting) > 1:
            names = " and ".join(f'"{sheet.title}"' for sheet in fitting)
            raise UserError(f"{path}: the sheets {names} all have the columns. Keep one sheet a file.")
        yield from cells((fitting or book.worksheets)[0])
    finally:
        book.close()
