"""Senses that the user defines by a few labelled sentences, to which all other usages are then assigned."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.inventory import Inventory
from lsc_platform.contextual.labels import NONE_OF_THESE
from lsc_platform.contextual.matrices import VECTORS_FILE, Scaling
from lsc_platform.store.artefacts import Artefacts

_ROUNDS = 8
_SHARPNESS = 30
_UNLABELLED_WEIGHT = 0.05  # of a labelled usage's
_PRIOR_USAGES = 2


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
    """Each sense's centre and share, by expectation maximisation from its labelled usages and the `others`."""
    distinct = np.unique(senses)
    sums = (distinct[:, None] == senses) @ labelled
    centres, log_shares = unit_rows(sums), np.zeros(len(distinct))
    within_reach = others[1 - (others @ labelled.T).max(axis=1) <= reach]
    for _ in range(_ROUNDS):
        belonging = scipy.special.softmax(_SHARPNESS * within_reach @ centres.T + log_shares, axis=1)
        centres = unit_rows(sums + _UNLABELLED_WEIGHT * belonging.T @ within_reach)
        log_shares = np.log((belonging.sum(axis=0) + _PRIOR_USAGES) / (len(within_reach) + _PRIOR_USAGES))
    points = {
        "sense": np.concatenate([distinct, senses]).astype(np.int64),
        "vector": np.vstack([centres, labelled]).astype(np.float32),
        "head_start": np.concatenate([log_shares / _SHARPNESS, np.zeros(len(senses))]),
        "is_label": np.repeat([False, True], [len(distinct), len(senses)]),
    }
    return Inventory(pl.DataFrame(points).with_columns(reach=reach, unassigned=pl.lit(unassigned, pl.Int64)))
