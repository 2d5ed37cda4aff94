"""Score an encoder on public gold data: DWUG for graded change and senses, MCL-WiC for pairs."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.work import Work
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.geometry import STANDARDISED, geometry_of
from lsc_platform.contextual.matrices import Block, Scaling
from lsc_platform.contextual.metrics import KEY_SCHEMA, METRICS, measure, paired_distances
from lsc_platform.contextual.senses import Senses
from lsc_platform.contextual.vectors import encode_usages
from lsc_platform.controls.drift import shifts, usual_shifts
from lsc_platform.controls.permutation import permutation_test
from lsc_platform.controls.sense_change import SENSE_CHANGES, compare_senses, name_changes
from lsc_platform.controls.statistics import spearman
from lsc_platform.evaluation.dwug import Dwug, read_dwug
from lsc_platform.evaluation.mcl_wic import score_wic
from lsc_platform.evaluation.scores import classification, spearman_interval
from lsc_platform.ranking.consensus import with_moved_senses
from lsc_platform.ranking.ordering import order, with_consensus

_KEY = list(KEY_SCHEMA)


def _vectors(usages: pl.DataFrame, checkpoint: Checkpoint, work: Work) -> Array:
    vectors = encode_usages(usages, checkpoint, work).matrix()
    return Scaling.fit(vectors).apply(vectors) if geometry_of(checkpoint) == STANDARDISED else vectors


def benchmark_dwug(folder: Path, checkpoint: Checkpoint, work: Work, max_usages: int | None = None) -> dict[str, Any]:
    """Spearman with graded change for each metric, the controlled score and the headline, and the senses' scores."""
    data = read_dwug(folder, max_usages)
    vectors, geometry = _vectors(data.usages, checkpoint, work), geometry_of(checkpoint)
    # Identifiers do not name documents in every set, so each usage counts as its own.
    number = pl.int_range(pl.len())
    block = Block(
        data.usages.with_columns(unit=number, row=number),
        vectors,
        data.periods,
        geometry,
    )
    # A gold set has no other words, so its own show the usual drift.
    measured, counts = shifts(block), data.usages.group_by("word", "period").agg(count=pl.len())
    tested = permutation_test(block, 0, usual_shifts(measured, measured, counts)).join(measure(block), on=_KEY)
    senses, compared = compare_senses(block, seed=0)
    sized = with_moved_senses(tested, compared).with_columns(method=pl.lit("contextual"))
    ranked = with_consensus(sized).filter(method="consensus")
    headline = ranked.sort(order()).select(*_KEY, consensus=-pl.int_range(pl.len()))
    scored = data.gold.join(tested.rename({"score": "controlled"}), on=_KEY).join(headline, on=_KEY).sort(_KEY)
    names = [*METRICS, "controlled", "consensus"]
    return {
        "spearman": {name: spearman(scored[name], scored["graded"])[0] for name in names},
        "interval": {name: spearman_interval(scored[name], scored["graded"]) for name in names},
        "default_metric": geometry.default_metric,
        "words": len(scored),
        "usages": len(data.usages),
        "without_score": data.gold.join(scored, on=_KEY, how="anti")["word"].sort().to_list(),
        "senses": _score_senses(data, block, senses, name_changes(compared)),
    }


def _score_senses(data: Dwug, block: Block, senses: Senses, changes: pl.DataFrame) -> dict[str, float | None]:
    labelled = data.gold.drop_nulls("binary").join(changes, on=_KEY)
    changed = labelled["binary"].to_numpy()
    said = classification(changed, labelled["new_or_lost_in_sample"].fill_null(False))
    scores = {
        "binary_accuracy": said["accuracy"],
        "binary_accuracy_of_majority": float(max(changed.mean(), 1 - changed.mean())) if len(changed) else None,
        "binary_f1": said["f1"],
        "binary_f1_of_tested_labels": classification(changed, labelled["change"].is_in(SENSE_CHANGES))["f1"],
        "binary_f1_of_all_changed": classification(changed, np.ones_like(changed))["f1"],
    }
    clustered = block.usages.join(senses.assigned.select("row", "sense"), on="row").filter(pl.col("cluster") >= 0)
    if clustered.is_empty():
        return scores
    guesses = {
        "adjusted_rand": "sense",
        "adjusted_rand_of_one_sense": "word",
        "adjusted_rand_of_sense_per_period": "period",
    }
    words = clustered.partition_by("word")
    return scores | {
        name: float(np.mean([adjusted_rand_score(word["cluster"], word[column]) for word in words]))
        for name, column in guesses.items()
    }


def benchmark_wic(folder: Path, checkpoint: Checkpoint, work: Work, max_pairs: int | None = None) -> dict[str, Any]:
    def distances(sets: list[pl.DataFrame]) -> list[Array]:
        vectors = _vectors(pl.concat(sets), checkpoint, work)
        return [paired_distances(part) for part in np.split(vectors, np.cumsum([len(each) for each in sets])[:-1])]

    return score_wic(folder, distances, max_pairs)


def dwug_table(scores: dict[str, Any]) -> pl.DataFrame:
    rows = [(name, rho, *(scores["interval"][name] or (None, None))) for name, rho in scores["spearman"].items()]
    return pl.DataFrame(
        rows,
        schema={"metric": pl.String, **dict.fromkeys(("spearman", "low", "high"), pl.Float64)},
        orient="row",
    )


def wic_table(scores: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame({"set": name, **found} for name, found in scores.items())
