"""Usage matrices: the vectors of a word's usages in each period, read a few hundred words at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import polars.selectors as cs

from lsc_platform.compute.arrays import Array, read_block
from lsc_platform.compute.work import Work
from lsc_platform.contextual.geometry import MARKED, SENSE, STANDARDISED, Geometry
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import compared_pairs

# Beside a period's vectors lies the background of a plain encoder, or an empty file that marks a sense encoder's.
VECTORS_FILE, BACKGROUND_FILE, SENSE_MARK = "vectors.npy", "background.npy", "sense"
_USAGES_PER_CHUNK = 5_000


@dataclass(frozen=True)
class Scaling:
    """Standardise each dimension. A plain encoder has a few huge ones, which would decide every cosine."""

    mean: Array
    deviation: Array

    @classmethod
    def fit(cls, vectors: Array) -> Self:
        return cls(vectors.mean(axis=0), np.maximum(vectors.std(axis=0), 1e-6))

    def apply(self, vectors: Array) -> Array:
        return np.asarray((vectors - self.mean) / self.deviation)


def stored_geometry(artefacts: Artefacts, matrices: str = "usage_matrices") -> tuple[Geometry, Scaling | None]:
    folders = [item.path for item in artefacts.all(matrices)]
    if (folders[0] / BACKGROUND_FILE).exists():
        return STANDARDISED, Scaling.fit(np.concatenate([np.load(path / BACKGROUND_FILE) for path in folders]))
    return SENSE if (folders[0] / SENSE_MARK).exists() else MARKED, None


@dataclass(frozen=True)
class Block:
    """Usages and their vectors in memory, row by row, with those of one word and period together."""

    usages: pl.DataFrame
    vectors: Array
    periods: list[str]
    geometry: Geometry = MARKED

    @cached_property
    def groups(self) -> dict[str, dict[str, slice]]:
        """Each word's rows in each period where it has any."""
        found: dict[str, dict[str, slice]] = {}
        rows = self.usages.with_row_index("at").group_by("word", "period", maintain_order=True)
        for word, period, first, count in rows.agg(pl.first("at"), pl.len()).iter_rows():
            found.setdefault(word, {})[period] = slice(first, first + count)
        return found

    @property
    def units(self) -> Array:
        """What stays together in a shuffle, such as a document."""
        return self.usages["unit"].to_numpy()

    @property
    def strata(self) -> Array:
        """What is held fixed, such as a genre."""
        return self.usages["stratum"].to_numpy() if "stratum" in self.usages else np.zeros(len(self.usages), np.int64)

    def comparisons(self) -> list[tuple[str, str, str, slice, slice]]:
        """Word, two periods and the word's rows in each, wherever it has usages in both."""
        return [
            (word, earlier, later, rows[earlier], rows[later])
            for earlier, later in compared_pairs(self.periods)
            for word, rows in self.groups.items()
            if earlier in rows and later in rows
        ]


@dataclass(frozen=True)
class UsageMatrices:
    """A language's matrices on disk. `usages` has each one's `period`, and its `row` in that period's file."""

    usages: pl.DataFrame
    files: dict[str, Path]
    scaling: Scaling | None
    geometry: Geometry

    @classmethod
    def open(cls, artefacts: Artefacts, sample: str = "usages", matrices: str = "usage_matrices") -> Self:
        """`sample` and `matrices` name the assets that hold the usages and their vectors."""
        folders = {period: item.path for period, item in artefacts.by_period(matrices).items()}
        usages = pl.concat((item.table().with_row_index("row") for item in artefacts.all(sample)), how="diagonal")
        files = {period: path / VECTORS_FILE for period, path in folders.items()}
        geometry, scaling = stored_geometry(artefacts, matrices)
        return cls(usages.sort("word", maintain_order=True), files, scaling, geometry)

    def only(self, words: Sequence[str]) -> Self:
        return replace(self, usages=self.usages.filter(pl.col("word").is_in(list(words))))

    def chunks(self, *columns: str) -> Iterator[Self]:
        """Parts that hold whole words, each small enough to load and to send to a worker."""
        usages = self.usages.select("word", "period", "row", cs.by_name("unit", "stratum", require_all=False), *columns)
        chunk = pl.col("at").first().over("word") // _USAGES_PER_CHUNK
        numbered = usages.with_row_index("at").with_columns(at=chunk)
        for part in numbered.partition_by("at", include_key=False):
            yield replace(self, usages=part)

    def map[T](self, work: Work, task: str, function: Callable[[Block], T], *columns: str) -> list[T]:
        """Apply a function on the workers, to a few hundred words at a time."""
        return work.map(task, [partial(_on_loaded, function, chunk) for chunk in self.chunks(*columns)])

    def load(self) -> Block:
        width = max(np.load(path, mmap_mode="r").shape[1] for path in self.files.values())
        vectors = np.empty((len(self.usages), width), np.float32)
        for period, path in self.files.items():
            if (here := (self.usages["period"] == period).to_numpy()).any():
                vectors[here] = read_block(path, self.usages["row"].to_numpy()[here])
        scaled = self.scaling.apply(vectors) if self.scaling else vectors
        return Block(self.usages, scaled, list(self.files), self.geometry)


def _on_loaded[T](function: Callable[[Block], T], chunk: UsageMatrices) -> T:
    return function(chunk.load())
