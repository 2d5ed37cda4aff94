"""Charts as specifications for the report, and as files for papers and Dagster's metadata."""

from typing import Any

import vl_convert

from lsc_platform.report.style import Chart


def to_spec(chart: Chart) -> dict[str, Any]:
    spec: dict[str, Any] = chart.to_dict(validate=False)  # the tests validate every chart
    return spec


def to_png(chart: Chart, scale: float = 2) -> bytes:
    return vl_convert.vegalite_to_png(to_spec(chart), scale=scale)


def to_svg(chart: Chart) -> str:
    return vl_convert.vegalite_to_svg(to_spec(chart))
