"""Charts of a corpus and its change scores. One definition serves the report, Dagster and the figure files."""

import altair as alt
import polars as pl

from lsc_platform.contextual.summaries import closely_read
from lsc_platform.report.style import BLUE, GREY, METHOD_NAMES, ORANGE, Chart, finished, rows
from lsc_platform.study.periods import PAIR

_MAX_POINTS = 2_500
_TOP_WORDS = 15
_PERIODS = pl.format("{} → {}", *PAIR).alias("periods")


def _thinned(points: pl.DataFrame) -> pl.DataFrame:
    return points.sample(min(len(points), _MAX_POINTS), seed=0)


def corpus_chart(summary: pl.DataFrame) -> Chart:
    bars = alt.Chart(rows(summary), width=300, height=alt.Step(20)).mark_bar()
    encoded = bars.encode(
        alt.X("tokens:Q", title="words").axis(format="~s", tickCount=4),
        alt.Y("period:N", sort=None, title=None),
        alt.Row("language:N", sort=None, title=None).header(labelAngle=0),
        tooltip=["documents:Q", alt.Tooltip("tokens:Q", format=",")],
    )
    return finished(encoded, "Words in each period")


def cosine_histogram(change: pl.DataFrame) -> Chart:
    counted = (
        change.group_by(_PERIODS, cosine=(pl.col("cosine_similarity") * 50).round() / 50)
        .len()
        .sort("periods", "cosine")
    )
    lines = alt.Chart(rows(counted), width=420, height=200).mark_line(interpolate="step")
    encoded = lines.encode(
        alt.X("cosine:Q", title="cosine similarity"),
        alt.Y("len:Q", title="words"),
        alt.Color("periods:N", title=None),
    )
    return finished(encoded, "Similarity of each word with itself")


