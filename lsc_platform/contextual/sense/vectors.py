"""Usages' vectors from the sense encoder. A passage is encoded once, and the cache keeps all of its words."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.compute.work import Work
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.sense.passages import Passages, find_passages
from lsc_platform.contextual.sense.weights import dimensions_of
from lsc_platform.contextual.tasks import encode_in_tasks
from lsc_platform.contextual.tokenising import Tokenised, Usage, load_tokeniser
from lsc_platform.store.cache import Cache, CacheIndex

_PASSAGES_PER_TASK = 1_024


def _packed(rows: Array) -> bytes:
    """A byte for each number. Only directions are used, so the passage's scale is not kept. NaN becomes no bytes."""
    if not np.isfinite(rows).all():
        return b""
    return bytes(np.rint(rows * (127 / np.abs(rows).max())).astype(np.int8).data)


def _encode_into(
    cache: Cache, checkpoint: Checkpoint, keyed: Sequence[tuple[str, list[int]]], device: str, threads: int
) -> None:
    from lsc_platform.contextual.sense.encoder import load_sense_encoder

    tokeniser, keys = load_tokeniser(checkpoint), [key for key, _ in keyed]
    tokenised: list[Tokenised] = [tokeniser.wrap([], ids, []) for _, ids in keyed]
    outputs = load_sense_encoder(checkpoint, device).outputs(tokenised, threads)
    cache.put(keys, [pl.DataFrame({"key": keys, "rows": [_packed(rows) for rows in outputs]})])


def sense_vectors(usages: list[Usage], checkpoint: Checkpoint, cache: Cache, work: Work) -> tuple[Array, int]:
    """A unit vector for each usage, and how many of the usages were not in the cache."""
    assert checkpoint.adapters
    passages, index = find_passages(usages, load_tokeniser(checkpoint)), cache.index()
    # Sorted by length, a task's batches need no padding.
    new = sorted((key for key in passages.ids if key not in index), key=lambda key: len(passages.ids[key]))
    keyed, lengths = [(key, passages.ids[key]) for key in new], [len(passages.ids[key]) for key in new]
    encode_in_tasks(work, partial(_encode_into, cache, checkpoint), keyed, lengths, _PASSAGES_PER_TASK)
    vectors = _pooled(passages, work.use(cache, passages.ids), dimensions_of(checkpoint.adapters.path))
    return vectors, int(passages.places["key"].is_in(new).sum())


def _pooled(passages: Passages, index: CacheIndex, dimensions: int) -> Array:
    vectors = np.empty((len(passages.places), dimensions), np.float32)
    for pack in index.by_pack():
        stored = pack.collect().join(passages.places, on="key")
        for usage, packed, first, end in stored.select("usage", "rows", "first", "end").iter_rows():
            rows = np.frombuffer(packed, np.int8).reshape(-1, dimensions)
            vectors[usage] = rows[first:end].sum(axis=0) if packed else np.nan
    return unit_rows(vectors)
