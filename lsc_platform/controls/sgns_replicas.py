"""SGNS change again: with other seeds, and on corpora whose documents are shuffled across periods."""

from functools import partial

import polars as pl

from lsc_platform.compute.work import Work
from lsc_platform.controls.sgns_null import replica_change, testable_words
from lsc_platform.controls.shuffling import Units, shuffled_periods
from lsc_platform.files.digests import derive_seed
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns.model import load_models
from lsc_platform.sgns.replicas import Training, load_replica, train_missing
from lsc_platform.sgns.selection import Selection
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.store.cache import CacheIndex
from lsc_platform.study.schema import Controls, Sgns

Replica = tuple[bool, int]  # whether it is shuffled, and its number


def replicate(
    work: Work, inputs: Artefacts, units: Units, settings: Sgns, controls: Controls, seed: int
) -> tuple[pl.DataFrame, int]:
    """Each word's change in every replica, the real models being the first, and how many models were trained."""
    replicas = _trainings(inputs, units, controls, seed)
    trainings = [training for periods in replicas.values() for training in periods.values()]
    index, trained = train_missing(work, "training controls", trainings, settings)
    testable = testable_words(inputs.table("sgns_change"), controls.min_count)
    keys = [{period: training.key for period, training in periods.items()} for periods in replicas.values()]
    calls = [partial(_stored_change, index.only(each.values()), each, testable) for each in keys]
    changes = {
        (False, 0): replica_change(load_models(inputs, "sgns_model"), testable),
        **dict(zip(replicas, work.map("aligning controls", calls), strict=True)),
    }
    labelled = (
        change.with_columns(shuffled=shuffled, replica=number) for (shuffled, number), change in changes.items()
    )
    return pl.concat(labelled), trained


def _trainings(inputs: Artefacts, units: Units, controls: Controls, seed: int) -> dict[Replica, dict[str, Training]]:
    sources = {period: WordIds(item.path) for period, item in inputs.by_period("word_ids").items()}
    real = {period: [Selection(source)] for period, source in sources.items()}
    corpora = {(False, number): real for number in range(1, controls.seeds)}
    for number in range(controls.shuffles):
        corpora[True, number] = shuffled_periods(sources, units, derive_seed(seed, number))
    return {
        replica: {
            period: Training.on(selections, derive_seed(seed, replica, period), inputs.all("word_ids"))
            for period, selections in periods.items()
        }
        for replica, periods in corpora.items()
    }


def _stored_change(index: CacheIndex, keys: dict[str, str], testable: pl.DataFrame) -> pl.DataFrame:
    return replica_change({period: load_replica(index, key) for period, key in keys.items()}, testable)
