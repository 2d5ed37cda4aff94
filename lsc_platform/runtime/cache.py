"""Rows computed once per key, kept in Parquet packs. This is what lets heavy stages resume."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from lsc_platform.runtime.files import atomic, digest
from lsc_platform.runtime.turns import holding
from lsc_platform.study.folder import DataFolder

_KEYS = b"lsc_keys"


@dataclass(frozen=True)
class CacheIndex:
    """Which pack held each key when the cache was last looked at."""

    packs: dict[str, Path]

    def __contains__(self, key: str) -> bool:
        return key in self.packs

    def scan(self, keys: Iterable[str]) -> pl.LazyFrame:
        """The rows of one or more keys. Those of one key keep their order."""
        by_pack = defaultdict(list)
        for key in keys:
            by_pack[self.packs[key]].append(key)
        return pl.concat(
            pl.scan_parquet(pack, glob=False).filter(pl.col("key").is_in(wanted)) for pack, wanted in by_pack.items()
        )

    def only(self, keys: Iterable[str]) -> "CacheIndex":
        """A small index to send to a worker."""
        return CacheIndex({key: self.packs[key] for key in keys})

    def packs_of(self, keys: Iterable[str]) -> set[Path]:
        return {self.packs[key] for key in keys}


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def of(cls, data: DataFolder, kind: str, *version: Any) -> Self:
        """The cache that all studies share for work that depends on `version` and its keys alone."""
        return cls(data.store / "cache" / kind / digest(*version))

    def index(self) -> CacheIndex:
        packs: dict[str, Path] = {}
        for pack in sorted(self.folder.glob("[!.]*.parquet")):
            with suppress(pa.ArrowInvalid):  # a cut-off pack holds nothing, so its keys are made again
                packs.update(dict.fromkeys(json.loads(pq.read_metadata(pack).metadata[_KEYS]), pack))
        return CacheIndex(packs)

    def put(self, keys: Sequence[str], frames: Iterable[pl.DataFrame]) -> None:
        """Store all rows of `keys`, given as one or more frames with a `key` column."""
        tables = (frame.to_arrow() for frame in frames)
        first = next(tables)
        schema = first.schema.with_metadata({_KEYS: json.dumps(list(keys))})
        with (
            atomic(self.folder / f"{digest(list(keys))}.parquet") as partial,
            pq.ParquetWriter(partial, schema, compression="zstd") as writer,
        ):
            for table in chain([first], tables):
                writer.write_table(table)

    def lock(self, name: str) -> AbstractContextManager[None]:
        """Held while filling in keys that another partition is about to want too."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return holding(FileLock(self.folder / f".{name}.lock"))
