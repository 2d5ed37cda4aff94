"""The words nearest to a word within one period."""

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.sgns.model import Model
from lsc_platform.study.schema import Neighbours

# The search is quadratic, and past this rank words make poor neighbours anyway.
MAX_CANDIDATES = 30_000
_QUERIES_AT_ONCE = 512
_SCHEMA = pl.Schema({"word": pl.String, "rank": pl.Int64, "neighbour": pl.String, "cosine_similarity": pl.Float64})


def nearest_neighbours(
    model: Model, frequencies: pl.DataFrame, settings: Neighbours, words: list[str] | None = None
) -> pl.DataFrame:
    """Neighbours of `words`, or else of every word that is frequent enough to be a neighbour itself."""
    vocabulary = (
        model.vocabulary.with_row_index("row")
        .join(frequencies.select("word", "pos"), on="word", how="left", maintain_order="left")
        .with_columns(frequent=(pl.col("count") >= settings.min_count) & (pl.col("row") < MAX_CANDIDATES))
    )
    tables = [_SCHEMA.to_frame()]
    for group in vocabulary.partition_by("pos") if settings.same_pos else [vocabulary]:
        candidates = group.filter("frequent")
        queries = candidates if words is None else group.filter(pl.col("word").is_in(words))
        known = unit_rows(model.vectors[candidates["row"].to_numpy()])
        count = min(settings.count + 1, len(candidates))  # one more, as a word is nearest to itself
        for block in queries.iter_slices(_QUERIES_AT_ONCE) if count else ():
            cosines = unit_rows(model.vectors[block["row"].to_numpy()]) @ known.T
            nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
            found = pl.DataFrame(
                {
                    "word": block["word"].gather(np.repeat(np.arange(len(block)), count)),
                    "rank": 0,
                    "neighbour": candidates["word"].gather(nearest.ravel()),
                    "cosine_similarity": np.take_along_axis(cosines, nearest, axis=1).ravel(),
                }
            )
            tables.append(found.cast(_SCHEMA))
    return (
        pl.concat(tables)
        .filter(pl.col("word") != pl.col("neighbour"))
        .sort("word", "cosine_similarity", "neighbour", descending=[False, True, False])
        .with_columns(pl.col("cosine_similarity").round(4), rank=pl.int_range(1, pl.len() + 1).over("word"))
        .filter(pl.col("rank") <= settings.count)
    )
