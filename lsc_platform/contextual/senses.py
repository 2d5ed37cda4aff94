"""Cluster a word's usages into senses."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import sklearn
from sklearn.cluster import AgglomerativeClustering

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.matrices import Block

MIN_SENSE_USAGES = 3
# In fewer documents, a sense may be a few misplaced sentences.
MIN_SENSE_DOCUMENTS = 3
# A usage surely has its sense if it lies this much nearer to it than to any other, and than senses lie apart.
_SURE_RATIO = 0.8
_FRINGE = 1.25  # and is not on its fringe, this many times as far out as its median usage
# Where a sense is scarce, its few usages are often misplaced ones, so they must lie in its inner half
# and come from several documents.
_SCARCE = 0.25
_SHARE_SCHEMA: dict[str, Any] = {
    "word": pl.String,
    "sense": pl.Int64,
    "period": pl.String,
    "usages": pl.Int64,
    "share": pl.Float64,
    "first_seen_in_corpus": pl.String,
}


@dataclass(frozen=True)
class Senses:
    shares: pl.DataFrame  # of each sense in each period
    assigned: pl.DataFrame  # each usage's `sense`, `typicality` and whether it `is_sure`
    centres: pl.DataFrame  # each sense's mean `vector`

    @classmethod
    def joined(cls, parts: list["Senses"]) -> "Senses":
        return cls(*(pl.concat(getattr(part, name) for part in parts) for name in ("shares", "assigned", "centres")))


def cluster(distances: Array, threshold: float) -> Array:
    """A sense for each usage, 0 being the commonest. Stray usages join their nearest sense."""
    if len(distances) < 2 * MIN_SENSE_USAGES:
        return np.zeros(len(distances), np.int64)
    clustering = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=threshold)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        labels = clustering.fit_predict(distances)
    kept = np.flatnonzero(np.bincount(labels) >= max(MIN_SENSE_USAGES, 0.02 * len(distances)))
    if len(kept) < 2:
        return np.zeros(len(distances), np.int64)
    nearest = kept[_distances_to_senses(distances, labels, kept).argmin(axis=1)]
    labels = np.where(np.isin(labels, kept), labels, nearest)
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def _distances_to_senses(distances: Array, labels: Array, senses: Array) -> Array:
    """Each usage's mean distance to the other usages of each sense."""
    members = labels[:, None] == senses
    return np.asarray(distances @ members / np.maximum(members.sum(axis=0) - members, 1))


def _is_scarce(labels: Array, sizes: list[int]) -> Array:
    """Whether each usage's sense is far rarer in its period than in another. `sizes` are the periods' samples."""
    periods = np.split(labels, np.cumsum(sizes)[:-1])
    shares = np.array([np.bincount(own, minlength=labels.max() + 1) / len(own) for own in periods])
    return np.concatenate([(row < _SCARCE * shares.max(axis=0))[own] for row, own in zip(shares, periods, strict=True)])


def _certainty(distances: Array, labels: Array, is_scarce: Array, threshold: float) -> tuple[Array, Array]:
    """Each usage's mean cosine with the rest of its sense, and whether it lies well within that."""
    senses = np.arange(labels.max() + 1)
    to_senses, is_own = _distances_to_senses(distances, labels, senses), labels[:, None] == senses
    own, nearest_other = to_senses[is_own], np.where(is_own, np.inf, to_senses).min(axis=1)
    medians = np.array([np.median(own[labels == sense]) for sense in senses])[labels]
    is_central = own <= np.where(is_scarce, medians, np.maximum(_FRINGE * medians, threshold / 3))
    return 1 - own, is_central & (own <= _SURE_RATIO * np.minimum(nearest_other, threshold))


def find_senses(block: Block) -> Senses:
    """`unit` tells each usage's document."""
    documents, units, threshold = (
        block.usages["unit"].to_numpy(),
        unit_rows(block.vectors),
        block.geometry.sense_distance,
    )
    labels, typicality, is_sure = np.zeros(len(units), np.int64), np.zeros(len(units)), np.zeros(len(units), bool)
    is_scarce, shares, names, centres = np.zeros(len(units), bool), [], [], []
    for word, periods in block.groups.items():
        rows = np.r_[*periods.values()]
        distances = np.maximum(1 - units[rows] @ units[rows].T, 0)
        labels[rows] = cluster(distances, threshold)
        is_scarce[rows] = _is_scarce(labels[rows], [span.stop - span.start for span in periods.values()])
        typicality[rows], is_sure[rows] = _certainty(distances, labels[rows], is_scarce[rows], threshold)
        for sense in range(labels[rows].max() + 1):
            present = {period: labels[span] == sense for period, span in periods.items()}
            sure = {period: present[period] & is_sure[span] for period, span in periods.items()}
            spread = {period: len(set(documents[span][sure[period]])) for period, span in periods.items()}
            first_seen = next((period for period, count in spread.items() if count >= MIN_SENSE_DOCUMENTS), None)
            shares += [(word, sense + 1, period, has.sum(), has.mean(), first_seen) for period, has in present.items()]
            for period, span in periods.items():
                if spread[period] < MIN_SENSE_DOCUMENTS:
                    is_sure[span] &= ~(present[period] & is_scarce[span])
            names.append((word, sense + 1))
            centres.append(units[rows[labels[rows] == sense]].mean(axis=0))
    found = {"sense": pl.Series(labels + 1), "typicality": pl.Series(typicality), "is_sure": pl.Series(is_sure)}
    return Senses(
        pl.DataFrame(shares, schema=_SHARE_SCHEMA, orient="row"),
        block.usages.select("word", "period", "row", **found),
        pl.DataFrame(names, schema=["word", "sense"], orient="row").with_columns(vector=np.stack(centres)),
    )
