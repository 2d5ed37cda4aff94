"""Annotate a shard's documents, once per content."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lsc_platform.compute.batches import batched_by_weight
from lsc_platform.corpus.annotators.passages import Passage, mend_sentences, passages
from lsc_platform.corpus.annotators.segmenters import SEGMENTERS, segment
from lsc_platform.corpus.edited_text import EditedText
from lsc_platform.corpus.typography import plain_text
from lsc_platform.store.cache import Cache

_CHARACTERS_AT_ONCE = 2_000_000


def annotate_texts(texts: Sequence[tuple[str, str]], annotator: str, language: str) -> pl.DataFrame:
    """Tokens of several documents, each under its `key`. Forms are plain, and offsets are into the exact text."""
    plain = {key: plain_text(text, language) for key, text in texts}
    keyed = [(key, passage) for key, each in plain.items() for passage in passages(each.text)]
    batches = list(batched_by_weight(keyed, lambda each: len(each[1].text), _CHARACTERS_AT_ONCE)) or [[]]
    tokens = pl.concat(_annotate_batch(batch, annotator, language) for batch in batches)
    tokens = tokens.select(
        "key",
        (pl.col("opens_sentence").cum_sum().over("key") - 1).cast(pl.UInt32).alias("sentence"),
        "start",
        (pl.col("start") + pl.col("form").str.len_chars()).alias("end"),
        "form",
        "lemma",
        "pos",
    )
    return _with_original_offsets(tokens, plain)


def _with_original_offsets(tokens: pl.DataFrame, plain: dict[str, EditedText]) -> pl.DataFrame:
    starts, ends = tokens["start"].to_numpy().copy(), tokens["end"].to_numpy().copy()
    first = 0
    for count, key in tokens["key"].rle().struct.unnest().iter_rows():
        rows = slice(first, first + count)
        starts[rows], ends[rows] = plain[key].original_spans(starts[rows], ends[rows])
        first += count
    return tokens.with_columns(start=starts, end=ends)


def _annotate_batch(keyed: list[tuple[str, Passage]], annotator: str, language: str) -> pl.DataFrame:
    texts = [passage.text for _, passage in keyed]
    if language in SEGMENTERS and annotator in ("lookup", "blank:xx"):
        tokens = segment(texts, language, lemmatise=annotator == "lookup")
    elif annotator == "lookup":
        from lsc_platform.corpus.annotators import lookup

        tokens = lookup.annotate(texts, language)
    else:
        from lsc_platform.corpus.annotators import spacy_pipeline

        tokens = spacy_pipeline.annotate(texts, annotator)
    keys = pl.Series([key for key, _ in keyed], dtype=pl.String)
    offsets = pl.Series([passage.offset for _, passage in keyed], dtype=pl.UInt32)
    return mend_sentences(tokens, language).with_columns(
        key=keys.gather(tokens["passage"]), start=tokens["start"] + offsets.gather(tokens["passage"])
    )


def annotate_into(cache: Cache, shard: Path, keys: dict[int, str], annotator: str, language: str) -> None:
    """Annotate the documents numbered in `keys` and store their tokens."""
    documents = pl.read_parquet(shard, columns=["document", "text"]).filter(pl.col("document").is_in(list(keys)))
    texts = [(keys[document], text) for document, text in documents.iter_rows()]
    cache.put(list(keys.values()), [annotate_texts(texts, annotator, language)])
