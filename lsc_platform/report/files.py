"""Write the report, its figures and the workbook."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from lsc_platform.files.spreadsheets import write_workbook
from lsc_platform.report.figures import study_figures
from lsc_platform.report.page import render_report
from lsc_platform.report.rendering import to_png, to_svg
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.schema import Study

_MAX_SHEET_ROWS = 100_000


def write_report(study: Study, artefacts: Artefacts, path_of: Callable[[str], Path]) -> Path:
    """`path_of` says where a file of this name goes. Returns the page's."""
    figures, page = study_figures(study, artefacts), path_of("report.html")
    page.write_text(render_report(study, artefacts, figures), encoding="utf-8")
    for name, chart in (each for section in figures.values() for each in section.items()):
        path_of(f"figures/{name}.svg").write_text(to_svg(chart), encoding="utf-8")
        path_of(f"figures/{name}.png").write_bytes(to_png(chart))
    _write_tables(artefacts, path_of("tables.xlsx"))
    return page


def _write_tables(artefacts: Artefacts, path: Path) -> None:
    tables = {name: artefacts.table(asset, name) for name, asset in reversed(artefacts.results().items())}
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
