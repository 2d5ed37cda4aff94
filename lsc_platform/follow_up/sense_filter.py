"""Keep the lines of a search that have one sense."""

from dataclasses import replace

import numpy as np
import polars as pl

from lsc_platform.concordance.searching import Search
from lsc_platform.contextual.inventory import Inventory
from lsc_platform.errors import UserError
from lsc_platform.follow_up.reading import Reading
from lsc_platform.follow_up.timelines import Timelines, follow

MOST_LINES = 20_000


def with_sense(found: Search, reading: Reading, word: str, sense: str, followed: Timelines | None = None) -> Search:
    """`sense` is a number or a name, as `lsc word` shows them. `followed` saves reading the word again."""
    if len(found.hits) > MOST_LINES:
        raise UserError(
            f"Senses are read for up to {MOST_LINES:,} lines, and not for {len(found.hits):,}. Filter by years."
        )
    own = reading.uses([word])
    hits = found.hits.select("row", "period").join(own, on="row", maintain_order="left")
    inventories, names = reading.known_senses(own)
    if inventories.is_empty():
        followed = followed or follow(reading, own)
        assert followed.new_senses
        inventories, names = followed.new_senses.inventories, followed.names
    asked = names.filter(
        (pl.col("sense").cast(pl.String) == sense) | (pl.col("name").str.to_lowercase() == sense.lower())
    )
    if asked.is_empty():
        known = "; ".join(f"{number} ({name or 'no name'})" for _, number, name in names.iter_rows())
        raise UserError(f'{word} has no sense "{sense}". Give the number or the name of one of: {known}.')
    senses = Inventory(inventories).assign(reading.encoder.vectors(hits))[0] if len(hits) else np.empty(0, np.int64)
    labelled = hits.with_columns(sense=pl.Series(senses, dtype=pl.Int64))
    return replace(found, hits=labelled.join(asked.drop("word"), on="sense", maintain_order="left"))
