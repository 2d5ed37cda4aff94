"""The last asset: the report, the figures and the workbook."""

from lsc_platform.defs import sources
from lsc_platform.defs.assets.listing import EARLIER_ASSETS
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.sealing import Output


@study_asset(
    by="study",
    group=None,
    kinds={"html", "excel"},
    ins=[asset for asset in EARLIER_ASSETS if asset.group != "on_request"],
    deps=[sources.study_file],
    settings=sources.RESULT_SETTINGS,
)
def report(step: Step) -> Output:
    """report.html with a page for each word, every figure as SVG and PNG, and the tables as one workbook."""
    from lsc_platform.report.files import write_report

    page = write_report(step, step.study, step.inputs, step.result_file)
    return Output(
        metadata={"megabytes": round(page.stat().st_size / 1e6, 1), "report": f"results/{step.study.name}/report.html"}
    )
