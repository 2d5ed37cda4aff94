"""A trained model: a vocabulary and its vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.sgns.gensim_library import require_gensim
from lsc_platform.store.artefacts import Artefacts


@dataclass(frozen=True)
class Model:
    vocabulary: pl.DataFrame  # word and count, most frequent first
    vectors: Array

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(pl.read_parquet(folder / "vocabulary.parquet", glob=False), np.load(folder / "vectors.npy"))

    def save(self, folder: Path) -> None:
        self.vocabulary.write_parquet(folder / "vocabulary.parquet")
        np.save(folder / "vectors.npy", self.vectors)

    def save_word2vec(self, path: Path) -> None:
        """In word2vec's binary format. Importing gensim to write it would take longer than training a small model."""
        with path.open("wb") as file:
            file.write(f"{len(self.vectors)} {self.vectors.shape[1]}\n".encode())
            for word, vector in zip(self.vocabulary["word"], self.vectors.astype(np.float32), strict=True):
                file.write(f"{word} ".encode() + vector.tobytes())

    def rotated(self, rotation: Array) -> Model:
        return Model(self.vocabulary, self.vectors @ rotation.astype(np.float32))

    def shared_with(self, later: Model) -> tuple[pl.DataFrame, Array, Array]:
        """The words of both models with their counts, and each model's vectors for them."""
        shared = self.vocabulary.with_row_index("row").join(
            later.vocabulary.with_row_index("row"), on="word", suffix="_to", maintain_order="left"
        )
        words = shared.select("word", pl.col("count").alias("count_from"), "count_to")
        return words, self.vectors[shared["row"].to_numpy()], later.vectors[shared["row_to"].to_numpy()]

    def keyed_vectors(self) -> Any:
        require_gensim("Giving vectors as KeyedVectors", "read the word2vec files in the results' aligned_sgns/")
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(self.vocabulary["word"].to_list(), self.vectors)
        for word, count in self.vocabulary.select("word", "count").iter_rows():
            keyed.set_vecattr(word, "count", count)
        return keyed


def load_models(artefacts: Artefacts, asset: str) -> dict[str, Model]:
    """One language's models, by period."""
    return {period: Model.load(item.path) for period, item in artefacts.by_period(asset).items()}
