"""Usages' vectors, encoded once each and kept in a cache."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Device
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.errors import ChangedMeanwhileError
from lsc_platform.files.digests import digest
from lsc_platform.store.cache import VECTORS, Cache, CacheIndex
from lsc_platform.store.watching import digests_by_name, states_under
from lsc_platform.study.folder import DataFolder

_USAGES_PER_TASK = {"cpu": 512, "gpu": 8_192}
_ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Encoded:
    """The vectors of some usages, in their order, still on disk."""

    index: CacheIndex
    keys: pl.Series
    newly_encoded: int

    def blocks(self) -> Iterator[pl.DataFrame]:
        for keys in self.keys.to_frame("key").iter_slices(_ROWS_AT_ONCE):
            yield keys.join(self.index.scan(keys["key"].unique()).collect(), on="key", maintain_order="left")

    def matrix(self) -> Array:
        return np.concatenate([block["vector"].to_numpy() for block in self.blocks()])

    @property
    def dimensions(self) -> int:
        return next((block["vector"].to_numpy().shape[1] for block in replace(self, keys=self.keys[:1]).blocks()), 0)


def _encode_into(cache: Cache, usages: pl.DataFrame, checkpoint: Checkpoint, device: Device, threads: int) -> None:
    from lsc_platform.contextual.encoder import load_encoder

    encoder = load_encoder(checkpoint, device)
    tokenised = encoder.tokenise(usages.select("sentence", "start", "end").rows())
    vectors = pl.Series(encoder.encode(tokenised, threads))
    table = usages.select("key", vector=vectors, truncated=pl.Series([each.truncated for each in tokenised]))
    cache.put(usages["key"].to_list(), [table])


def _cache_of(checkpoint: Checkpoint, folder: DataFolder) -> Cache:
    assert checkpoint.precision, "settle the checkpoint first"
    cache = Cache.of(folder, VECTORS, checkpoint.identity)
    if checkpoint.content is None:
        return cache
    model = Path(checkpoint.location)
    states = states_under(model, folder)
    if digest(digests_by_name(states, model)) != checkpoint.content:
        raise ChangedMeanwhileError(model)
    return cache.relying_on(states)


def encode_usages(usages: pl.DataFrame, checkpoint: Checkpoint, work: Work) -> Encoded:
    """Encode the usages (`sentence`, `start`, `end`) that the cache lacks."""
    cache, workers = _cache_of(checkpoint, work.folder), work.workers
    spans = usages.select("sentence", "start", "end")
    keys = pl.Series("key", [digest(*usage) for usage in spans.iter_rows()], dtype=pl.String)
    index = cache.index()
    is_new = pl.Series([key not in index for key in keys], dtype=pl.Boolean)
    new = spans.with_columns(keys).filter(is_new).unique("key", maintain_order=True)
    if not new.is_empty():
        from lsc_platform.contextual.encoder import load_encoder

        on_cpu = (workers.device if workers.cluster else load_encoder(checkpoint, workers.device).device) == "cpu"
        tasks = list(new.iter_slices(_USAGES_PER_TASK["cpu" if on_cpu else "gpu"]))
        threads = 1 if workers.cluster else workers.processes
        calls = [partial(_encode_into, cache, task, checkpoint, workers.device, threads) for task in tasks]
        work.map("encoding", calls, [len(task) for task in tasks], encoder=True)
    return Encoded(work.use(cache, keys), keys, len(new))
