"""The figures of the three experiments (Betschart 2024, Figures 7 to 10 and Table 10)."""

from collections.abc import Iterator, Mapping

import altair as alt
import polars as pl

from lsc_platform.report.style import METHOD_NAMES, Chart, finished, rows
from lsc_platform.study.periods import PAIR

_SIMILARITY = "similarity (higher is more stable)"
_MIN_WORDS_FOR_A_MEAN = 3


def _origin(means: pl.DataFrame, about: str) -> Iterator[tuple[str, Chart]]:
    table = means.filter(pl.col("words") >= _MIN_WORDS_FOR_A_MEAN).select(
        pl.col("pos").fill_null("all"), "group", "words", "mean"
    )
    dots = alt.Chart(rows(table), width=340, height=alt.Step(30)).mark_point(filled=True, size=110, opacity=0.9)
    encoded = dots.encode(
        alt.X("mean:Q", title=f"mean {_SIMILARITY}").scale(zero=False),
        alt.Y("pos:N", title=None).axis(grid=True),
        alt.Color("group:N", title="origin"),
        alt.Shape("group:N", title="origin"),
        tooltip=["words:Q", "mean:Q"],
    )
    yield "origin_by_pos", finished(encoded, "Stability by origin and part of speech", about)


def _cognates(ranks: pl.DataFrame, about: str) -> Iterator[tuple[str, Chart]]:
    table = ranks.with_columns(label=pl.format("{}  {}", "word", pl.col("similarity").cast(pl.Decimal(scale=3)))).sort(
        pl.mean("rank").over("headword"), "headword"
    )
    base = alt.Chart(
        rows(table.select("headword", "language", "label", "rank")), width=alt.Step(165), height=alt.Step(19)
    ).encode(
        alt.X("language:N", title=None).axis(orient="top", labelAngle=0),
        alt.Y("headword:N", sort=None, axis=None),
    )
    shades = base.mark_rect(stroke="white").encode(
        alt.Color("rank:Q", title="rank (1 changed most)").scale(
            range=["#F0B350", "#F7F7F7", "#7DB9E0"], interpolate="rgb"
        )
    )
    yield (
        "cognate_ranks",
        finished(
            shades + base.mark_text(color="black").encode(text="label:N"),
            "Cognate sets by rank of change",
            about,
        ),
    )


def _parts_of_speech(words: pl.DataFrame, about: str) -> Iterator[tuple[str, Chart]]:
    for (language,), each in words.group_by("language", maintain_order=True):
        table = each.select("group", "pos", "word", "similarity").sort("group", "pos", descending=[True, False])
        boxes = alt.Chart(rows(table), width=290, height=220).mark_boxplot(size=14, outliers={"size": 12})
        encoded = boxes.encode(
            alt.X("pos:N", sort=table["pos"].unique(maintain_order=True).to_list(), title=None),
            alt.Y("similarity:Q", title=_SIMILARITY).scale(zero=False),
            alt.Color("group:N", title="class").scale(domain=["open", "closed"]),
        )
        yield f"pos_{language}", finished(encoded, f"Stability by part of speech, {language}", about)


_FIGURES = {
    "origin_experiment": ("origin_by_pos", _origin),
    "cognate_experiment": ("cognate_ranks", _cognates),
    "pos_experiment": ("pos_words", _parts_of_speech),
}


def experiment_charts(experiment: str, tables: Mapping[str, pl.DataFrame]) -> dict[str, Chart]:
    """An experiment's figures by name, for each method, SGNS first."""
    source, draw = _FIGURES[experiment]
    groups = tables[source].partition_by("method", *PAIR, as_dict=True)
    return {
        f"{name}_{method}_{earlier}_{later}": chart
        for (method, earlier, later), table in sorted(groups.items(), key=lambda group: group[0][0] != "sgns")
        for name, chart in draw(table, f"{METHOD_NAMES[method]}, {earlier} → {later}")
    }
