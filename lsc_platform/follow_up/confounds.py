"""Try each change against the metadata columns whose mix differs between its periods."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
import scipy

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.concordance.index import Index
from lsc_platform.contextual.matrices import Block, UsageMatrices
from lsc_platform.controls.contrast import Contrast
from lsc_platform.controls.relabelling import MIN_UNITS
from lsc_platform.controls.samples import Sample, Sides
from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.corpus.metadata_columns import one_spelling
from lsc_platform.follow_up.documents import in_index, units_of, values_of
from lsc_platform.follow_up.drawing import Drawing, place_within
from lsc_platform.follow_up.findings import CANNOT_TELL, EXPLAINS, HOLDS
from lsc_platform.follow_up.readers import CompanyReader
from lsc_platform.follow_up.reading import Reading
from lsc_platform.study.periods import PAIR

_FEW_VALUES, _LEAST_SHARED = 12, 0.5
_LEAST_MOVED, _MIX_P = 0.15, 0.01  # of the text, and the p of the documents' chi-square test
_LEAST_KEPT, _MOST_KEPT = 0.25, 0.5  # of a change that holds, and of one that is explained
_USES_PER_PERIOD, _WORDS_PER_TASK = 400, 50
_KEY = ["word", *PAIR]
_MIXES = pl.Schema({**dict.fromkeys((*PAIR, "column"), pl.String), "share_moved": pl.Float64, "evidence": pl.String})
_FOUND = pl.Schema(
    {
        **dict.fromkeys((*_KEY, "column", "method", "finding"), pl.String),
        **dict.fromkeys(("kept", "kept_high", "p_value"), pl.Float64),
    }
)


def _is_category(documents: pl.DataFrame) -> bool:
    """Whether `value` is like a genre: its values are few or recur in both periods, and name no eras."""
    values = documents.group_by("value").agg(pl.len(), pl.n_unique("period"), first=pl.min("year"), last=pl.max("year"))
    recurring = values.filter(period=2)["len"].sum() / len(documents)
    in_order = values.drop_nulls("first").sort("first")
    are_eras = len(in_order) > 2 and (in_order["first"][1:] >= in_order["last"][:-1]).all()
    is_common = len(documents) >= 2 * len(values)
    return len(values) > 1 and is_common and (len(values) <= _FEW_VALUES or recurring >= _LEAST_SHARED) and not are_eras


def _mix(documents: pl.DataFrame, earlier: str, later: str) -> tuple[float, str] | None:
    """How much of the text moved between values, and the one that moved most, if it is more than chance."""
    sides = [pl.col("period") == period for period in (earlier, later)]
    values = (
        documents.group_by("value")
        .agg(
            *(side.sum().alias(f"documents {number}") for number, side in enumerate(sides)),
            *(pl.col("words").filter(side).sum().alias(f"words {number}") for number, side in enumerate(sides)),
        )
        .sort("value")
    )
    before, after = (values[name] / values[name].sum() for name in ("words 0", "words 1"))
    moved, most = float((after - before).abs().sum() / 2), int((after - before).abs().round(9).arg_max() or 0)
    if (
        moved < _LEAST_MOVED
        or scipy.stats.chi2_contingency(values.select("documents 0", "documents 1").to_numpy()).pvalue >= _MIX_P
    ):
        return None
    return moved, f'"{values["value"][most] or "no value"}" has {before[most]:.0%} of the text, then {after[most]:.0%}'


def shifting_columns(index: Index, pairs: list[tuple[str, str]]) -> pl.DataFrame:
    """For each pair of periods, the categorical columns whose mix differs."""
    rows = []
    for column in index.metadata.columns[1:]:
        valued = index.documents.with_columns(value=one_spelling(index.metadata[column]).fill_null(""))
        wholes = valued.group_by("whole").agg(pl.first("period", "year", "value"), pl.sum("words"))
        for earlier, later in pairs:
            documents = wholes.filter(pl.col("period").is_in([earlier, later]))
            if _is_category(documents) and (mix := _mix(documents, earlier, later)):
                rows.append((earlier, later, column, *mix))
    return pl.DataFrame(rows, _MIXES, orient="row")


def _judge(overall: Contrast | None, within: Contrast | None) -> tuple[str, float | None, float | None, float | None]:
    """The finding, the share of the change that is left within the column's values, its upper bound, and p."""
    if overall is None or within is None or overall.p_beyond(0) >= SIGNIFICANCE:
        return CANNOT_TELL, None, None, None
    kept, high, p_value = within.shift / overall.shift, within.interval()[1] / overall.shift, within.p_beyond(0)
    holds = p_value < SIGNIFICANCE and kept >= _LEAST_KEPT
    return HOLDS if holds else EXPLAINS if high < _MOST_KEPT else CANNOT_TELL, max(kept, 0), max(high, 0), p_value


