"""CSV, TSV, JSON Lines, Parquet or xlsx: one row, one document. Other columns are its metadata."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lsc_platform.corpus.document import Document
from lsc_platform.corpus.metadata import DATE_HEADERS
from lsc_platform.runtime.tables import column_key, read_rows
from lsc_platform.study.schema import Source


def read(path: Path, source: Source) -> Iterator[Document]:
    required: dict[str, Sequence[str]] = {"text": [source.text_column]}
    if not (source.period or source.metadata):
        required["date"] = [source.date_column] if source.date_column else DATE_HEADERS
    for line, cells in read_rows(path, required, source.encoding):
        text = cells.pop("text").replace("\r\n", "\n")
        cells.pop(column_key(source.text_column), None)
        date = cells.get("date") or ("" if source.date_column else cells.get("year", ""))
        yield Document(text, date, f"line {line}", cells)
