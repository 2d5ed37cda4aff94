"""Further models of the same corpus, for controls and tuning. Each is stored as it ends."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from lsc_platform.runtime.cache import Cache, CacheIndex
from lsc_platform.sgns.model import Model
from lsc_platform.sgns.text import Selection
from lsc_platform.sgns.training import train
from lsc_platform.study.schema import Sgns


def train_into(cache: Cache, key: str, selections: Sequence[Selection], settings: Sgns, seed: int) -> None:
    model = train(selections, settings, seed)
    cache.put([key], [model.vocabulary.with_columns(key=pl.lit(key), vector=pl.Series(model.vectors))])


def load_replica(index: CacheIndex, key: str) -> Model:
    table = index.scan([key]).collect()
    return Model(table.select("word", "count"), np.asarray(table["vector"].to_numpy()))
