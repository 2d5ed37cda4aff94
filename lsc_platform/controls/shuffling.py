"""Corpora with time shuffled out: the same text, dealt to the periods at random, their sizes kept."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from lsc_platform.contextual.matrices import UsageMatrices
from lsc_platform.controls.relabelling import MIN_UNITS
from lsc_platform.corpus.catalogue import metadata_values
from lsc_platform.errors import UserError
from lsc_platform.files.digests import derive_seed
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns.selection import Selection
from lsc_platform.store.artefacts import Artefacts

SENTENCES = "sentences"


def has_enough_units(documents: pl.DataFrame) -> bool:
    """Whether every `period` has enough of `unit` for a test."""
    return bool((documents.group_by("period").agg(pl.n_unique("unit"))["unit"] >= MIN_UNITS).all())


@dataclass(frozen=True)
class Units:
    """What stays together in a shuffle: an author's documents, one document, or failing that a sentence."""

    name: str
    documents: pl.DataFrame  # period, document, unit, and the stratum within which it is shuffled

    @classmethod
    def of(cls, artefacts: Artefacts, column: str | None, within: str | None = None) -> Self:
        """Documents with one value of `column` stay together, as far as they have one value of `within`."""
        documents = pl.concat(
            item.table().select("document", "metadata", "whole", period=pl.lit(period))
            for period, item in artefacts.by_period("corpus").items()
        )
        documents = documents.with_columns(stratum=_strata(documents, within) if within else pl.lit(0, pl.UInt32))
        own = pl.format("{} {}", "period", "whole")
        options = {"documents": own}
        if column:
            named = "=" + metadata_values(documents, column, "controls.shuffle_by")
            options = {f"documents by {column}": pl.coalesce(named, own), **options}
        for name, unit in options.items():
            table = documents.select(
                "period", "document", "stratum", unit=pl.struct(unit.alias("unit"), "stratum").rank("dense")
            )
            if has_enough_units(table):
                return cls(name, table)
        return cls(SENTENCES, table)

    def mark(self, usages: pl.DataFrame) -> pl.DataFrame:
        """Add each usage's `unit` and `stratum`."""
        marked = usages.join(self.documents, on=["period", "document"], maintain_order="left")
        sentence = pl.struct("period", "document", "sentence_start").rank("dense")
        return marked.with_columns(unit=sentence) if self.name == SENTENCES else marked

    def open_matrices(self, artefacts: Artefacts, *assets: str) -> UsageMatrices:
        """The usage matrices, with each usage's `unit`."""
        matrices = UsageMatrices.open(artefacts, *assets)
        return replace(matrices, usages=self.mark(matrices.usages))


def _strata(documents: pl.DataFrame, column: str) -> pl.Series:
    """Documents without a value are a stratum of their own."""
    strata = metadata_values(documents, column, "controls.within").fill_null("").rank("dense")
    if documents.group_by(strata).agg(pl.n_unique("period"))["period"].max() == 1:
        raise UserError(
            f"controls.within: no value of {column} occurs in two periods, so it cannot be held fixed. "
            "To keep its documents together, name it as shuffle_by."
        )
    return strata


def _interleaved(units: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The units in a random order, every stretch of which has the same mix of the real periods.

    A deal that happened to favour one period would show part of each real change, and so hide it in the null's spread.
    """
    generator, places = np.random.default_rng(seed), np.empty(len(units))
    for period in units["period"].unique(maintain_order=True):
        members = generator.permutation(np.flatnonzero(units["period"] == period))
        sizes = units["size"].to_numpy()[members]
        places[members] = (np.cumsum(sizes) - generator.random(len(sizes)) * sizes) / max(sizes.sum(), 1)
    return units[np.argsort(places)]


def _deal_units(documents: pl.DataFrame, seed: int) -> pl.DataFrame:
    """One stratum's documents, each with the period that it is `dealt_to`. Every period keeps about its size."""
    periods = documents.group_by("period", maintain_order=True).agg(pl.sum("size"))
    units = _interleaved(documents.group_by("unit").agg(pl.first("period"), pl.sum("size")).sort("unit"), seed)
    sizes = units["size"].to_numpy()
    cuts = np.searchsorted(np.cumsum(sizes) - sizes / 2, np.cumsum([0, *periods["size"]]))
    for number in range(1, len(cuts) - 1):  # one huge unit must not leave a period with nothing
        cuts[number] = np.clip(cuts[number], cuts[number - 1] + 1, len(units) - (len(cuts) - 1 - number))
    places = np.searchsorted(cuts[1:-1], np.arange(len(units)), side="right")
    return documents.join(
        units.select("unit", dealt_to=periods["period"].gather(places)), on="unit", maintain_order="left"
    )


def _deal_sentences(documents: pl.DataFrame, sources: dict[str, WordIds], seed: int) -> Iterator[tuple[str, Selection]]:
    """One stratum's sentences, by lot."""
    periods = documents.group_by("period", maintain_order=True).agg(pl.sum("size"), "document")
    bounds = np.cumsum([0, *periods["size"]])
    for period, (low, high) in zip(periods["period"], pairwise((bounds / max(bounds[-1], 1)).tolist()), strict=True):
        for origin, _, own in periods.iter_rows():
            yield period, Selection(sources[origin], tuple(own), (derive_seed(seed, origin), low, high))


def shuffled_periods(sources: dict[str, WordIds], units: Units, seed: int) -> dict[str, list[Selection]]:
    """For each period, the sentences that stand in for it. It keeps its mix of strata."""
    sizes = np.concatenate([np.diff(source.starts("document")) for source in sources.values()])
    strata = units.documents.with_columns(size=sizes).partition_by("stratum")
    if units.name == SENTENCES:
        selections = [each for own in strata for each in _deal_sentences(own, sources, seed)]
        return {period: [selection for to, selection in selections if to == period] for period in sources}
    dealt = pl.concat(_deal_units(own, seed + number) for number, own in enumerate(strata))
    return {
        period: [
            Selection(source, documents=tuple(dealt.filter(period=origin, dealt_to=period)["document"]))
            for origin, source in sources.items()
        ]
        for period in sources
    }
