"""Follow words through the years: sample them evenly, find their turns, and look again around each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.controls.statistics import SIGNIFICANCE, q_values
from lsc_platform.corpus.catalogue import OTHER_YEARS
from lsc_platform.follow_up.change_points import CLEAR, Course, date_turns, find_turns
from lsc_platform.follow_up.documents import units_of
from lsc_platform.follow_up.drawing import place_within, spread_over_years
from lsc_platform.follow_up.reading import NAMES, NewSenses, Reading
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

LEAST_USAGES, _MOST_USAGES, _USAGES_IN_ALL = 160, 480, 16_000
_MARGIN = 2  # years beyond a turn's first interval that are read again
_SECOND_LOOKS = 3  # what one finds may move the date out of the years that it read
_WORDS_PER_TASK = 10
_COMPANY_FACTOR = 4  # SGNS reads a use for next to nothing, and tells less by each
_TURNS = pl.Schema({"word": pl.String, "year": pl.Int64, "p_value": pl.Float64})
_DATES = pl.Schema(
    {"word": pl.String, **dict.fromkeys(("turn", "year", "year_low", "year_high"), pl.Int64), "strength": pl.Float64}
)
_RISING = pl.Schema({"sense": pl.Int64, "share_before": pl.Float64, "share_after": pl.Float64})
_CHANGE_POINT = ["word", "year", "year_low", "year_high", "q_value", "p_value", "strength"]
_KEPT = ["word", "period", "year", "date", "whole", "document_name", "sentence", "start", "end", "stands_for"]


@dataclass(frozen=True)
class Timelines:
    usages: pl.DataFrame  # the sample, with each one's `sense`; that is null without the contextual route
    names: pl.DataFrame
    change_points: pl.DataFrame
    new_senses: NewSenses | None = None

    @classmethod
    def stored(cls, artefacts: Artefacts, words: Sequence[str]) -> Self | None:
        """Of those of the words that the study has followed, if there are any."""
        if "change_points" not in artefacts:
            return None
        item, is_asked = artefacts.one("change_points"), pl.col("word").is_in(list(words))
        usages, names, points = (item.table(name).filter(is_asked) for name in ("usages", "names", "change_points"))
        return cls(usages, names, points.drop("language")) if len(usages) else None


def leading_words(ranked: pl.DataFrame, count: int, targets: list[str]) -> list[str]:
    """The user's targets, and the headline words that pass or that nobody tested. The best rank in any pair counts."""
    passes = pl.col("q_value") < SIGNIFICANCE if ranked["q_value"].count() else pl.lit(True)
    is_target = pl.col("word").is_in(targets)
    leaders = ranked.filter(is_target | (passes & ~pl.col("set_apart")), method="consensus")
    widest = pl.struct(*PAIR).rle_id() == 0  # it comes first, and gets half of the places
    place = pl.when(widest).then("rank").otherwise(pl.col("rank") * pl.struct(*PAIR).n_unique())
    return leaders.sort(~is_target, place, "word")["word"].unique(maintain_order=True)[:count].to_list()


def _courses(usages: pl.DataFrame, vectors: Array, units: str) -> dict[str, Course]:
    years, unit = usages["year"].fill_null(0).to_numpy(), usages[units].to_numpy()
    members = usages.with_row_index("at").drop_nulls("year").group_by("word", maintain_order=True).agg("at")
    return {word: Course(vectors[rows], years[rows], unit[rows]) for word, rows in members.iter_rows()}


def _turns_of(courses: list[tuple[str, Course]], seed: int) -> list[tuple[str, int, float]]:
    return [(word, *turn) for word, course in courses for turn in find_turns(course, seed)]


def _shown_turns(reading: Reading, courses: dict[str, Course]) -> pl.DataFrame:
    listed = list(courses.items())
    batches = [listed[first : first + _WORDS_PER_TASK] for first in range(0, len(listed), _WORDS_PER_TASK)]
    calls = [partial(_turns_of, batch, reading.study.seed) for batch in batches]
    is_worth_workers = len(calls) > 1  # they take seconds to start
    found = reading.work.map("dating", calls) if is_worth_workers else [call() for call in calls]
    turns = pl.DataFrame([row for rows in found for row in rows], _TURNS, orient="row")
    tested = turns.with_columns(q_value=pl.Series(q_values(turns["p_value"]), dtype=pl.Float64))
    return tested.filter(pl.col("q_value") < SIGNIFICANCE, pl.col("p_value") < CLEAR)


def _dated(turns: pl.DataFrame, courses: dict[str, Course]) -> pl.DataFrame:
    rows = [
        (word, year, *date)
        for word, years in turns.group_by("word").agg(pl.col("year").sort()).iter_rows()
        for year, date in zip(years, date_turns(courses[word], years), strict=True)
    ]
    return (
        pl.DataFrame(rows, _DATES, orient="row").join(turns.rename({"year": "turn"}), on=["word", "turn"]).drop("turn")
    )


def _near(dates: pl.DataFrame, uses: pl.DataFrame, count: int) -> pl.DataFrame:
    """So many uses of each word from the years around its turns."""
    is_near = pl.col("year").is_between(pl.col("year_low") - _MARGIN - 1, pl.col("year_high") + _MARGIN)
    windows = uses.select("word", "year").unique().join(dates.drop("year"), on="word").filter(is_near)
    return spread_over_years(uses.join(windows, on=["word", "year"], how="semi", maintain_order="left"), count)


