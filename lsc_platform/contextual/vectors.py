"""Usages' vectors, encoded once each and kept in a cache."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.work import Work
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.sense.vectors import sense_vectors
from lsc_platform.contextual.tasks import encode_in_tasks
from lsc_platform.contextual.tokenising import Usage
from lsc_platform.errors import ChangedMeanwhileError
from lsc_platform.files.digests import digest
from lsc_platform.store.cache import PASSAGES, VECTORS, Cache, CacheIndex
from lsc_platform.store.watching import digests_by_name, states_under
from lsc_platform.study.folder import DataFolder

_USAGES_PER_TASK = 512
_ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Encoded:
    """The vectors of some usages, in their order. `blocks` reads them, as `vector` and `truncated`."""

    blocks: Callable[[], Iterator[pl.DataFrame]]
    dimensions: int
    newly_encoded: int

    def matrix(self) -> Array:
        return np.concatenate([block["vector"].to_numpy() for block in self.blocks()])


def _read_blocks(index: CacheIndex, keys: pl.Series) -> Iterator[pl.DataFrame]:
    for some in keys.to_frame("key").iter_slices(_ROWS_AT_ONCE):
        yield some.join(index.scan(some["key"].unique()).collect(), on="key", maintain_order="left")


def _encode_into(
    cache: Cache, checkpoint: Checkpoint, keyed: Sequence[tuple[str, Usage]], device: str, threads: int
) -> None:
    from lsc_platform.contextual.encoder import load_encoder

    encoder, keys = load_encoder(checkpoint, device), [key for key, _ in keyed]
    tokenised = encoder.tokenise([usage for _, usage in keyed])
    vectors, truncated = encoder.encode(tokenised, threads), [each.truncated for each in tokenised]
    cache.put(keys, [pl.DataFrame({"key": keys, "vector": vectors, "truncated": truncated})])


def _cache_of(checkpoint: Checkpoint, folder: DataFolder) -> Cache:
    assert checkpoint.precision, "settle the checkpoint first"
    states, model = checkpoint.files(folder), Path(checkpoint.location)
    if checkpoint.content and digest(digests_by_name(states_under(model, folder), model)) != checkpoint.content:
        raise ChangedMeanwhileError(model)
    if checkpoint.adapters and states[checkpoint.adapters.path].digest != checkpoint.adapters.content:
        raise ChangedMeanwhileError(checkpoint.adapters.path)
    return Cache.of(folder, PASSAGES if checkpoint.adapters else VECTORS, checkpoint.identity).relying_on(states)


def encode_usages(usages: pl.DataFrame, checkpoint: Checkpoint, work: Work) -> Encoded:
    """Encode the usages (`sentence`, `start`, `end`) that the cache lacks."""
    cache, spans = _cache_of(checkpoint, work.folder), usages.select("sentence", "start", "end")
    if not checkpoint.adapters:
        return _encode_one_by_one(spans, checkpoint, cache, work)
    vectors, newly_encoded = sense_vectors(spans.rows(), checkpoint, cache, work)
    table = pl.DataFrame({"vector": vectors}).with_columns(truncated=False)
    return Encoded(table.iter_slices, vectors.shape[1], newly_encoded)


def _encode_one_by_one(spans: pl.DataFrame, checkpoint: Checkpoint, cache: Cache, work: Work) -> Encoded:
    usages: list[Usage] = spans.rows()
    keys, index = pl.Series("key", [digest(*usage) for usage in usages], dtype=pl.String), cache.index()
    new = {key: usage for key, usage in zip(keys, usages, strict=True) if key not in index}
    encode_in_tasks(work, partial(_encode_into, cache, checkpoint), list(new.items()), [1] * len(new), _USAGES_PER_TASK)
    index = work.use(cache, keys)
    dimensions = next((block["vector"].to_numpy().shape[1] for block in _read_blocks(index, keys[:1])), 0)
    return Encoded(partial(_read_blocks, index, keys), dimensions, len(new))
