"""A word's evidence as HTML for a notebook. It has no script, so it also shows where the notebook is only viewed."""

import base64
from typing import TYPE_CHECKING

from lsc_platform.report.page import templates
from lsc_platform.report.rendering import to_svg
from lsc_platform.report.timeline_charts import timeline_charts

if TYPE_CHECKING:
    from lsc_platform.report.evidence import Evidence


def evidence_html(evidence: Evidence) -> str:
    images = {
        name: base64.b64encode(to_svg(chart).encode()).decode() for name, chart in timeline_charts(evidence).items()
    }
    return templates().get_template("evidence.html").render(evidence=evidence, images=images)
