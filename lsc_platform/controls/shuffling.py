"""Corpora with time shuffled out: the same text, dealt to the periods at random, their sizes kept."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.contextual.matrices import UsageMatrices
from lsc_platform.controls.relabelling import MIN_UNITS
from lsc_platform.corpus.catalogue import metadata_values
from lsc_platform.files.digests import derive_seed
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns.selection import Selection
from lsc_platform.store.artefacts import Artefacts

SENTENCES = "sentences"


@dataclass(frozen=True)
class Units:
    """What stays together in a shuffle: an author's documents, one document, or failing that a sentence."""

    name: str
    documents: pl.DataFrame  # period, document, unit

    @classmethod
    def of(cls, artefacts: Artefacts, column: str | None) -> Self:
        documents = pl.concat(
            item.table().select("document", "metadata", "whole", period=pl.lit(period))
            for period, item in artefacts.by_period("corpus").items()
        )
        own = pl.format("{} {}", "period", "whole")
        options = {"documents": own}
        if column:
            named = "=" + metadata_values(documents, column, "controls.shuffle_by")
            options = {f"documents by {column}": pl.coalesce(named, own), **options}
        for name, unit in options.items():
            table = documents.select("period", "document", unit=unit.rank("dense"))
            if table.group_by("period").agg(pl.n_unique("unit")).select(pl.min("unit")).item() >= MIN_UNITS:
                return cls(name, table)
        return cls(SENTENCES, table)

    def mark(self, usages: pl.DataFrame) -> pl.DataFrame:
        """Add each usage's `unit`."""
        if self.name == SENTENCES:
            return usages.with_columns(unit=pl.struct("period", "document", "sentence_start").rank("dense"))
        return usages.join(self.documents, on=["period", "document"], maintain_order="left")

    def open_matrices(self, artefacts: Artefacts, *assets: str) -> UsageMatrices:
        """The usage matrices, with each usage's `unit`."""
        matrices = UsageMatrices.open(artefacts, *assets)
        return replace(matrices, usages=self.mark(matrices.usages))


def _interleaved(units: Units, weights: Array, seed: int) -> Array:
    """The units in a random order, every stretch of which has the same mix of the real periods.

    A deal that happened to favour one period would show part of each real change, and so hide it in the null's spread.
    """
    generator = np.random.default_rng(seed)
    first_periods = units.documents.unique("unit", keep="first").sort("unit")["period"]
    places = np.empty(len(weights))
    for period in first_periods.unique(maintain_order=True):
        members = generator.permutation(np.flatnonzero(first_periods == period))
        sizes = weights[members]
        places[members] = (np.cumsum(sizes) - generator.random(len(sizes)) * sizes) / max(sizes.sum(), 1)
    return np.argsort(places)


def shuffled_periods(sources: dict[str, WordIds], units: Units, seed: int) -> dict[str, list[Selection]]:
    """For each period, the sentences that stand in for it."""
    sizes = {period: np.diff(source.starts("document")) for period, source in sources.items()}
    bounds = np.cumsum([0, *(each.sum() for each in sizes.values())])
    if units.name == SENTENCES:
        shares = (bounds / bounds[-1]).tolist()
        return {
            period: [
                Selection(source, lots=(derive_seed(seed, origin), low, high)) for origin, source in sources.items()
            ]
            for period, low, high in zip(sources, shares, shares[1:], strict=False)
        }
    unit = units.documents["unit"].to_numpy() - 1
    weights = np.bincount(unit, np.concatenate(list(sizes.values())))
    order = _interleaved(units, weights, seed)
    cuts = np.searchsorted(np.cumsum(weights[order]) - weights[order] / 2, bounds)
    for number in range(1, len(cuts) - 1):  # one huge unit must not leave a period with nothing
        cuts[number] = np.clip(cuts[number], cuts[number - 1] + 1, len(order) - (len(cuts) - 1 - number))
    cuts[0], cuts[-1] = 0, len(order)
    dealt = {}
    for period, low, high in zip(sources, cuts, cuts[1:], strict=False):
        chosen = units.documents.filter(np.isin(unit, order[low:high]))
        dealt[period] = [
            Selection(source, documents=tuple(chosen.filter(period=origin)["document"]))
            for origin, source in sources.items()
        ]
    return dealt
