"""Charts of one word. Each draws the rows of the same name in its evidence.

The report ships each definition once, and fills in the rows when a word's page opens.
"""

from collections.abc import Callable
from typing import Any

import altair as alt

from lsc_platform.report.evidence import Evidence
from lsc_platform.report.maps import SEVERAL_PERIODS
from lsc_platform.report.style import GREY, PALETTE, Chart, finished, of_evidence, sense_colour, with_sense_labels
from lsc_platform.report.timeline_charts import frequency_timeline, sense_timeline


def _period_axis(periods: list[str]) -> Any:
    return alt.X("period:N", title=None, sort=periods).axis(labelAngle=0 if len(periods) <= 3 else -40)


def _plane(base: Chart) -> Chart:
    unit = alt.Scale(domain=[0, 1], padding=28)
    return base.encode(
        alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-0.12, 1.12], nice=False)),
        alt.Y("y:Q", axis=None, scale=unit),
    )


def _frequencies(periods: list[str]) -> Chart:
    base = of_evidence("frequencies")
    line = base.mark_line(point=True).encode(
        _period_axis(periods),
        alt.Y("per_million:Q", title="per million words"),
        tooltip=["count:Q", "documents:Q"],
    )
    return finished(line.properties(width=320, height=170), "Frequency")


def _trajectory(periods: list[str]) -> Chart:
    base = of_evidence("trajectory")
    steps = base.encode(
        alt.X("period_to:N", title="step into", sort=periods).axis(labelAngle=0 if len(periods) <= 3 else -60)
    )
    layers = steps.mark_rule(color=GREY).encode(y="score_low:Q", y2="score_high:Q") + steps.mark_line(
        point=True
    ).encode(alt.Y("score:Q", title="score"))
    faceted = layers.properties(width=170, height=150).facet(
        column=alt.Column("method:N", title=None, sort="descending")
    )
    return finished(faceted.resolve_scale(y="independent"), "Change at each step")


def _neighbour_map(periods: list[str]) -> Chart:
    base = of_evidence("neighbour_map")
    colours = [PALETTE[number % len(PALETTE)] for number in range(len(periods))]
    colour = alt.Color("period:N", title=None).scale(domain=[*periods, SEVERAL_PERIODS], range=[*colours, GREY])
    colour = colour.legend(columns=4)
    plane, is_target = _plane(base), alt.datum.target
    path = plane.transform_filter(is_target).mark_line(color="#333", strokeDash=[4, 3]).encode(order="order:Q")
    dots = plane.mark_circle(opacity=1).encode(colour, size=alt.condition(is_target, alt.value(170), alt.value(45)))
    labels = plane.encode(text="label:N")
    names = labels.transform_filter(~is_target).mark_text(dy=-9, color="#333")
    targets = labels.transform_filter(is_target).mark_text(dy=-13, color="black", fontWeight="bold")
    return finished(
        (path + dots + names + targets).properties(width=560, height=400, usermeta={"keepsWidth": True}),
        "Among its neighbours",
        "The shared space, projected onto a plane",
    )


def _sense_shares(periods: list[str]) -> Chart:
    bars = with_sense_labels(of_evidence("sense_shares")).mark_bar()
    encoded = bars.encode(
        _period_axis(periods),
        alt.Y("share:Q", title="share of usages").axis(format="%"),
        sense_colour(),
        order="sense:Q",
        tooltip=["label:N", "usages:Q"],
    )
    return finished(encoded.properties(width=340, height=200), "Senses in each period")


def _usage_map(periods: list[str]) -> Chart:
    dots = _plane(with_sense_labels(of_evidence("usage_map"))).mark_point(filled=True, size=70, opacity=0.8)
    shape = alt.Shape("period:N", sort=periods, title=None).legend(columns=1)
    encoded = dots.encode(sense_colour(), shape, tooltip=["period:N", "sense:N", "text:N"])
    return finished(encoded.properties(width=400, height=260), "Map of usages", "Like meanings lie together")


WORD_CHARTS: dict[str, Callable[[list[str]], Chart]] = {
    "sense_timeline": sense_timeline,
    "frequency_timeline": frequency_timeline,
    "frequencies": _frequencies,
    "trajectory": _trajectory,
    "neighbour_map": _neighbour_map,
    "sense_shares": _sense_shares,
    "usage_map": _usage_map,
}


def word_charts(evidence: Evidence, periods: list[str]) -> dict[str, Chart]:
    """Those that the evidence has rows for."""

    def filled(name: str) -> Chart:
        datasets = {each: getattr(evidence, each) for each in (name, "change_points")}
        return WORD_CHARTS[name](periods).properties(datasets=datasets)

    return {name: filled(name) for name in WORD_CHARTS if getattr(evidence, name)}
