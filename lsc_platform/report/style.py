"""What all charts share. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

from typing import Any

import altair as alt
import polars as pl

Chart = Any  # Altair has a class for each way of combining charts

BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#8A8F98",
)
PALETTE = [BLUE, ORANGE, GREEN, PURPLE, SKY, RED, "#F0E442", "#333333"]
METHOD_NAMES = {
    "sgns": "SGNS",
    "contextual": "Contextual",
    "consensus": "Headline",
    "apd": "APD",
    "prt": "PRT",
    "amd": "AMD",
    "samd": "SAMD",
    "apd3": "APD3",
}
_CONFIG: dict[str, Any] = {
    "font": "DejaVu Sans, Verdana, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "gridColor": "#ECEEF1",
        "domainColor": "#B8BDC6",
        "tickColor": "#B8BDC6",
        "titleFontWeight": "normal",
        "titleColor": "#444",
    },
    "axisQuantitative": {"labelSeparation": 6},
    "title": {"anchor": "start", "fontSize": 13, "subtitleColor": "#555", "offset": 10},
    "legend": {"orient": "bottom", "titleFontWeight": "normal", "labelLimit": 260},
    "header": {"labelFontSize": 12},
    "range": {"category": PALETTE},
    "mark": {"color": BLUE},
}


def rows(table: pl.DataFrame) -> Any:
    return {"values": table.with_columns(pl.col(pl.Float32, pl.Float64).round(4)).to_dicts()}


def of_evidence(name: str) -> Chart:
    """A chart of the rows that a word's evidence has by this name. They are filled in when it is drawn."""
    return alt.Chart(alt.NamedData(name))


def with_sense_labels(base: Chart) -> Chart:
    return base.transform_calculate(
        label="datum.sense + (datum.name ? ': ' + split(datum.name, '; near ')[0] : '')",
        colour=f"{PALETTE}[(datum.sense - 1) % {len(PALETTE)}]",
    )


def sense_colour(sets_the_scale: bool = True) -> Any:
    """A sense has one colour in every chart, whichever others are in it. Of several layers, only one may set that."""
    legend = alt.Legend(columns=1, labelLimit=270, labelFontSize=11, symbolOpacity=1, symbolType="circle")
    colour = alt.Color("label:N", title=None, legend=legend)
    return colour.scale(range={"field": "colour"}) if sets_the_scale else colour


def finished(chart: Chart, title: str, subtitle: str | list[str] = "") -> Chart:
    return chart.properties(title=alt.Title(title, subtitle=subtitle or alt.Undefined)).configure(**_CONFIG)
