"""Cluster a word's usages into senses, and describe each."""

import re
from collections import Counter
from typing import Any

import numpy as np
import polars as pl
import sklearn
from sklearn.cluster import AgglomerativeClustering

from lsc_platform.compute.arrays import Array, unit_rows
from lsc_platform.contextual.matrices import Block

# Groups further apart than this mean cosine distance are different senses. For standardised vectors
# it was chosen on dwug_en; for XL-Lexeme it is the thesis's threshold between same and different.
STANDARDISED_THRESHOLD, MARKED_THRESHOLD = 0.65, 0.5
MIN_SENSE_USAGES = 3
# In fewer documents, a sense may be a few misplaced sentences.
MIN_SENSE_DOCUMENTS = 3
_CONTEXT_WORDS = 6
_CONTEXT_WORD = re.compile(r"[^\W\d_]{4,}")
_SENSE_SCHEMA: dict[str, Any] = {
    "word": pl.String,
    "sense": pl.Int64,
    "period": pl.String,
    "usages": pl.Int64,
    "share": pl.Float64,
    "first_seen_in_corpus": pl.String,
    "context_words": pl.String,
    "typical_sentence": pl.String,
}


def cluster(units: Array, threshold: float) -> Array:
    """A sense for each unit vector, 0 being the commonest. Stray usages join their nearest sense."""
    if len(units) < 2 * MIN_SENSE_USAGES:
        return np.zeros(len(units), np.int64)
    clustering = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=threshold)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        labels = clustering.fit_predict(np.maximum(1 - units @ units.T, 0))
    kept = np.flatnonzero(np.bincount(labels) >= max(MIN_SENSE_USAGES, 0.02 * len(units)))
    if len(kept) < 2:
        return np.zeros(len(units), np.int64)
    centres = unit_rows((kept[:, None] == labels) @ units)
    labels = np.where(np.isin(labels, kept), labels, kept[(units @ centres.T).argmax(axis=1)])
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def _context_words(contexts: list[set[str]], members: Array, everywhere: Counter[str], total: int) -> str:
    """Words in two or more of a sense's sentences, ranked by how much commoner they are there than elsewhere."""
    counts = Counter(word for member in members for word in contexts[member])
    weights = {
        word: np.log(count) * np.log(count * total / (len(members) * everywhere[word]))
        for word, count in counts.items()
        if count > 1
    }
    ranked = sorted((word for word in weights if weights[word] > 0), key=lambda word: (-weights[word], word))
    return ", ".join(ranked[:_CONTEXT_WORDS])


def find_senses(block: Block) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each sense in each period; and each usage's sense, and how typical it is. `unit` tells its document."""
    documents = block.usages["unit"].to_numpy()
    units, sentences = unit_rows(block.vectors), block.usages["sentence"].to_list()
    contexts = [
        set(_CONTEXT_WORD.findall(sentence.lower())) - {form.lower()}
        for sentence, form in zip(sentences, block.usages["form"], strict=True)
    ]
    everywhere = Counter(word for context in contexts for word in context)
    labels, typicality, described = np.zeros(len(units), np.int64), np.zeros(len(units)), []
    for word, periods in block.groups.items():
        rows = np.r_[*periods.values()]
        labels[rows] = cluster(units[rows], STANDARDISED_THRESHOLD if block.is_standardised else MARKED_THRESHOLD)
        for sense in range(labels[rows].max() + 1):
            members = rows[labels[rows] == sense]
            typicality[members] = units[members] @ unit_rows(units[members].sum(axis=0))
            present = {
                period: members[(span.start <= members) & (members < span.stop)] for period, span in periods.items()
            }
            attested = (
                period for period, found in present.items() if len(set(documents[found])) >= MIN_SENSE_DOCUMENTS
            )
            first_seen = next(attested, None)
            context = _context_words(contexts, members, everywhere, len(contexts))
            for period, found in present.items():
                typical = sentences[found[typicality[found].argmax()]] if len(found) else None
                share = len(found) / (periods[period].stop - periods[period].start)
                described.append((word, sense + 1, period, len(found), share, first_seen, context, typical))
    return (
        pl.DataFrame(described, schema=_SENSE_SCHEMA, orient="row"),
        block.usages.select("word", "period", "row", sense=pl.Series(labels + 1), typicality=pl.Series(typicality)),
    )
