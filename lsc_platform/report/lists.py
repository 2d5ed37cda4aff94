"""The lists of words that the pages show and search."""

import polars as pl

from lsc_platform.concordance.index import Index
from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR, parse_span
from lsc_platform.study.schema import Study

MAX_RANKING_ROWS = 120_000
MAX_FORMS = 800_000
_MAX_FOLLOW_UP_ROWS = 300  # of each kind, in each comparison
_KEY = ["language", "word", *PAIR]
_RANKING_COLUMNS = (
    *("language", "word", "pos", "method", *PAIR, "rank", "score", "q_value", "moved", "earlier", "later"),
    *("share_from", "share_to", "sample_from", "sample_to", "year", "year_low", "year_high", "explained_by"),
    *("count_from", "count_to", "flags", "verdict", "set_apart"),
)


def _turns_within(points: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Each word's strongest turn from the start of a pair's earlier period to the end of its later one."""
    spans = {period: parse_span(period) for side in PAIR for period in pairs[side]}
    first = pl.col("period_from").replace_strict(
        {name: span and span.first for name, span in spans.items()}, return_dtype=pl.Int64
    )
    last = pl.col("period_to").replace_strict(
        {name: span and span.last for name, span in spans.items()}, return_dtype=pl.Int64
    )
    placed = points.join(pairs, how="cross", maintain_order="left").filter(pl.col("year").is_between(first, last))
    return placed.unique(_KEY, keep="first").select(*_KEY, "year", "year_low", "year_high")


def ranking_rows(artefacts: Artefacts, ranked: pl.DataFrame | None) -> pl.DataFrame:
    """The ranking with each word's POS, meanings and turn. Past the limit, each list loses its tail."""
    if ranked is None:
        return pl.DataFrame()
    if len(ranked) > MAX_RANKING_ROWS:
        ranked = ranked.filter(pl.col("rank") < ranked["rank"].sort()[MAX_RANKING_ROWS])
    tags = artefacts.table("lemma_lists").select("language", "word", "pos")
    rows = ranked.join(tags, on=["language", "word"], how="left", maintain_order="left")
    if (meanings := artefacts.result("meanings")) is not None:
        rows = rows.join(meanings, on=_KEY, how="left", maintain_order="left")
    if (points := artefacts.result("change_points")) is not None and len(ranked):
        rows = rows.join(
            _turns_within(points, ranked.select(PAIR).unique()), on=_KEY, how="left", maintain_order="left"
        )
    return rows.select(pl.col(name) if name in rows.columns else pl.lit(None).alias(name) for name in _RANKING_COLUMNS)


def new_and_lost(artefacts: Artefacts) -> pl.DataFrame:
    """The leading words whose frequency changed, of each kind."""
    table = artefacts.result("vocabulary_change")
    if table is None:
        return pl.DataFrame(schema=dict.fromkeys(_KEY, pl.String))
    shown = table.filter(pl.col("q_value") < SIGNIFICANCE)
    return shown.filter(pl.int_range(pl.len()).over("language", *PAIR, "change") < _MAX_FOLLOW_UP_ROWS)


def between_groups(artefacts: Artefacts) -> pl.DataFrame:
    """The leading words of each comparison of groups."""
    table = artefacts.result("group_change")
    if table is None:
        return pl.DataFrame(schema={"language": pl.String, "word": pl.String, "q_value": pl.Float64})
    return table.filter(~pl.col("set_apart"), pl.col("rank") <= _MAX_FOLLOW_UP_ROWS, method="consensus")


def vocabulary(study: Study, own: Artefacts) -> pl.DataFrame:
    """Each of a language's words, commonest first, with its `forms`, and its `counts` in the periods and outside."""
    if "concordance" in own:
        types = Index(own.one("concordance").path).types.drop_nulls("word")
    else:  # stored by an earlier release
        types = own.table("frequencies", "forms")
    forms = types.group_by("word", "form").agg(pl.sum("count")).sort(-pl.col("count"), "word", "form")
    searched = forms.head(MAX_FORMS // len(study.languages)).group_by("word", maintain_order=True)
    words = searched.agg(forms=pl.col("form").filter(pl.col("form") != pl.col("word")).str.join(" "))
    words = words.join(forms.group_by("word").agg(total=pl.sum("count")), on="word", maintain_order="left")
    for period, item in own.by_period("frequencies").items():
        words = words.join(
            item.table().select("word", pl.col("count").alias(f"in {period}")),
            on="word",
            how="left",
            maintain_order="left",
        )
    inside = [pl.col(f"in {period}").fill_null(0) for period in study.periods]
    return words.select("word", "forms", counts=pl.concat_list(*inside, pl.col("total") - pl.sum_horizontal(inside)))