def frequency_scatter(real: pl.DataFrame, null: pl.DataFrame | None, measure: str) -> Chart:
    """Change against frequency, over the band that shuffled corpora give. Both have `count` and `distance`."""
    x = (
        alt.X("count:Q", title="occurrences in a period")
        .scale(type="log", nice=False)
        .axis(format="~s", grid=False, tickCount=4)
    )
    y = alt.Y("distance:Q", title=measure).scale(zero=False)
    points = alt.Chart(rows(_thinned(real.select("word", "count", "distance")))).mark_circle(
        size=9 if len(real) > 500 else 40, opacity=0.5, aria=False
    )
    layers = [points.encode(x, y, tooltip=["word:N", "count:Q", "distance:Q"])]
    if null is not None and len(null):
        distance, bins = pl.col("distance"), min(24, max(2, null["word"].n_unique() // 12))
        log_count = pl.col("count").log()
        step = ((log_count - log_count.min()) / (log_count.max() - log_count.min() + 1e-9) * bins).floor()
        band = (
            null.group_by(step.alias("step"))
            .agg(
                pl.median("count"),
                distance.median(),
                low=distance.quantile(0.05),
                high=distance.quantile(0.95),
            )
            .sort("step")
        )
        base = alt.Chart(rows(band)).encode(x)
        area = base.mark_area(color=ORANGE, opacity=0.35).encode(alt.Y("low:Q"), y2="high:Q")
        layers = [area, *layers, base.mark_line(color=ORANGE, strokeWidth=3).encode(y)]
    note = "Orange: median and 90% range with time shuffled out" if len(layers) > 1 else ""
    return finished(alt.layer(*layers).properties(width=340, height=260), "Change against frequency", note)


def sgns_frequency_scatter(replicas: pl.DataFrame) -> Chart:
    """For the last pair of periods in a table of cosines, of which some may be `shuffled`."""
    widest = replicas.filter(
        pl.col("period_from") == pl.last("period_from"), pl.col("period_to") == pl.last("period_to")
    )
    points = widest.with_columns(
        count=(pl.col("count_from") + pl.col("count_to")) / 2, distance=1 - pl.col("cosine_similarity")
    )
    if "shuffled" not in points.columns:
        return frequency_scatter(points, None, "SGNS cosine distance")
    return frequency_scatter(
        points.filter(shuffled=False, replica=0), points.filter("shuffled"), "SGNS cosine distance"
    )


def _word_scatter(points: pl.DataFrame, x: tuple[str, str], y: tuple[str, str]) -> Chart:
    dots = alt.Chart(rows(_thinned(points)), width=250, height=260).mark_circle(opacity=0.6, aria=False)
    return dots.encode(
        alt.X(f"{x[0]}:Q", title=x[1]).scale(zero=False),
        alt.Y(f"{y[0]}:Q", title=y[1]).scale(zero=False),
        tooltip=["word:N"],
    )


def metric_scatter(change: pl.DataFrame, leaders: pl.DataFrame | None) -> Chart:
    compared = closely_read(change, leaders).select("word", "apd", "prt")
    title = "APD against PRT" if leaders is None else "APD against PRT, among the leaders"
    return finished(_word_scatter(compared, ("apd", "APD"), ("prt", "PRT")), title)


def agreement_scatter(scores: pl.DataFrame) -> Chart:
    chart = _word_scatter(
        scores.select("word", "sgns", "contextual"),
        ("sgns", "SGNS score"),
        ("contextual", "contextual score"),
    )
    return finished(chart, "The two methods, word by word")


def top_words_chart(ranked: pl.DataFrame) -> Chart:
    """The head of the first ranking in the table."""
    head = ranked.row(0, named=True)
    top = ranked.filter(**{key: head[key] for key in ("method", *PAIR)}).head(_TOP_WORDS)
    base = alt.Chart(rows(top.select("word", "score", "score_low", "score_high", "q_value"))).encode(
        alt.Y("word:N", sort=None, title=None)  # a list of words would become code, in which "if" is no word
    )
    dots = base.mark_circle(size=70, opacity=1, color=BLUE).encode(
        alt.X("score:Q", title="score"), tooltip=["word:N", "score:Q", "q_value:Q"]
    )
    layers = (
        [base.mark_rule(color=GREY).encode(x="score_low:Q", x2="score_high:Q"), dots]
        if head["score_low"] is not None
        else [dots]
    )
    subtitle = f"{METHOD_NAMES[head['method']]}, {head['period_from']} → {head['period_to']}"
    return finished(alt.layer(*layers).properties(width=230, height=alt.Step(17.3)), "The most changed words", subtitle)


def confusion_matrix(scores: pl.DataFrame) -> Chart:
    cells = {
        "true_positives": ("different", "different"),
        "false_negatives": ("different", "same"),
        "false_positives": ("same", "different"),
        "true_negatives": ("same", "same"),
    }
    counts = pl.DataFrame(
        [(*labels, scores[name].sum()) for name, labels in cells.items()],
        schema=["annotators", "model", "pairs"],
        orient="row",
    )
    base = alt.Chart(rows(counts), width=180, height=180).encode(
        alt.X("model:N").axis(labelAngle=0), alt.Y("annotators:N")
    )
    shades = base.mark_rect().encode(alt.Color("pairs:Q", legend=None).scale(range=["#F2F7FB", "#7DB9E0"]))
    return finished(shades + base.mark_text(fontSize=15, color="black").encode(text="pairs:Q"), "Word-in-Context pairs")


def tuning_chart(searched: pl.DataFrame) -> Chart:
    base = alt.Chart(rows(searched), width=alt.Step(44), height=alt.Step(30)).encode(
        x=alt.X("window:O").axis(labelAngle=0), y=alt.Y("min_count:O", title="minimum count")
    )
    shades = base.mark_rect().encode(alt.Color("spearman:Q", legend=None).scale(range=["#F2F7FB", "#7DB9E0"]))
    cells = shades + base.mark_text(color="black").encode(alt.Text("spearman:Q", format=".2f"))
    return finished(cells.facet(column="dimensions:O"), "Spearman with the gold scores")
