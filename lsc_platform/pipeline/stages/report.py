"""The last stage: the report, the figures and the workbook."""

from pathlib import Path

import polars as pl

from lsc_platform.pipeline.stage import Job, Output, Stage, stage
from lsc_platform.runtime.files import file_digest, files_under
from lsc_platform.runtime.spreadsheets import write_workbook
from lsc_platform.study.schema import Study

_TEMPLATES = Path(__file__).parents[2] / "report" / "templates"
_MAX_SHEET_ROWS = 100_000


def _write_workbook(job: Job) -> None:
    tables = {name: job.inputs.table(asset, name) for name, asset in reversed(job.inputs.results().items())}
    fitting = {name: table for name, table in tables.items() if len(table) <= _MAX_SHEET_ROWS}
    contents = pl.DataFrame(
        {
            "table": name,
            "rows": len(table),
            "where": "in this workbook" if name in fitting else f"too long; see {name}.csv",
        }
        for name, table in tables.items()
    )
    write_workbook({"contents": contents, **fitting}, job.result_file("tables.xlsx"))


def report(job: Job) -> Output:
    """report.html with a page for each word, every figure as SVG and PNG, and the tables as one workbook."""
    from lsc_platform.report.figures import study_figures
    from lsc_platform.report.page import render_report
    from lsc_platform.report.rendering import to_png, to_svg

    figures = study_figures(job.study, job.inputs)
    page = job.result_file("report.html")
    page.write_text(render_report(job.study, job.inputs, figures), encoding="utf-8")
    for name, chart in (each for section in figures.values() for each in section.items()):
        job.result_file(f"figures/{name}.svg").write_text(to_svg(chart), encoding="utf-8")
        job.result_file(f"figures/{name}.png").write_bytes(to_png(chart))
    _write_workbook(job)
    return Output(
        metadata={
            "megabytes": round(page.stat().st_size / 1e6, 1),
            "report": f"results/{job.study.name}/report.html",
        }
    )


def report_stage(earlier: list[Stage]) -> Stage:
    """The report shows every result and check, so it needs every stage that runs unasked."""
    return stage(
        "study",
        needs=[each.name for each in earlier if not each.on_request],
        reads=[name for name in Study.model_fields if name not in ("schedule", "downloads", "tuning")],
        watches=lambda _: [file_digest(path) for path in files_under(_TEMPLATES)],
    )(report)