@dataclass(frozen=True)
class _Trial:
    """Arrays have an entry for each of the index's documents."""

    changes: pl.DataFrame  # each word and pair of periods, with the `column`s to try
    units: Array
    held: Array  # the stratum that the study holds fixed anyway
    values: dict[str, Array]

    def _contrast(self, block: Block, strata: Array, earlier: slice, later: slice) -> Contrast | None:
        documents = block.usages["document"].to_numpy()
        units = self.units[documents].astype(np.int64) * (strata.max() + 1) + strata[documents]
        means = Sides.of(Sample(block.vectors, units, strata[documents]), earlier, later).in_shared_strata()
        if min(len(np.unique(side.units)) for side in means) < MIN_UNITS:
            return None
        return Contrast.of(*means.weighted_means())

    def rows(self, block: Block) -> Iterator[tuple[object, ...]]:
        block = replace(block, vectors=unit_rows(block.vectors))
        crossed = {column: self.held * (values.max() + 1) + values for column, values in self.values.items()}
        for word, earlier, later, method, columns in self.changes.filter(
            pl.col("word").is_in(list(block.groups))
        ).iter_rows():
            spans = [block.groups[word].get(period, slice(0)) for period in (earlier, later)]
            overall = self._contrast(block, self.held, *spans)
            for column in columns:
                yield (
                    word,
                    earlier,
                    later,
                    column,
                    method,
                    *_judge(overall, self._contrast(block, crossed[column], *spans)),
                )

    def on(self, block: Block) -> pl.DataFrame:
        return pl.DataFrame(list(self.rows(block)), _FOUND, orient="row")

    def on_company(self, reader: CompanyReader, drawing: Drawing, words: list[str]) -> pl.DataFrame:
        uses = drawing.in_line(reader.index.uses_of(words)).drop_nulls("period")
        sample = uses.filter(place_within("period") < _USES_PER_PERIOD).sort("word", "period", maintain_order=True)
        return self.on(Block(sample, reader.vectors(sample), []))


def _changes(ranked: pl.DataFrame, mixes: pl.DataFrame) -> pl.DataFrame:
    """The headline words that pass, each with the route that shows its change best."""
    passing = ranked.filter(pl.col("q_value") < SIGNIFICANCE, method="consensus").select(_KEY)
    routes = ranked.filter(pl.col("method") != "consensus").drop_nulls("p_value").join(passing, on=_KEY)
    shows_senses = (pl.col("method") == "contextual") & (pl.col("q_value") < SIGNIFICANCE)
    best = routes.sort(~shows_senses, "p_value", "method").unique(_KEY, keep="first")
    return best.select(*_KEY, "method").join(mixes.group_by(PAIR).agg("column"), on=PAIR).sort(_KEY)


def try_changes(reading: Reading, ranked: pl.DataFrame, mixes: pl.DataFrame) -> pl.DataFrame:
    """Whether each change holds within the values of each shifting column."""
    index, controls, changes = reading.index, reading.study.controls, _changes(ranked, mixes)

    def numbered(values: pl.Series) -> Array:
        return values.fill_null("").rank("dense").to_numpy().astype(np.int64)

    held = numbered(values_of(index, controls.within)) if controls.within else np.zeros(len(index.documents), np.int64)
    values = {column: numbered(one_spelling(index.metadata[column])) for column in mixes["column"].unique()}
    trial = partial(_Trial, units=units_of(index, controls.shuffle_by).to_numpy(), held=held, values=values)
    found = [_FOUND.to_frame()]
    if len(by_encoder := changes.filter(method="contextual")):
        matrices = UsageMatrices.open(reading.inputs).only(by_encoder["word"].to_list())
        matrices = replace(matrices, usages=in_index(matrices.usages, index))
        found += matrices.map(reading.work, "trying columns", trial(by_encoder).on, "document")
    by_sgns = changes.filter(method="sgns")
    batches = by_sgns.select("word").unique(maintain_order=True).iter_slices(_WORDS_PER_TASK)
    calls = [
        partial(trial(by_sgns).on_company, reading.company, reading.drawing, some["word"].to_list()) for some in batches
    ]
    return pl.concat(found + reading.work.map("trying columns", calls)).sort(*PAIR, "word", "column")
