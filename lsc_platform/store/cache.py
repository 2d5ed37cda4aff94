"""Rows computed once per key, kept in Parquet packs. This is what lets heavy steps resume."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

import polars as pl
import pyarrow.parquet as pq
from filelock import BaseFileLock, FileLock

from lsc_platform.files.digests import digest, file_digest
from lsc_platform.files.writing import put_in_place, scratch
from lsc_platform.store.code import library_version
from lsc_platform.store.watching import FileStates, file_states, require_untouched
from lsc_platform.study.folder import DataFolder

_KEYS = b"lsc_keys"


@dataclass(frozen=True)
class CacheKind:
    """Expensive work, versioned by hand so that an edit with no effect on its rows throws none away."""

    name: str
    version: int  # raise it when the code gives other rows; test_versions.py asks at each change
    libraries: tuple[str, ...]
    is_precious: bool = False  # takes hours, and is of use to any later study of the same texts

    def release(self) -> str:
        """Of our code and of the libraries, whose patch releases do not count."""
        minor_releases = [library_version(name).split(".")[:2] for name in self.libraries]
        return f"v{self.version}.{digest(minor_releases)[:6]}"


DOCUMENTS = CacheKind("documents", 2, ("lxml", "openpyxl"), is_precious=True)
TOKENS = CacheKind("tokens", 1, ("spacy",), is_precious=True)
VECTORS = CacheKind("vectors", 1, ("torch", "transformers", "sentence-transformers"), is_precious=True)
PASSAGES = CacheKind("passages", 1, ("torch", "transformers"), is_precious=True)
MODELS = CacheKind("models", 1, ("numba", "numpy", "gensim"))
TUNING = CacheKind("tuning", 1, ("numba", "numpy", "gensim", "scipy"))
KINDS = (DOCUMENTS, TOKENS, VECTORS, PASSAGES, MODELS, TUNING)


@dataclass(frozen=True)
class CacheIndex:
    """Which pack held each key when the cache was last looked at."""

    packs: dict[str, Path]

    def __contains__(self, key: str) -> bool:
        return key in self.packs

    def scan(self, keys: Iterable[str]) -> pl.LazyFrame:
        """The rows of one or more keys. Those of one key keep their order."""
        return pl.concat(self.only(keys).by_pack())

    def by_pack(self) -> Iterator[pl.LazyFrame]:
        """The rows of all its keys, a pack at a time."""
        wanted = defaultdict(list)
        for key, pack in self.packs.items():
            wanted[pack].append(key)
        for pack, keys in wanted.items():
            yield pl.scan_parquet(pack, glob=False).filter(pl.col("key").is_in(keys))

    def only(self, keys: Iterable[str]) -> CacheIndex:
        """A small index to send to a worker."""
        return CacheIndex({key: self.packs[key] for key in keys})


@dataclass(frozen=True)
class Cache:
    data: DataFolder
    folder: Path
    relies_on: FileStates = field(default_factory=dict)

    @classmethod
    def of(cls, data: DataFolder, kind: CacheKind, *identity: Any) -> Self:
        """The cache that all studies share for work that depends on `identity` and its keys alone."""
        return cls(data, data.store / "cache" / kind.name / f"{kind.release()}-{digest(*identity)}")

    def relying_on(self, files: FileStates) -> Self:
        """The same cache, which refuses rows once one of the user's files behind them has been touched."""
        return replace(self, relies_on=files)

    def index(self) -> CacheIndex:
        packs: dict[str, Path] = {}
        for pack, state in file_states(sorted(self.folder.glob("[!.]*.parquet")), self.data, self.folder.name).items():
            if state.digest == pack.stem:  # a damaged pack holds nothing, so its keys are made again
                packs.update(dict.fromkeys(json.loads(pq.read_metadata(pack).metadata[_KEYS]), pack))
        return CacheIndex(packs)

    def put(self, keys: Sequence[str], frames: Iterable[pl.DataFrame]) -> None:
        """Store all rows of `keys`, given as one or more frames with a `key` column, in a pack named by its digest."""
        tables = (frame.to_arrow() for frame in frames)
        first = next(tables)
        schema = first.schema.with_metadata({_KEYS: json.dumps(list(keys))})
        with scratch(self.folder, ".parquet") as partial:
            with pq.ParquetWriter(partial, schema, compression="zstd") as writer:
                for table in chain([first], tables):
                    writer.write_table(table)
            require_untouched(self.relies_on)
            put_in_place(partial, self.folder / f"{file_digest(partial)}.parquet")

    def lock(self, name: str) -> BaseFileLock:
        """Held while filling in keys that another partition is about to want too."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / f".{name}.lock")
