"""Put a shard of the token table together, from the source's own tokens and the annotation cache."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.corpus.annotators.passages import passages
from lsc_platform.corpus.token_table import OWN_TOKENS, TOKEN_COLUMNS, Stretches
from lsc_platform.corpus.typography import plain_form, plain_word
from lsc_platform.store.cache import CacheIndex


def bare_stretches(text: str, starts: list[int]) -> list[tuple[int, int]]:
    """The passages with words in which the source has marked no token."""
    spans = [(each.offset, each.offset + len(each.text)) for each in passages(text) if any(map(str.isalpha, each.text))]
    tokens_before = np.searchsorted(starts, np.array(spans, dtype=np.int64).reshape(-1, 2))
    return [span for span, (first, last) in zip(spans, tokens_before, strict=True) if first == last]


def find_bare(shard: Path) -> Stretches:
    """The bare stretches of each document that has any."""
    documents = pl.read_parquet(shard, columns=["document", "text", "start"])
    found = {document: bare_stretches(text, starts) for document, text, starts in documents.iter_rows()}
    return {document: spans for document, spans in found.items() if spans}


class Written(NamedTuple):
    tokens: int
    from_annotator: int
    missed: int  # those of the annotator's whose offsets miss their form


def write_tokens(
    shard: Path,
    target: Path,
    index: CacheIndex,
    keys: dict[int, str],
    bare: Stretches | None,
    repeats: pl.DataFrame,
    language: str,
) -> Written:
    """Write a token shard, less the tokens of `repeats`, with its lemmas in the spelling that is counted.

    With `bare`, the source's own tokens are kept and the annotator's fill only those stretches.
    """
    documents = pl.read_parquet(shard)
    texts = dict(documents.select("document", "text").iter_rows())
    frames = []
    if keys:
        numbers = pl.LazyFrame({"document": pl.Series(list(keys), dtype=pl.UInt32), "key": list(keys.values())})
        frames.append(index.scan(keys.values()).join(numbers, on="key").select(TOKEN_COLUMNS).collect())
    if bare is not None:
        spans = [(document, *span) for document, each in bare.items() for span in each]
        frames = [frame.filter(_lies_within(frame, spans)) for frame in frames]
        own = documents.filter(pl.col("start").list.len() > 0).select("document", *OWN_TOKENS).explode(list(OWN_TOKENS))
        frames.append(own.with_columns(form=respelt(_slices(own, texts), plain_form, language)).select(TOKEN_COLUMNS))
    frames = [frame.filter(~_lies_within(frame, repeats.rows())) for frame in frames]
    origins = [frame.with_columns(origin=number) for number, frame in enumerate(frames)]
    tokens = pl.concat(origins).sort("document", "start", maintain_order=True)
    sentence = pl.struct("origin", "sentence").rle_id().over("document").cast(pl.UInt32)
    tokens = tokens.with_columns(sentence=sentence, lemma=respelt(tokens["lemma"], plain_word, language))
    tokens.select(TOKEN_COLUMNS).rechunk().write_parquet(target)
    annotated = frames[0] if keys else tokens.clear()
    return Written(len(tokens), len(annotated), missed_forms(_slices(annotated, texts), annotated["form"], language))


def respelt(texts: pl.Series, respell: Callable[[str, str], str], language: str) -> pl.Series:
    distinct = texts.unique()
    return texts.replace(distinct, pl.Series([respell(text, language) for text in distinct], dtype=pl.String))


def missed_forms(spans: pl.Series, forms: pl.Series, language: str) -> int:
    """How many spans of the exact text have other letters than the plain forms that they stand for."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, plain_form(text, language)))

    differing = pl.DataFrame({"span": spans, "form": forms}).filter(pl.col("span") != pl.col("form"))
    pairs = differing.group_by("span", "form").len().iter_rows()
    # A ligature may be cut between two tokens, and then each has the whole of it.
    return sum(count for span, form, count in pairs if letters(form) not in letters(span))


def _slices(tokens: pl.DataFrame, texts: dict[int, str]) -> pl.Series:
    places = zip(*(tokens[name].to_list() for name in ("document", "start", "end")), strict=True)
    return pl.Series([texts[document][start:end] for document, start, end in places], dtype=pl.String)


def _lies_within(tokens: pl.DataFrame, spans: Sequence[tuple[int, ...]]) -> Array:
    """Whether each token starts in one of the spans (document, start, end), which may overlap."""
    documents, starts, ends = np.array(spans, np.int64).reshape(-1, 3).T
    places = (tokens["document"].to_numpy().astype(np.int64) << 32) + tokens["start"].to_numpy()
    begun, ended = (np.searchsorted(np.sort((documents << 32) + edges), places, "right") for edges in (starts, ends))
    return np.asarray(begun > ended)
