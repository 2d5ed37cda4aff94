"""Cluster a word's usages into senses, and name the kind of change (Słowińska 2024, section 4.3)."""

import re
from collections import Counter
from typing import Any

import numpy as np
import polars as pl
import sklearn
from scipy import special, stats
from sklearn.cluster import AgglomerativeClustering

from lsc_platform.contextual.matrices import Block
from lsc_platform.contextual.metrics import KEY_SCHEMA
from lsc_platform.runtime.arrays import Array, unit_rows

# Groups further apart than this mean cosine distance are different senses. For standardised vectors
# it was chosen on dwug_en; for XL-Lexeme it is the thesis's threshold between same and different.
STANDARDISED_THRESHOLD, MARKED_THRESHOLD = 0.65, 0.5
MIN_SENSE_USAGES = 3
# A sense is absent from a period where its share is at most this part of its share in the other.
ABSENT_RATIO = 0.15
SIGNIFICANCE = 0.05
SENSE_CHANGES = ("sense gained", "sense lost", "sense gained and lost")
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
_CHANGE_SCHEMA: dict[str, Any] = KEY_SCHEMA | {
    "change": pl.String,
    "breadth": pl.String,
    "share_moved": pl.Float64,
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


def name_change(before: Array, after: Array) -> str:
    """From each sense's usages in two periods: gained or lost by Fisher's test, shifted by chi-squared."""
    used = (before + after) > 0
    before, after = before[used], after[used]
    if len(before) < 2:
        return "stable"

    def appears(absent: Array, present: Array) -> bool:
        is_absent = absent / absent.sum() <= ABSENT_RATIO * present / present.sum()
        if not is_absent.any():
            return False
        chance = stats.hypergeom.cdf(absent, absent.sum() + present.sum(), absent + present, absent.sum())
        return bool((is_absent & (chance < SIGNIFICANCE)).any())

    gained, lost = appears(before, after), appears(after, before)
    if gained or lost:
        return SENSE_CHANGES[2 if gained and lost else int(lost)]
    table = np.stack([before, after])
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    p_value = special.chdtrc(len(before) - 1, ((table - expected) ** 2 / expected).sum())
    return "distribution shifted" if p_value < SIGNIFICANCE else "stable"


def name_breadth(before: Array, after: Array) -> str:
    """Whether the mean distance among a period's usages grew or shrank by over two standard errors."""
    if min(len(before), len(after)) < 2 * MIN_SENSE_USAGES:
        return "unchanged"
    spreads = [1 - (units @ units.sum(axis=0) - 1) / (len(units) - 1) for units in (before, after)]
    growth = spreads[1].mean() - spreads[0].mean()
    error = 2 * np.sqrt(sum(each.var(ddof=1) / len(each) for each in spreads))  # of a mean over pairs
    return "unchanged" if abs(growth) <= 2 * error + 1e-6 else "widening" if growth > 0 else "narrowing"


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


def find_senses(block: Block) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Each sense in each period; each word's kind of change; each usage's sense and how typical it is."""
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
            first_seen = next(period for period, found in present.items() if len(found))
            context = _context_words(contexts, members, everywhere, len(contexts))
            for period, found in present.items():
                typical = sentences[found[typicality[found].argmax()]] if len(found) else None
                share = len(found) / (periods[period].stop - periods[period].start)
                described.append((word, sense + 1, period, len(found), share, first_seen, context, typical))
    changes = []
    for *key, earlier, later in block.comparisons():
        size = labels[np.r_[earlier, later]].max() + 1
        before, after = (np.bincount(labels[span], minlength=size) for span in (earlier, later))
        moved = np.abs(before / before.sum() - after / after.sum()).sum() / 2
        changes.append((*key, name_change(before, after), name_breadth(units[earlier], units[later]), moved))
    return (
        pl.DataFrame(described, schema=_SENSE_SCHEMA, orient="row"),
        pl.DataFrame(changes, schema=_CHANGE_SCHEMA, orient="row"),
        block.usages.select("word", "period", "row", sense=pl.Series(labels + 1), typicality=pl.Series(typicality)),
    )
