"""Match the rows of a metadata table to a source's files."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.document import Dating
from lsc_platform.corpus.stated_dates import DATE_KEYS, date_keys, stated_date
from lsc_platform.corpus.unix_times import with_unix_times_as_dates
from lsc_platform.errors import UserError
from lsc_platform.files.tables import Row, read_rows
from lsc_platform.files.text import plain_name
from lsc_platform.study.schema import Source

FILE_HEADERS = ("file", "filename", "file name", "path", "fileid", "id")


def match_metadata(table: Path, source: Source, names: Sequence[str]) -> dict[str, tuple[dict[str, str], Dating]]:
    """The cells and the date of each file that has a row. A row names a file by path or name, suffix or not."""
    required: dict[str, Sequence[str]] = {"file": [source.file_column] if source.file_column else FILE_HEADERS}
    is_dated_otherwise = source.period or source.date_from or source.name_pattern
    has_other_use = is_dated_otherwise or source.where or source.format not in ("text", "lines")
    if source.date_column or not has_other_use:
        required["listed date"] = [source.date_column] if source.date_column else DATE_KEYS
    rows: dict[str, list[tuple[Row, Dating]]] = defaultdict(list)
    read = partial(read_rows, table, required, source.encoding, rows_reach="required", optional=DATE_KEYS)
    for row in with_unix_times_as_dates(read, date_keys(source.date_column)):
        row.cells.pop("listed date", None)
        if name := row.cells["file"].replace("\\", "/").removeprefix("./").casefold():
            rows[name].append((row, stated_date(row.cells, "column", source.date_column)))
    matched = {}
    for name in names:
        found = next((rows[spelling] for spelling in _spellings(name.casefold()) if spelling in rows), None)
        if not found:
            continue
        first, dating = found[0]
        for row, other in found:
            if other.fault:
                raise UserError(f"{table}, line {row.line}: {other.fault}.")
            if parse_year(other.date) != parse_year(dating.date):
                raise UserError(f"{table}, lines {first.line} and {row.line}: two dates for {name}. Keep one.")
        matched[name] = first.cells, dating._replace(by=f"metadata table, {dating.by}" if dating.by else "")
    if not matched:
        raise UserError(
            f"{table}: no row names a file of {source.path}, such as {names[0]}. "
            "Set the source's file_column to the column that holds the files' names."
        )
    return matched


def _spellings(name: str) -> list[str]:
    path = PurePosixPath(name)
    plain = path.with_name(plain_name(Path(name)))
    bare = plain.with_suffix("")
    folders = [str(path.parent), path.parent.name] if path.parent.name else []
    return [name, str(plain), str(bare), path.name, plain.name, bare.name, *folders]
