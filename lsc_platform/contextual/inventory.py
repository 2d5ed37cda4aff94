"""A word's senses as points that any usage can be assigned to."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows

_SAME_SENTENCE = 0.98  # cosine, which allows for the encoder's rounding


def of_clusters(centres: pl.DataFrame) -> pl.DataFrame:
    """As an inventory's rows."""
    unbounded = {"reach": pl.lit(None, pl.Float64), "unassigned": pl.lit(None, pl.Int64)}
    return centres.with_columns(head_start=0.0, is_label=False, **unbounded)


@dataclass(frozen=True)
class Inventory:
    """A row for each point: its `sense` and `vector`, the `head_start` of a common sense, and whether it `is_label`.

    A usage that is further than `reach` from every point has the sense `unassigned`.
    """

    rows: pl.DataFrame

    def assign(self, vectors: Array) -> tuple[Array, Array]:
        """Each usage's sense, and its likeness to that sense's point. A labelled sentence keeps its label."""
        likeness = unit_rows(vectors) @ self.rows["vector"].to_numpy().T
        by_label = np.where(likeness >= _SAME_SENTENCE, 1 + likeness, -np.inf)
        scores = np.where(self.rows["is_label"].to_numpy(), by_label, likeness + self.rows["head_start"].to_numpy())
        chosen, (reach, unassigned) = scores.argmax(axis=1), self.rows.select("reach", "unassigned").row(0)
        senses = self.rows["sense"].to_numpy()[chosen]
        if reach is not None:
            senses = np.where(1 - likeness.max(axis=1) > reach, unassigned, senses)
        return senses, likeness[np.arange(len(chosen)), chosen]
