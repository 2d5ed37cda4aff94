"""Put a shard of the token table together, from the source's own tokens and the annotation cache."""

from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.corpus.annotators.passages import passages
from lsc_platform.corpus.token_table import OWN_TOKENS, TOKEN_COLUMNS
from lsc_platform.runtime.cache import CacheIndex


def bare_stretches(text: str, starts: list[int]) -> list[tuple[int, int]]:
    """The passages with words in which the source has marked no token."""
    spans = [(each.offset, each.offset + len(each.text)) for each in passages(text) if any(map(str.isalpha, each.text))]
    tokens_before = np.searchsorted(starts, np.array(spans, dtype=np.int64).reshape(-1, 2))
    return [span for span, (first, last) in zip(spans, tokens_before, strict=True) if first == last]


def find_bare(shard: Path) -> dict[int, list[tuple[int, int]]]:
    """The bare stretches of each document that has any."""
    documents = pl.read_parquet(shard, columns=["document", "text", "start"])
    found = {document: bare_stretches(text, starts) for document, text, starts in documents.iter_rows()}
    return {document: spans for document, spans in found.items() if spans}


def write_tokens(
    shard: Path,
    target: Path,
    index: CacheIndex,
    keys: dict[int, str],
    bare: dict[int, list[tuple[int, int]]] | None,
) -> tuple[int, int]:
    """Write a token shard; return its tokens, and how many of them their offsets miss.

    With `bare`, the source's own tokens are kept and the annotator's fill only those stretches.
    """
    documents = pl.read_parquet(shard)
    texts = dict(documents.select("document", "text").iter_rows())
    frames = []
    if keys:
        numbers = pl.LazyFrame({"document": pl.Series(list(keys), dtype=pl.UInt32), "key": list(keys.values())})
        frames.append(index.scan(keys.values()).join(numbers, on="key").select(TOKEN_COLUMNS).collect())
    if bare is not None:
        frames = [_within(frame, bare) for frame in frames]
        own = documents.filter(pl.col("start").list.len() > 0).select("document", *OWN_TOKENS).explode(list(OWN_TOKENS))
        frames.append(own.with_columns(form=_slices(own, texts)).select(TOKEN_COLUMNS))
    origins = [frame.with_columns(origin=number) for number, frame in enumerate(frames)]
    tokens = pl.concat(origins).sort("document", "start", maintain_order=True)
    sentence = pl.struct("origin", "sentence").rle_id().over("document").cast(pl.UInt32)
    tokens = tokens.with_columns(sentence=sentence).select(TOKEN_COLUMNS).rechunk()
    tokens.write_parquet(target)
    annotated = frames[0] if keys else tokens.clear()
    return len(tokens), int((_slices(annotated, texts).str.replace_all(r"\s", " ") != annotated["form"]).sum())


def _slices(tokens: pl.DataFrame, texts: dict[int, str]) -> pl.Series:
    places = zip(*(tokens[name].to_list() for name in ("document", "start", "end")), strict=True)
    return pl.Series([texts[document][start:end] for document, start, end in places], dtype=pl.String)


def _within(tokens: pl.DataFrame, stretches: dict[int, list[tuple[int, int]]]) -> pl.DataFrame:
    edges = [(document << 32) + edge for document in sorted(stretches) for span in stretches[document] for edge in span]
    places = (tokens["document"].to_numpy().astype(np.int64) << 32) + tokens["start"].to_numpy()
    return tokens.filter(np.searchsorted(edges, places, side="right") % 2 == 1)
