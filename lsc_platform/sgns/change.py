"""How far each word's vector moved between periods."""

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.sgns.model import Model
from lsc_platform.study.periods import compared_pairs


def cosine_change(aligned: dict[str, Model]) -> pl.DataFrame:
    """Cosine similarity for the words that are in both models of a pair, least similar first."""
    tables = []
    for earlier, later in compared_pairs(list(aligned)):
        words, before, after = aligned[earlier].shared_with(aligned[later])
        cosines = np.einsum("ij,ij->i", unit_rows(before), unit_rows(after)).astype(np.float64)
        tables.append(
            words.select(
                "word",
                pl.lit(earlier).alias("period_from"),
                pl.lit(later).alias("period_to"),
                pl.Series("cosine_similarity", cosines.clip(-1, 1)),
                "count_from",
                "count_to",
            ).sort("cosine_similarity", "word")
        )
    return pl.concat(tables)
