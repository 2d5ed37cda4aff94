"""The token table as integers: what the trainers and the usage sampler read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from lsc_platform.compute.arrays import Array, read_block, write_blocks
from lsc_platform.lexicon.names import Wording

NO_WORD = -1
_IDS_AT_ONCE = 4_000_000
_MERGED = pl.Schema({"row": pl.Int64, "extent": pl.Int32, "read_as": pl.String})


@dataclass(frozen=True)
class WordIds:
    """One id for each row of the token table: the word's rank in `words`, or NO_WORD for punctuation."""

    folder: Path

    @property
    def ids_path(self) -> Path:
        return self.folder / "ids.npy"

    def ids(self) -> Array:
        return np.asarray(np.load(self.ids_path, mmap_mode="r"))

    def blocks(self) -> Iterator[tuple[int, Array]]:
        """The ids, a few million at a time, each block with its first row."""
        for first in range(0, len(self.ids()), _IDS_AT_ONCE):
            yield first, read_block(self.ids_path, slice(first, first + _IDS_AT_ONCE))

    def words(self) -> pl.Series:
        return pl.read_parquet(self.folder / "words.parquet", glob=False)["word"]

    def starts(self, unit: str) -> Array:
        """The first row of each "sentence", "document" or "shard", and then the number of rows."""
        return np.asarray(np.load(self.folder / f"{unit}_starts.npy"))

    def merged(self) -> pl.DataFrame:
        """The `row`, `extent` and `read_as` of the user's phrases and variants."""
        path = self.folder / "merged.parquet"
        return pl.read_parquet(path, glob=False) if path.exists() else _MERGED.to_frame()

    def write(self, shards: Sequence[Path], words: pl.Series, wording: Wording, documents: int) -> None:
        shard_starts = np.cumsum([0, *(pq.read_metadata(shard).num_rows for shard in shards)])
        sentence_starts, document_sizes = [], np.zeros(documents, np.int64)
        vocabulary, merged = pl.Enum(words), list[pl.DataFrame]()

        def blocks() -> Iterator[Array]:
            for shard, offset in zip(shards, shard_starts, strict=False):
                tokens = pl.read_parquet(shard, glob=False)
                changes = np.diff(tokens.select("document", "sentence").to_numpy().astype(np.int64), axis=0, prepend=-1)
                sentence_starts.append(offset + np.flatnonzero(changes.any(axis=1)))
                document_sizes[:] += np.bincount(tokens["document"], minlength=documents)
                worded = wording.apply(tokens).with_columns(row=int(offset) + pl.int_range(pl.len()))
                is_merged = (pl.col("extent") > 1) | pl.col("read_as").is_not_null()
                merged.append(worded.filter(is_merged).select(_MERGED.names()))
                ranks = worded["word"].cast(vocabulary).to_physical()
                yield ranks.cast(pl.Int32).fill_null(NO_WORD).to_numpy()

        write_blocks(self.ids_path, (int(shard_starts[-1]),), np.int32, blocks())
        np.save(self.folder / "sentence_starts.npy", np.concatenate([*sentence_starts, shard_starts[-1:]]))
        np.save(self.folder / "document_starts.npy", np.concatenate([[0], np.cumsum(document_sizes)]))
        np.save(self.folder / "shard_starts.npy", shard_starts)
        words.to_frame("word").write_parquet(self.folder / "words.parquet")
        if wording.merges:
            pl.concat(merged).rechunk().write_parquet(self.folder / "merged.parquet")
