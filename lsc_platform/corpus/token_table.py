"""The token table that both routes read, kept in shards of whole documents."""

from pathlib import Path
from typing import Any

import polars as pl

SHARD_CHARACTERS = 1_000_000
MAX_CONTEXT_CHARACTERS = 2_500  # of a sentence, on each side of a word

# A document's annotation, less the forms, which the offsets give.
OWN_TOKENS: dict[str, Any] = {
    "sentence": pl.UInt32,
    "start": pl.UInt32,
    "end": pl.UInt32,
    "lemma": pl.String,
    "pos": pl.String,
}
TOKEN_COLUMNS = ("document", "sentence", "start", "end", "form", "lemma", "pos")
# Spans of text, by document.
Stretches = dict[int, list[tuple[int, int]]]


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number:05}.parquet"


def shard_paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("shard-*.parquet"))
