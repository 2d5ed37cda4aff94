"""A word's senses as points that any usage can be assigned to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows


@dataclass(frozen=True)
class Inventory:
    senses: Array  # of each point, from 1
    points: Array
    reach: float | None = None  # a usage that is further than this from every point has the sense `unassigned`
    unassigned: int | None = None

    @classmethod
    def of(cls, rows: pl.DataFrame) -> Self:
        return cls(rows["sense"].to_numpy(), rows["vector"].to_numpy(), rows["reach"][0], rows["unassigned"][0])

    def rows(self, word: str) -> pl.DataFrame:
        return pl.DataFrame({"sense": self.senses.astype(np.int64), "vector": self.points.astype(np.float32)}).select(
            pl.lit(word).alias("word"),
            pl.all(),
            reach=pl.lit(self.reach, pl.Float64),
            unassigned=pl.lit(self.unassigned, pl.Int64),
        )

    def assign(self, vectors: Array) -> tuple[Array, Array]:
        """Each usage's sense, and its likeness to that sense's point."""
        likeness = unit_rows(vectors) @ self.points.T
        senses, best = self.senses[likeness.argmax(axis=1)], likeness.max(axis=1)
        return (senses if self.reach is None else np.where(1 - best > self.reach, self.unassigned or 0, senses)), best
