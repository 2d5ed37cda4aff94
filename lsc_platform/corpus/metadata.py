"""Match the rows of a metadata table to a source's files."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from lsc_platform.corpus.dates import parse_year
from lsc_platform.errors import UserError
from lsc_platform.runtime.tables import Row, read_rows
from lsc_platform.runtime.text import plain_name
from lsc_platform.study.schema import Source

FILE_HEADERS = ("file", "filename", "file name", "path", "fileid", "id")
DATE_HEADERS = ("date", "year")


def match_metadata(table: Path, source: Source, names: Sequence[str]) -> dict[str, dict[str, str]]:
    """The cells for each file that has a row. A row names a file by path or name, suffix or not."""
    required: dict[str, Sequence[str]] = {"file": [source.file_column] if source.file_column else FILE_HEADERS}
    if source.date_column or not (source.period or source.where or source.format in ("tei", "ppc")):
        required["date"] = [source.date_column] if source.date_column else DATE_HEADERS
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in read_rows(table, required, source.encoding):
        if not row.cells.get("date") and not source.date_column:
            row.cells["date"] = row.cells.get("year", "")
        try:
            parse_year(row.cells["date"])
        except ValueError as error:
            raise UserError(f"{table}, line {row.line}: {error}.") from None
        rows[row.cells["file"].replace("\\", "/").removeprefix("./").casefold()].append(row)
    matched = {}
    for name in names:
        found = next((rows[spelling] for spelling in _spellings(name.casefold()) if spelling in rows), None)
        if not found:
            continue
        if other := next((row for row in found if row.cells["date"] != found[0].cells["date"]), None):
            raise UserError(f"{table}, lines {found[0].line} and {other.line}: two dates for {name}. Keep one.")
        matched[name] = found[0].cells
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
    return [name, str(plain), str(bare), path.name, plain.name, bare.name, str(path.parent), path.parent.name]
