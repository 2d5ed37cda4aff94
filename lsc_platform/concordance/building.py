"""Write the index from the shards of texts and tokens. Workers turn each shard into arrays, which are then joined."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, write_blocks
from lsc_platform.compute.work import Work
from lsc_platform.corpus.metadata_columns import with_metadata_columns
from lsc_platform.corpus.token_shards import respelt
from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.corpus.typography import plain_word
from lsc_platform.files.writing import scratch
from lsc_platform.lexicon.names import Wording
from lsc_platform.lexicon.phrases import CONTINUES_A_FORM

_TYPE = ["lemma", "form", "word", "extent", "read_as"]
_LONGEST_TOKEN = np.iinfo(np.uint16).max
_SHARDS_BETWEEN_MERGES = 25


class Part(NamedTuple):
    """The documents of one period, or with None of the other years."""

    period: str | None
    corpus: Path
    tokens: Path


def _in_bytes(text: bytes, characters: Array) -> Array:
    """Offsets in characters as offsets in the text's UTF-8."""
    if text.isascii():
        return characters
    opens_a_character = np.frombuffer(text, np.uint8) & 0xC0 != 0x80
    return np.asarray(np.append(np.flatnonzero(opens_a_character), len(text))[characters])


def _index_shard(texts: Path, shard: Path, wording: Wording, out: Path) -> pl.DataFrame:
    """Write the shard's arrays and types beside `out`, and give each of its documents' `rows`, `bytes` and `words`."""
    plain = pl.read_parquet(shard, glob=False)
    forms = respelt(plain["form"], plain_word, wording.language)
    tokens = wording.apply(plain).with_columns(
        plain["lemma"], form=pl.when(CONTINUES_A_FORM).then(pl.lit("")).otherwise(forms)
    )
    types = tokens.group_by(_TYPE, maintain_order=True).agg(count=pl.len().cast(pl.Int64))
    numbered = tokens.join(types.with_row_index("type"), on=_TYPE, nulls_equal=True, maintain_order="left")
    encoded = pl.read_parquet(texts, columns=["document", "text"], glob=False).cast({"text": pl.Binary})
    firsts = np.searchsorted(tokens["document"].to_numpy(), encoded["document"].to_numpy())
    own_spans = np.split(tokens.select("start", "end").to_numpy(), firsts[1:])
    spans = np.concatenate([_in_bytes(text, own) for text, own in zip(encoded["text"], own_spans, strict=True)])
    types.write_parquet(out.with_suffix(".parquet"))
    np.savez(
        out,
        tokens=numbered["type"].to_numpy(),
        offsets=spans[:, 0].astype(np.uint32),
        lengths=np.minimum(spans[:, 1] - spans[:, 0], _LONGEST_TOKEN).astype(np.uint16),
        text=np.frombuffer(b"".join(encoded["text"]), np.uint8),
        sentence_lengths=tokens.group_by("document", "sentence", maintain_order=True).len()["len"].to_numpy(),
    )
    counts = tokens.group_by("document").agg(rows=pl.len(), words=pl.count("word"))
    sizes = encoded.select("document", bytes=pl.col("text").bin.size())
    return (
        sizes.join(counts, on="document", how="left", maintain_order="left")
        .drop("document")
        .fill_null(0)
        .cast(pl.Int64)
    )


def _all_types(pieces: Sequence[Path]) -> pl.DataFrame:
    merged: list[pl.DataFrame] = []
    for first in range(0, len(pieces), _SHARDS_BETWEEN_MERGES):
        some = [
            pl.read_parquet(path.with_suffix(".parquet"), glob=False)
            for path in pieces[first:][:_SHARDS_BETWEEN_MERGES]
        ]
        merged = [pl.concat(merged + some).group_by(_TYPE).sum()]
    return merged[0].sort(_TYPE).with_row_index("type")


def _join(pieces: Sequence[Path], types: pl.DataFrame, sizes: pl.DataFrame, out: Path) -> None:
    def stored(name: str) -> Iterator[Array]:
        for path in pieces:
            with np.load(path) as arrays:
                yield arrays[name]

    def renumbered() -> Iterator[Array]:
        for path, tokens in zip(pieces, stored("tokens"), strict=True):
            own = pl.read_parquet(path.with_suffix(".parquet"), glob=False)
            yield own.join(types, on=_TYPE, nulls_equal=True, maintain_order="left")["type"].to_numpy()[tokens]

    rows = (int(sizes["rows"].sum()),)
    write_blocks(out / "tokens.npy", rows, np.uint32, renumbered())
    write_blocks(out / "offsets.npy", rows, np.uint32, stored("offsets"))
    write_blocks(out / "lengths.npy", rows, np.uint16, stored("lengths"))
    write_blocks(out / "text.npy", (int(sizes["bytes"].sum()),), np.uint8, stored("text"))
    np.save(out / "sentence_starts.npy", np.cumsum(np.concatenate([[0], *stored("sentence_lengths")]), dtype=np.int64))
    np.save(out / "document_starts.npy", np.cumsum([0, *sizes["rows"]], dtype=np.int64))


def write_index(work: Work, parts: Sequence[Part], wording: Wording, out: Path) -> dict[str, pl.DataFrame]:
    """Write the arrays to `out`, and return the tables that belong beside them."""
    shards = [pair for part in parts for pair in zip(shard_paths(part.corpus), shard_paths(part.tokens), strict=True)]
    with scratch(out) as folder:
        folder.mkdir()
        pieces = [folder / f"{number}.npz" for number in range(len(shards))]
        calls = [partial(_index_shard, *pair, wording, piece) for pair, piece in zip(shards, pieces, strict=True)]
        sizes = pl.concat(work.map("indexing", calls))
        types = _all_types(pieces)
        _join(pieces, types, sizes, out)
    listed = pl.concat(
        pl.read_parquet(part.corpus / "corpus.parquet", glob=False).with_columns(period=pl.lit(part.period, pl.String))
        for part in parts
    )
    documents = listed.select(
        "period",
        "name",
        "date",
        "year",
        "content",
        document=pl.int_range(pl.len()),
        number="document",
        whole=pl.struct("period", "whole").rle_id(),
        words=sizes["words"],
        first_byte=sizes["bytes"].cum_sum() - sizes["bytes"],
    )
    metadata = with_metadata_columns(listed.select(pl.int_range(pl.len()).alias("document"), "metadata"))
    return {"types": types, "documents": documents, "metadata": metadata}
