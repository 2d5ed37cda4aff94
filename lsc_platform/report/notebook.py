"""A word's evidence as HTML for a notebook. It has no script, so it also shows where the notebook is only viewed."""

import base64
from typing import TYPE_CHECKING

from lsc_platform.report.rendering import to_svg
from lsc_platform.report.templating import templates
from lsc_platform.report.word_charts import word_charts

if TYPE_CHECKING:
    from lsc_platform.report.evidence import Evidence


def evidence_html(evidence: Evidence) -> str:
    charts = word_charts(evidence, [row["period"] for row in evidence.frequencies])
    timelines = (name for name in charts if name.endswith("timeline"))
    images = {name: base64.b64encode(to_svg(charts[name]).encode()).decode() for name in timelines}
    return templates().get_template("evidence.html").render(evidence=evidence, images=images)
