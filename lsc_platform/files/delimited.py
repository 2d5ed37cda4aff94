"""Split CSV and its kin into cells, and refuse a file in which a stray quote has merged rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lsc_platform.errors import UserError
from lsc_platform.files.text import MAX_DOCUMENT_CHARACTERS, read_lines

_DATE = re.compile(r"[\w/. -]{0,14}(?<!\d)(1\d{3}|20\d\d)(?!\d)[\d/.:TZ+ -]{0,28}|1\d{9}")
_NO_DATE = ("", "n.d.", "na", "n/a")

csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)


def delimited_rows(path: Path, separator: str, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line."""
    # Tab-separated files come both ways: quoted by spreadsheets, and raw from scripts.
    raw = separator == "\t" and not _quotes_are_balanced(read_lines(path, encoding))
    quoting: Any = csv.QUOTE_NONE if raw else csv.QUOTE_MINIMAL
    reader = csv.reader(
        read_lines(path, encoding), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    line, is_spaced = 1, f"{separator} " in next(read_lines(path, encoding), "")
    try:
        for row in reader:
            if reader.line_num > line and _holds_other_rows(row, separator, is_spaced):
                raise UserError(
                    f"{path}, line {line}: a quote opens here and closes on line {reader.line_num}, and the lines "
                    "between look like rows of their own. Put each cell that has a quote in quotes, and double "
                    "those inside it. If it is one cell, save the table as xlsx or JSON Lines."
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


def _holds_other_rows(row: list[str], separator: str, is_spaced: bool) -> bool:
    """Whether most lines within a cell are rows: they have cells enough, and a date where this row has one."""
    place = next((place for place, cell in enumerate(row) if "\n" in cell), None)
    lines = [line.split(separator) for line in row[place].split("\n") if line] if place is not None else []
    if place is None or len(lines) < 2:
        return False
    before, after = row[:place], row[place + 1 :]
    if before:  # each later line would start a row
        found = [_starts_row(line, before, separator, is_spaced) for line in lines[1:]]
    else:  # each earlier line would end one
        # A line of prose may end with a comma.
        found = [bool(line[-1]) and _starts_row(line[::-1], after[::-1], separator, True) for line in lines[:-1]]
    return 2 * sum(found) > len(found) or (2 * sum(found) == len(found) and found[-1])


def _starts_row(line: list[str], cells: list[str], separator: str, is_spaced: bool) -> bool:
    if not cells or len(line) <= len(cells):
        return False
    dates = [(own, other.strip()) for own, other in zip(cells, line, strict=False) if _DATE.fullmatch(own)]
    if separator == "\t" and not any(line[: len(cells)]):  # an indented paragraph
        return False
    if separator == "\t" and not dates:
        return True
    is_prose = line[len(cells)].startswith(" ") and not is_spaced  # "1950, when"
    return not is_prose and bool(line[len(cells)]) and any(_is_like_date(*pair) for pair in dates)


def _is_like_date(date: str, other: str) -> bool:
    return other.lower() in _NO_DATE or (bool(_DATE.fullmatch(other)) and (" " in date) == (" " in other))
