"""Cluster a word's usages into senses, and name the kind of change (Słowińska 2024, section 4.3)."""

import numpy as np
import polars as pl

from lsc_platform.contextual.metrics import KEY_SCHEMA
from lsc_platform.runtime.arrays import Array

MAX_SENSES = 6
MIN_SENSE_SHARE = 0.1
SPLIT_GAP = 0.1
SIGNIFICANCE = 0.05
_CONTEXT_WORDS = 6
_TYPICAL_USAGES = 2
_LABELLING_SCHEMA = pl.Schema(
    {
        **KEY_SCHEMA,
        "change": pl.String,
        "breadth": pl.String,
        "senses_from": pl.Int64,
        "senses_to": pl.Int64,
        "share_moved": pl.Float64,
    }
)
_SENSE_SCHEMA = pl.Schema(
    {"word": pl.String, "sense": pl.Int64, "period": pl.String, "usages": pl.Int64, "share": pl.Float64, "first_seen_in_corpus": pl.String, "context_words": pl.String, "typical_sentence": pl.String}
)  # fmt: skip


def cluster(vectors: Array) -> Array:
    return np.zeros(len(vectors), np.int64)
