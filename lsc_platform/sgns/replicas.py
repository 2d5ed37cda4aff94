"""Train models on the workers. Each is stored as it ends, so a killed run resumes and none is trained twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from lsc_platform.compute.work import Work
from lsc_platform.files.digests import digest
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns.model import Model
from lsc_platform.sgns.selection import Selection
from lsc_platform.store.artefacts import Artefact
from lsc_platform.store.cache import MODELS, Cache, CacheIndex
from lsc_platform.study.schema import Sgns


@dataclass(frozen=True)
class Training:
    """One model to train."""

    key: str
    selections: Sequence[Selection]
    seed: int

    @classmethod
    def on(cls, selections: Sequence[Selection], seed: int, word_ids: Sequence[Artefact]) -> Training:
        """`word_ids` are the artefacts that the selections are taken from."""
        versions = {item.path: item.record.version for item in word_ids}
        texts = [(versions[part.source.folder], part.documents, part.lots) for part in selections]
        return cls(digest(seed, texts), selections, seed)


def train_into(cache: Cache, training: Training, settings: Sgns) -> None:
    from lsc_platform.sgns.training import train

    model = train(training.selections, settings, training.seed)
    rows = model.vocabulary.with_columns(key=pl.lit(training.key), vector=pl.Series(model.vectors))
    cache.put([training.key], [rows])


def train_missing(work: Work, task: str, trainings: Sequence[Training], settings: Sgns) -> tuple[CacheIndex, int]:
    """Where the models are, and how many of them had to be trained."""
    cache = Cache.of(work.folder, MODELS, settings.model_dump())
    index = cache.index()
    calls = [partial(train_into, cache, each, settings) for each in trainings if each.key not in index]
    work.map(task, calls)
    return work.use(cache, (each.key for each in trainings)), len(calls)


def train_period(work: Work, word_ids: Artefact, settings: Sgns, seed: int) -> Model:
    """The model of one whole period."""
    training = Training.on([Selection(WordIds(word_ids.path))], seed, [word_ids])
    index, _ = train_missing(work, "training", [training], settings)
    return load_replica(index, training.key)


def load_replica(index: CacheIndex, key: str) -> Model:
    table = index.scan([key]).collect()
    return Model(table.select("word", "count"), np.asarray(table["vector"].to_numpy()))
