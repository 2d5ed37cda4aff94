"""All result tables as one workbook."""

from pathlib import Path

import polars as pl

from lsc_platform.corpus.metadata_columns import OWN_COLUMNS
from lsc_platform.files.spreadsheets import write_workbook
from lsc_platform.store.artefacts import Artefacts

_MAX_SHEET_ROWS = 100_000


def write_tables(artefacts: Artefacts, path: Path) -> None:
    tables = {name: artefacts.table(asset, name) for name, asset in reversed(artefacts.results().items())}
    if "usages" in tables:  # the sheet `documents` has the metadata, once for each document
        tables["usages"] = tables["usages"].select(name for name in tables["usages"].columns if name in OWN_COLUMNS)
    fitting = {name: table for name, table in tables.items() if len(table) <= _MAX_SHEET_ROWS}
    contents = pl.DataFrame(
        {
            "table": name,
            "rows": len(table),
            "where": "in this workbook" if name in fitting else f"too long; see {name}.csv",
        }
        for name, table in tables.items()
    )
    write_workbook({"contents": contents, **fitting}, path)