def _with_rising_senses(points: pl.DataFrame, usages: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """For each change, the sense whose share rose most from the stretch before it to the stretch after."""
    points = points.sort("word", "year")
    bounds = points.select(
        "word",
        "year",
        pl.col("year").shift().over("word").alias("first"),
        pl.col("year").shift(-1).over("word").alias("end"),
    )
    rows: list[tuple[object, ...]] = []
    for word, year, first, end in bounds.iter_rows():
        own = usages.filter(word=word).drop_nulls(["sense", "year"])
        years, senses, weights = (own[name].to_numpy() for name in ("year", "sense", "stands_for"))
        sides = (
            (years >= (-np.inf if first is None else first)) & (years < year),
            (years >= year) & (years < (np.inf if end is None else end)),
        )
        if not all(side.any() for side in sides):
            rows.append((None, None, None))
            continue
        before, after = (
            np.bincount(senses[side], weights[side], senses.max() + 1) / weights[side].sum() for side in sides
        )
        sense = int(np.argmax(after - before))
        rows.append((sense, before[sense], after[sense]) if after[sense] - before[sense] > 1e-9 else (None, None, None))
    rising = points.hstack(pl.DataFrame(rows, _RISING, orient="row"))
    return rising.join(names, on=["word", "sense"], how="left", maintain_order="left")


def _first_sample(uses: pl.DataFrame, count: int) -> pl.DataFrame:
    """Spread over the years, and with each period's first in line, which a leader has had encoded already."""
    leading = uses.filter(pl.col("period").is_not_null(), "is_even")
    return pl.concat([spread_over_years(uses, count), leading]).unique(
        ["word", "row"], keep="first", maintain_order=True
    )


def _even_shares(shares: pl.DataFrame, usages: pl.DataFrame) -> pl.DataFrame:
    """Counted among each period's first in line, since the rest of the sample favours some years."""
    key = ["word", "sense", "period"]
    even = usages.filter("is_even").with_columns(pl.col("period").fill_null(OTHER_YEARS))
    counted = shares.join(
        even.group_by(key).agg(even=pl.len().cast(pl.Int64)), on=key, how="left", maintain_order="left"
    )
    even_usages = pl.col("even").fill_null(0)
    return counted.with_columns(usages=even_usages, share=even_usages / even_usages.sum().over("word", "period")).drop(
        "even"
    )


def usages_for(words: int) -> int:
    """A slight change takes a large sample to find, which a few words can afford."""
    return min(max(_USAGES_IN_ALL // max(words, 1), LEAST_USAGES), _MOST_USAGES)


def follow(reading: Reading, uses: pl.DataFrame, count: int = LEAST_USAGES) -> Timelines:
    """`uses` are all those of the words. `count` of each are spread over the years, unless the study says."""
    settings, units = reading.study.timeline, units_of(reading.index, reading.study.controls.shuffle_by)
    uses = reading.drawing.in_line(uses)
    uses = uses.with_columns(in_year=pl.len().over("word", "year"), unit=units.gather(uses["document"]))
    each_period = reading.study.contextual.usages if reading.study.contextual else 0
    uses = uses.with_columns(is_even=pl.col("period").is_null() | (place_within("period") < each_period))
    size = (settings.usages or count) * (1 if reading.study.contextual else _COMPANY_FACTOR)
    sample = _first_sample(uses, size)
    vectors = reading.reader.vectors(sample) if len(sample) else np.empty((0, 1))
    # The test sees only this sample, which no finding has shaped.
    turns = _shown_turns(reading, _courses(sample, vectors, "unit"))
    for _ in range(_SECOND_LOOKS):
        unread = uses.join(sample, on=["word", "row"], how="anti", maintain_order="left")
        dates = _dated(turns, _courses(sample, vectors, "whole"))
        more = _near(dates, unread, min(size // 2, LEAST_USAGES) // _SECOND_LOOKS)
        if len(more):
            sample, vectors = pl.concat([sample, more]), np.vstack([vectors, reading.reader.vectors(more)])
    dates = _dated(turns, _courses(sample, vectors, "whole"))
    usages = reading.index.usages(sample).with_columns(stands_for=pl.col("in_year") / pl.len().over("word", "year"))
    names, new_senses = NAMES.to_frame(), None
    if reading.study.contextual and len(usages):
        usages, names, new_senses = reading.with_senses(usages, vectors)
        new_senses = new_senses and new_senses._replace(shares=_even_shares(new_senses.shares, usages))
    else:
        usages = usages.with_columns(sense=pl.lit(None, pl.Int64), typicality=pl.lit(None, pl.Float64))
    points = _with_rising_senses(dates, usages, names).sort("word", -pl.col("strength"), "year")
    method = "contextual" if reading.study.contextual else "sgns"
    points = points.select(*_CHANGE_POINT, *_RISING, "name", method=pl.lit(method))
    return Timelines(usages.select(*_KEPT, "sense", "typicality"), names, points, new_senses)
