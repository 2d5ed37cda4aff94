"""Cluster a word's usages into senses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.inventory import of_clusters
from lsc_platform.contextual.labelled import Labelled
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
_SENSE = ["word", "sense"]


@dataclass(frozen=True)
class Senses:
    shares: pl.DataFrame  # of each sense in each period
    assigned: pl.DataFrame  # each usage's `sense`, `typicality` and whether it `is_sure`
    centres: pl.DataFrame  # each sense's mean `vector`
    inventories: pl.DataFrame

    @classmethod
    def joined(cls, parts: list[Senses]) -> Senses:
        return cls(*(pl.concat(getattr(part, name) for part in parts) for name in vars(parts[0])))


def cluster(distances: Array, threshold: float) -> Array:
    """A sense for each usage, 0 being the commonest. Stray usages join their nearest sense."""
    import sklearn.cluster

    if len(distances) < 2 * MIN_SENSE_USAGES:
        return np.zeros(len(distances), np.int64)
    clustering = sklearn.cluster.AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=threshold
    )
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


class _Assignment(NamedTuple):
    """An entry for each usage."""

    sense: Array
    typicality: Array  # its mean cosine with the rest of its sense
    is_central: Array
    is_scarce: Array


def _assign(distances: Array, labels: Array, sizes: list[int], threshold: float) -> _Assignment:
    """One word's usages, with their senses from 0. `sizes` are the periods' samples."""
    senses, is_scarce = np.unique(labels), _is_scarce(labels, sizes)
    to_senses, is_own = _distances_to_senses(distances, labels, senses), labels[:, None] == senses
    own, nearest_other = to_senses[is_own], np.where(is_own, np.inf, to_senses).min(axis=1)
    medians = np.array([np.median(own[labels == sense]) for sense in senses])[is_own.argmax(axis=1)]
    is_inside = own <= np.where(is_scarce, medians, np.maximum(_FRINGE * medians, threshold / 3))
    is_clear = own <= _SURE_RATIO * np.minimum(nearest_other, threshold)
    return _Assignment(labels + 1, 1 - own, is_inside & is_clear, is_scarce)


def _shares(usages: pl.DataFrame, periods: list[str]) -> pl.DataFrame:
    """Each sense's share in every period where its word has usages."""
    samples = usages.group_by("word", "period", maintain_order=True).agg(sample=pl.len())
    counts = usages.group_by(*_SENSE, "period").agg(pl.first("is_attested"), usages=pl.len().cast(pl.Int64))
    return (
        samples.join(usages.select(_SENSE).unique(), on="word")
        .join(counts, on=[*_SENSE, "period"], how="left")
        .sort(*_SENSE, pl.col("period").cast(pl.Enum(periods)))
        .with_columns(pl.col("usages").fill_null(0))
        .select(
            *_SENSE,
            "period",
            "usages",
            share=pl.col("usages") / pl.col("sample"),
            first_seen_in_corpus=pl.col("period").filter("is_attested").first().over(_SENSE),
        )
    )


def _centres(usages: pl.DataFrame, vectors: Array) -> pl.DataFrame:
    members = usages.with_row_index("at").group_by(_SENSE).agg("at").sort(_SENSE)
    return members.select(*_SENSE, vector=np.stack([vectors[rows].mean(axis=0) for rows in members["at"].to_list()]))


def find_senses(block: Block, labelled: Labelled | None = None) -> Senses:
    """By the user's labels where a word has any, and else by clustering."""
    vectors, count = unit_rows(block.vectors), len(block.usages)
    senses, typicality = np.zeros(count, np.int64), np.zeros(count)
    is_central, is_scarce = np.zeros(count, bool), np.zeros(count, bool)
    threshold, defined = block.geometry.sense_distance, []
    for word, periods in block.groups.items():
        rows, sizes = np.r_[*periods.values()], [span.stop - span.start for span in periods.values()]
        distances = np.maximum(1 - vectors[rows] @ vectors[rows].T, 0)
        if labelled and word in labelled:
            inventory = labelled.inventory(word, vectors[rows], block.geometry.label_reach)
            defined.append(inventory.rows.select(pl.lit(word).alias("word"), pl.all()))
            labels = inventory.assign(vectors[rows])[0] - 1
        else:
            labels = cluster(distances, threshold)
        found = _assign(distances, labels, sizes, threshold)
        senses[rows], typicality[rows], is_central[rows], is_scarce[rows] = found
    usages = block.usages.with_columns(sense=senses, typicality=typicality, is_central=is_central, is_scarce=is_scarce)
    documents = pl.col("unit").filter("is_central").n_unique().over(*_SENSE, "period")
    usages = usages.with_columns(is_attested=documents >= MIN_SENSE_DOCUMENTS)
    is_sure = pl.col("is_central") & (pl.col("is_attested") | ~pl.col("is_scarce"))
    centres = _centres(usages, vectors)
    clustered = centres.filter(pl.col("word").is_in([rows["word"][0] for rows in defined]).not_())
    return Senses(
        _shares(usages, block.periods),
        usages.select("word", "period", "row", "sense", "typicality", is_sure=is_sure),
        centres,
        pl.concat([of_clusters(clustered), *defined]),
    )
