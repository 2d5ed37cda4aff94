"""Senses that the user defines by a few labelled sentences, to which all other usages are then assigned."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.inventory import Inventory
from lsc_platform.contextual.labels import NONE_OF_THESE
from lsc_platform.contextual.matrices import VECTORS_FILE, Scaling
from lsc_platform.store.artefacts import Artefacts

_ROUNDS = 2


@dataclass(frozen=True)
class Labelled:
    usages: pl.DataFrame  # each one's `word`, its sense's `name`, and its `vector`

    @classmethod
    def stored(cls, inputs: Artefacts, scaling: Scaling | None) -> Self | None:
        """The study's labels, if it has any, with their vectors as the metrics see them."""
        usages = inputs.table_or_none("labelled_usages")
        if usages is None or usages.is_empty():
            return None
        vectors = np.load(inputs.one("labelled_usages").path / VECTORS_FILE)
        return cls(usages.select("word", "name", vector=scaling.apply(vectors) if scaling else vectors))

    def __contains__(self, word: str) -> bool:
        return word in self.usages["word"]

    def names(self, word: str) -> list[str]:
        """By the senses' numbers: in the file's order, and then the one for usages that fit none."""
        given = self.usages.filter(word=word)["name"].unique(maintain_order=True)
        return [*given.filter(given != NONE_OF_THESE), NONE_OF_THESE]

    def table_of_names(self) -> pl.DataFrame:
        rows = [(word, *each) for word in self.usages["word"].unique() for each in enumerate(self.names(word), 1)]
        return pl.DataFrame(rows, {"word": pl.String, "sense": pl.Int64, "name": pl.String}, orient="row")

    def inventory(self, word: str, others: Array, reach: float) -> Inventory:
        own, names = self.usages.filter(word=word), self.names(word)
        senses = np.array([names.index(name) + 1 for name in own["name"]])
        return inventory_from(unit_rows(own["vector"].to_numpy()), senses, len(names), unit_rows(others), reach)


def inventory_from(labelled: Array, senses: Array, unassigned: int, others: Array, reach: float) -> Inventory:
    """A point for each labelled usage, so that a sense may be merged from several that lie far apart.

    A single sentence is a noisy sign of its sense, so each point then moves halfway to the usages that chose it.
    """
    points = labelled
    for _ in range(_ROUNDS):
        likeness = others @ points.T
        chose = (likeness.argmax(axis=1) == np.arange(len(points))[:, None]) & (1 - likeness.max(axis=1) <= reach)
        points = unit_rows(labelled + unit_rows(chose @ others))
    # The labelled usages stay points too, so that each keeps its own label.
    return Inventory(np.tile(senses, 2), np.vstack([points, labelled]), reach, unassigned)
