"""Metadata from the parts of a file's name, and from a table that is joined on any columns."""

import re
import unicodedata
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.document import Dating, Document
from lsc_platform.corpus.stated_dates import date_keys, stated_date
from lsc_platform.corpus.unix_times import with_unix_times_as_dates
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.files.tables import Row, column_key, read_rows
from lsc_platform.study.name_patterns import parts_of
from lsc_platform.study.schema import Source

Key = tuple[str, ...]
JOINED = "has_row"  # marks the documents for which the joined table has a row


def from_name(name: str, source: Source) -> tuple[dict[str, str], Dating]:
    """The metadata in a file's name, and its date if a part is called `year` or `date`."""
    if not source.name_pattern:
        return {}, Dating()
    parts = parts_of(name, source.name_pattern)
    if parts is None:
        raise UserError(
            f'{source.path}: {name} does not fit the name_pattern "{source.name_pattern}". '
            "Rename or move the file, or mend the pattern; * stands for any part."
        )
    cells = {column_key(column): part for column, part in parts.items()}
    dating = stated_date(cells, "part")
    return cells, dating._replace(by="name pattern") if dating.by else dating


def _comparable(cell: str) -> str:
    """A spreadsheet turns session 07 into 7 or 7.0, and people vary their capitals."""
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return number[1] if number else text


@dataclass(frozen=True)
class JoinedTable:
    path: Path
    columns: Key
    rows: dict[Key, dict[str, str]]
    content: str
    date_column: str | None

    @classmethod
    def read(cls, path: Path, source: Source) -> Self:
        columns = tuple(column_key(column) for column in source.join_on or ())
        found: dict[Key, Row] = {}
        required = {column: [column] for column in columns}
        read = partial(read_rows, path, required, source.encoding, rows_reach="required")
        for row in with_unix_times_as_dates(read, date_keys(source.date_column)):
            key = tuple(_comparable(row.cells[column]) for column in columns)
            if all(key) and found.setdefault(key, row).cells != row.cells:
                raise UserError(
                    f"{path}, lines {found[key].line} and {row.line}: two rows for {', '.join(key)}. "
                    "Keep one, or add a column that tells them apart to join_on."
                )
        rows = {key: row.cells for key, row in found.items()}
        content = digest(sorted((key, sorted(cells.items())) for key, cells in rows.items()))
        return cls(path, columns, rows, content, source.date_column)

    def join(self, document: Document) -> bool:
        """Add the document's row to its metadata, and its date if it has none. Tells whether there was a row."""
        year = parse_year(document.date)
        own = {"date": document.date} | document.metadata | ({} if year is None else {"year": str(year)})
        cells = self.rows.get(tuple(_comparable(own.get(column, "")) for column in self.columns))
        if cells is None:
            return False
        document.metadata |= {column: cell for column, cell in cells.items() if cell and column not in self.columns}
        if year is None and cells.keys() & date_keys(self.date_column):
            chosen = self.date_column if column_key(self.date_column or "") in cells else None
            dating = stated_date(cells, "metadata table, column", chosen)
            if dating.fault:
                raise UserError(f"{self.path}: {dating.fault}.")
            document.dating = dating
        return True
