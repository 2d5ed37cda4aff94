"""CSV, TSV, JSON Lines, Parquet or xlsx: one row, one document. Other columns are its metadata."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lsc_platform.corpus.document import Document
from lsc_platform.corpus.stated_dates import DATE_KEYS, date_keys, stated_date
from lsc_platform.corpus.unix_times import with_unix_times_as_dates
from lsc_platform.files.tables import column_key, read_rows
from lsc_platform.study.schema import Source


def read(path: Path, source: Source) -> Iterator[Document]:
    required = {"text": [source.text_column]}
    if source.own_date_key and not (source.period or source.join_on):
        required["date"] = [source.own_date_key]
    rows = partial(read_rows, path, required, source.encoding, rows_reach="all", optional=DATE_KEYS)
    for line, cells in with_unix_times_as_dates(rows, date_keys(source.own_date_key)):
        text = cells.pop("text").replace("\r\n", "\n")
        cells.pop(column_key(source.text_column), None)
        yield Document(text, stated_date(cells, "column", source.own_date_key), f"line {line}", cells)
