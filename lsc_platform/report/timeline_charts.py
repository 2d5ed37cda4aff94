"""A word's timeline as charts, each from the evidence's rows of the same name."""

import altair as alt

from lsc_platform.report.evidence import Evidence, Rows
from lsc_platform.report.style import GREY, Chart, finished

_WIDTH = 640


def _over_years(rows: Rows) -> Chart:
    middles = alt.Chart(alt.InlineData(rows)).transform_calculate(year="(datum.year_from + datum.year_to) / 2")
    return middles.encode(
        alt.X("year:Q", title=None).axis(format="d", tickMinStep=1).scale(zero=False, nice=False, padding=10)
    )


def _turns(evidence: Evidence) -> Chart:
    turns = alt.Chart(
        alt.InlineData([{key: row[key] for key in ("year", "year_low", "year_high")} for row in evidence.change_points])
    )
    return turns.mark_rect(color=GREY, opacity=0.25).encode(x="year_low:Q", x2="year_high:Q") + turns.mark_rule(
        strokeDash=[4, 3]
    ).encode(x="year:Q")


def _frequency(evidence: Evidence) -> Chart:
    base = _over_years(evidence.frequency_timeline)
    band = base.mark_area(opacity=0.2).encode(y="per_million_low:Q", y2="per_million_high:Q")
    line = base.mark_line(point=True).encode(
        alt.Y("per_million:Q", title="per million words"), tooltip=["year_from:Q", "count:Q", "documents:Q"]
    )
    return finished((band + line).properties(width=_WIDTH, height=150), "Frequency", "With its 95% interval")


def _senses(evidence: Evidence) -> Chart:
    label = "datum.sense + (datum.name ? ': ' + datum.name : '')"
    legend = alt.Legend(orient="bottom", columns=1, labelLimit=_WIDTH, symbolOpacity=1)
    base = (
        _over_years(evidence.sense_timeline)
        .transform_calculate(label=label)
        .encode(alt.Color("label:N", title=None, legend=legend))
    )
    band = base.mark_area(opacity=0.12).encode(y="share_low:Q", y2="share_high:Q")
    line = base.mark_line(point=True).encode(
        alt.Y("share:Q", title="share of uses").axis(format="%"), tooltip=["year_from:Q", "usages:Q", "sampled:Q"]
    )
    layers = band + line + _turns(evidence) if evidence.change_points else band + line
    return finished(
        layers.properties(width=_WIDTH, height=220), "Senses", "With 95% intervals; a dashed line is a change point"
    )


def timeline_charts(evidence: Evidence) -> dict[str, Chart]:
    charts = {"sense_timeline": _senses, "frequency_timeline": _frequency}
    return {name: draw(evidence) for name, draw in charts.items() if getattr(evidence, name)}
