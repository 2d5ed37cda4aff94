"""Annotate a shard's documents, once per content."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lsc_platform.corpus.annotators.passages import Passage, mend_sentences, passages
from lsc_platform.runtime.batches import batched_by_weight
from lsc_platform.runtime.cache import Cache

_CHARACTERS_AT_ONCE = 2_000_000


def annotate_texts(texts: Sequence[tuple[str, Sequence[Passage]]], annotator: str, language: str) -> pl.DataFrame:
    """Tokens of the passages of several documents, each under its `key`, with offsets into the document."""
    keyed = [(key, passage) for key, found in texts for passage in found]
    batches = list(batched_by_weight(keyed, lambda each: len(each[1].text), _CHARACTERS_AT_ONCE)) or [[]]
    tokens = pl.concat(_annotate_batch(batch, annotator, language) for batch in batches)
    sentence = (pl.col("opens_sentence").cum_sum().over("key") - 1).cast(pl.UInt32)
    end = pl.col("start") + pl.col("form").str.len_chars()
    return tokens.select("key", sentence.alias("sentence"), "start", end.alias("end"), "form", "lemma", "pos")


def _annotate_batch(keyed: list[tuple[str, Passage]], annotator: str, language: str) -> pl.DataFrame:
    texts = [passage.text for _, passage in keyed]
    if annotator == "lookup":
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
    texts = [(keys[document], list(passages(text))) for document, text in documents.iter_rows()]
    cache.put(list(keys.values()), [annotate_texts(texts, annotator, language)])
