"""Split CSV and its kin into cells, and refuse a file in which a stray quote has merged rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lsc_platform.errors import UserError
from lsc_platform.runtime.text import MAX_DOCUMENT_CHARACTERS, read_lines

csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)


def delimited_rows(path: Path, separator: str, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line."""
    # Tab-separated files come both ways: quoted by spreadsheets, and raw from scripts.
    raw = separator == "\t" and not _quotes_are_balanced(read_lines(path, encoding))
    quoting: Any = csv.QUOTE_NONE if raw else csv.QUOTE_MINIMAL
    reader = csv.reader(
        read_lines(path, encoding), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _holds_other_rows(row, separator):
                raise UserError(
                    f"{path}, line {line}: a quote opens here and closes on line {reader.line_num}, and the lines "
                    "between look like rows of their own. Put each cell that has a quote in quotes, and double "
                    "those inside it."
                )
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line}: {error}. Close the quoted cell, and double any quotes inside it; "
            f"a cell may have {MAX_DOCUMENT_CHARACTERS:,} characters."
        ) from None


def _quotes_are_balanced(lines: Iterable[str]) -> bool:
    """Whether the lines are valid as quoted cells. A writer that quotes puts no quote in a bare cell."""
    cell = r'(?:"(?:[^"]|"")*+"|[^"\t\n]*+)'
    record, pending = re.compile(rf"{cell}(?:\t{cell})*+\n?"), []
    quotes = 0
    for line in lines:
        pending.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0:
            if quotes and not record.fullmatch("".join(pending)):
                return False
            pending, quotes = [], 0
    return not pending


def _holds_other_rows(row: list[str], separator: str) -> bool:
    """Whether each line break in a cell has cells like this row's last ones before it, and its first ones after it."""
    place = next((place for place, cell in enumerate(row) if "\n" in cell), None)
    if place is None or len(row) < 2:
        return False
    before, after = row[:place], row[place + 1 :]
    lines = [line.split(separator) for line in row[place].split("\n") if line]
    if len(lines) < 2:
        return False
    ends_as_row = (len(line) > len(after) and _are_alike(line[::-1], after[::-1]) for line in lines[:-1])
    starts_as_row = (len(line) > len(before) and _are_alike(line, before) for line in lines[1:])
    # In prose, a space follows the comma after a year.
    is_prose = (line[len(before)].startswith(" ") for line in lines[1:] if before and separator != "\t")
    return all(ends_as_row) and all(starts_as_row) and not any(is_prose)


def _are_alike(cells: list[str], others: list[str]) -> bool:
    return all(_shape(cell) == _shape(other) for cell, other in zip(cells, others, strict=False))


def _shape(cell: str) -> tuple[bool, bool, bool]:
    """Whether it is empty, has a year, and starts with a space."""
    return not cell, bool(re.search(r"\d{4}", cell)), cell.startswith(" ")
