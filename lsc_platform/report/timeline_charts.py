"""A word's timeline as charts."""

import altair as alt

from lsc_platform.report.style import GREY, Chart, finished, of_evidence, sense_colour, with_sense_labels

_WIDTH = 560
_LEGEND = ["Bands are 95% intervals.", "A dashed line is a turn, and grey its interval."]


def _over_years(name: str) -> Chart:
    middles = of_evidence(name).transform_calculate(year="(datum.year_from + datum.year_to) / 2")
    return middles.encode(
        alt.X("year:Q", title=None)
        .axis(format="d", tickMinStep=1, labelOverlap="greedy", labelSeparation=8, grid=False)
        .scale(zero=False, nice=False, padding=10)
    )


def _turns() -> Chart:
    turns = of_evidence("change_points")
    intervals = turns.mark_rect(color=GREY, opacity=0.18).encode(x="year_low:Q", x2="year_high:Q")
    return intervals + turns.mark_rule(strokeDash=[4, 3], color="#333").encode(x="year:Q")


def frequency_timeline(_: list[str]) -> Chart:
    base = _over_years("frequency_timeline")
    band = base.mark_area(opacity=0.2).encode(y="per_million_low:Q", y2="per_million_high:Q")
    line = base.mark_line(point=True).encode(
        alt.Y("per_million:Q", title="per million words").axis(tickCount=4),
        tooltip=[alt.Tooltip("year_from:Q", title="from"), "count:Q", "documents:Q"],
    )
    return finished((_turns() + band + line).properties(width=_WIDTH, height=160), "Frequency", _LEGEND)


def sense_timeline(_: list[str]) -> Chart:
    base, colour = with_sense_labels(_over_years("sense_timeline")), sense_colour(sets_the_scale=False)
    share = alt.Y("share:Q", title="share of uses").axis(format="%", tickCount=4).scale(domain=[0, 1])
    band = base.mark_area(opacity=0.1).encode(colour, y="share_low:Q", y2="share_high:Q")
    counts = [alt.Tooltip("year_from:Q", title="from"), "usages:Q", alt.Tooltip("sampled:Q", title="of")]
    points = base.mark_circle(opacity=1).encode(share, sense_colour(), tooltip=counts)
    layers = (_turns() + band + base.mark_line().encode(share, colour) + points).properties(width=_WIDTH, height=220)
    return finished(layers, "Senses over time", _LEGEND)
