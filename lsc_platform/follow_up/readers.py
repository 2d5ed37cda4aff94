"""Each route's way to give a use a vector, so that one test serves both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.compute.work import Work
from lsc_platform.concordance.index import Index
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.matrices import Scaling
from lsc_platform.contextual.usages import plainly_spelt
from lsc_platform.contextual.vectors import encode_usages
from lsc_platform.sgns.model import Model
from lsc_platform.store.artefacts import Artefacts

# A word as common as this counts half (Arora, Liang and Ma 2017).
_HALF_WEIGHT_RATE = 1e-3


@dataclass(frozen=True)
class EncoderReader:
    """The study's encoder."""

    index: Index
    work: Work
    checkpoint: Checkpoint
    language: str
    scaling: Scaling | None

    def vectors(self, uses: pl.DataFrame) -> Array:
        return self.vectors_in_sentences(self.index.usages(uses))

    def vectors_in_sentences(self, usages: pl.DataFrame) -> Array:
        vectors = encode_usages(plainly_spelt(usages, self.language), self.checkpoint, self.work).matrix()
        return unit_rows(self.scaling.apply(vectors) if self.scaling else vectors)


@dataclass(frozen=True)
class CompanyReader:
    """A use is the sum of the SGNS vectors of the words near it (cf. Rodriguez, Spirling and Stewart 2023)."""

    index: Index
    models: tuple[Path, ...]

    @classmethod
    def of(cls, index: Index, inputs: Artefacts) -> Self:
        return cls(index, tuple(item.path for item in inputs.all("aligned_sgns")))

    def vectors(self, uses: pl.DataFrame) -> Array:
        (rows, table), (types, is_inside) = _vectors_of_types(self.index, self.models), self.index.around(uses)
        near = np.where(is_inside, rows[types], -1)
        return unit_rows(sum((table[column] for column in near.T), np.zeros((len(uses), table.shape[1]), np.float32)))


Reader = EncoderReader | CompanyReader


@lru_cache(maxsize=1)
def _vectors_of_types(index: Index, models: Sequence[Path]) -> tuple[Array, Array]:
    """Each type's row in a table of vectors. Its last row is zero, and serves the words that a period lacks.

    One table serves all periods, or their models' own differences would pass for change.
    """
    loaded = [Model.load(path) for path in models]
    counts = pl.concat(model.vocabulary for model in loaded).group_by("word").agg(pl.sum("count"), periods=pl.len())
    shared = counts.filter(periods=len(loaded)).sort("word")

    def rows_in(words: pl.Series, listed: pl.Series) -> Array:
        return words.replace_strict(listed, np.arange(len(listed)), default=-1, return_dtype=pl.Int64).to_numpy()

    means = sum(unit_rows(model.vectors[rows_in(shared["word"], model.vocabulary["word"])]) for model in loaded)
    rates = (shared["count"] / shared["count"].sum()).to_numpy()
    weighted = unit_rows(means - np.mean(means, axis=0)) * (_HALF_WEIGHT_RATE / (_HALF_WEIGHT_RATE + rates))[:, None]
    table = np.vstack([weighted, np.zeros(weighted.shape[1])]).astype(np.float32)
    return rows_in(index.types["word"], shared["word"]), table
