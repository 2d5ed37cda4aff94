"""Write the report, its figures and the workbook."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from lsc_platform.compute.work import Work
from lsc_platform.report.figures import study_figures
from lsc_platform.report.page import render_report
from lsc_platform.report.rendering import to_png, to_svg
from lsc_platform.report.workbook import write_tables
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.schema import Study


def write_report(work: Work, study: Study, artefacts: Artefacts, path_of: Callable[[str], Path]) -> Path:
    """`path_of` says where a file of this name goes. Returns the page's."""
    with ThreadPoolExecutor(1) as meanwhile:  # the workbook takes as long as all the rest
        tables = meanwhile.submit(work.workers.map, "", [partial(write_tables, artefacts, path_of("tables.xlsx"))])
        figures, page = study_figures(study, artefacts), path_of("report.html")
        page.write_text(render_report(study, artefacts, figures), encoding="utf-8")
        for name, chart in (each for section in figures.values() for each in section.items()):
            path_of(f"figures/{name}.svg").write_text(to_svg(chart), encoding="utf-8")
            path_of(f"figures/{name}.png").write_bytes(to_png(chart))
        tables.result()
    return page
