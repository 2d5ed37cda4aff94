"""A language's tokens and texts as flat arrays, which are mapped into memory and never loaded.

A *type* is a distinct combination of form, lemma and word. A *row* is a token's place in the whole corpus.
A contraction has a row for each of its words, and all but the first have an empty form.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.corpus.token_table import MAX_CONTEXT_CHARACTERS

SPAN = 5  # tokens on each side that are near
_ROWS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Index:
    folder: Path

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Index, (self.folder,)  # a worker maps the files for itself

    def _array(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def _table(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.folder / f"{name}.parquet", glob=False)

    @cached_property
    def types(self) -> pl.DataFrame:
        """`type`, `form`, `lemma`, `word` and `count`, with the `extent` and `read_as` of the user's own words."""
        return self._table("types")

    @cached_property
    def documents(self) -> pl.DataFrame:
        """`document` numbers them here, and `number` within their `period`, which is null for the other years."""
        return self._table("documents")

    @cached_property
    def metadata(self) -> pl.DataFrame:
        """A row for each `document`, with a column for each key."""
        return self._table("metadata")

    @cached_property
    def tokens(self) -> Array:
        """Each row's type."""
        return self._array("tokens")

    def starts(self, unit: str) -> Array:
        """The first row of each "sentence" or "document", and then the number of rows."""
        return self._array(f"{unit}_starts")

    def document_of(self, rows: Array) -> Array:
        return np.searchsorted(self.starts("document"), rows, side="right") - 1

    def sentence_around(self, rows: Array) -> tuple[Array, Array]:
        """The first row of each one's sentence, and the row after its last."""
        starts = self.starts("sentence")
        sentence = np.searchsorted(starts, rows, side="right") - 1
        return starts[sentence], starts[sentence + 1]

    def marking(self, types: pl.Series) -> Array:
        """For every type, whether it is one of these."""
        is_marked = np.zeros(len(self.types), bool)
        is_marked[types.to_numpy()] = True
        return is_marked

    def rows_of(self, types: pl.Series) -> Array:
        """In order. Types are numbered by lemma, so comparing with the ends of their range rules out most rows."""
        if types.is_empty():
            return np.empty(0, np.int64)
        is_wanted, lowest, highest = self.marking(types), types.to_numpy().min(), types.to_numpy().max()
        found = []
        for first in range(0, len(self.tokens), _ROWS_AT_ONCE):
            block = self.tokens[first : first + _ROWS_AT_ONCE]
            near = np.flatnonzero(block - lowest <= highest - lowest)  # lower numbers wrap round
            found.append(first + near[is_wanted[block[near]]])
        return np.concatenate(found)

    def uses_at(self, rows: Array) -> pl.DataFrame:
        """`word`, `row`, `document`, `extent` and `read_as` of the tokens in these rows."""
        types = self.types.select("word", "extent", "read_as")[self.tokens[rows]]
        return types.with_columns(row=rows, document=self.document_of(rows))

    def uses_of(self, words: Sequence[str]) -> pl.DataFrame:
        return self.uses_at(self.rows_of(self.types.filter(pl.col("word").is_in(list(words)))["type"]))

    def blocks_of(self, documents: pl.Series) -> Iterator[Array]:
        """The types of these documents' tokens, a stretch at a time."""
        is_chosen = np.isin(np.arange(len(self.documents)), documents.to_numpy())
        edges = self.starts("document")[np.flatnonzero(np.diff(is_chosen, prepend=False, append=False))]
        for first, end in edges.reshape(-1, 2).tolist():
            for start in range(first, end, _ROWS_AT_ONCE):
                yield self.tokens[start : min(start + _ROWS_AT_ONCE, end)]

    def word_counts(self, documents: pl.Series) -> pl.DataFrame:
        """Each `word`'s `count` in these documents."""
        counts = np.zeros(len(self.types), np.int64)
        for block in self.blocks_of(documents):
            np.add.at(counts, block, 1)
        counted = self.types.select("word", count=counts).filter(pl.col("word").is_not_null(), pl.col("count") > 0)
        return counted.group_by("word").sum().sort(-pl.col("count"), "word")

    def around(self, uses: pl.DataFrame) -> tuple[Array, Array]:
        """For each use, the types of the tokens near it, and whether each of those lies within its sentence."""
        rows, extents = uses["row"].to_numpy()[:, None], uses["extent"].to_numpy()[:, None]
        near = np.hstack([rows + np.arange(-SPAN, 0), rows + extents + np.arange(SPAN)])
        first, end = self.sentence_around(rows)
        return self.tokens[near.clip(0, len(self.tokens) - 1)], (near >= first) & (near < end)

    def company(self, uses: pl.DataFrame) -> pl.DataFrame:
        """Each `word` near each use, with the use's number as `usage`."""
        types, is_inside = self.around(uses)
        near = pl.DataFrame({"usage": np.nonzero(is_inside)[0], "word": self.types["word"].gather(types[is_inside])})
        return near.drop_nulls("word")

    def quote(self, uses: pl.DataFrame) -> pl.DataFrame:
        """Each use's sentence, as `left`, `match` and `right`."""
        rows, starts, lengths = uses["row"].to_numpy(), self._array("offsets"), self._array("lengths")
        last, (first, end) = rows + uses["extent"].to_numpy() - 1, self.sentence_around(rows)
        base = self.documents["first_byte"].to_numpy()[uses["document"].to_numpy()]
        opens, closes = base + starts[rows], base + starts[last] + lengths[last]
        most = 4 * MAX_CONTEXT_CHARACTERS  # bytes
        begins = np.maximum(base + starts[first], opens - most)
        ends = np.clip(base + starts[end - 1] + lengths[end - 1], closes, closes + most)
        text = self._array("text").data

        def cut(firsts: Array, lasts: Array) -> pl.Series:
            spans = zip(firsts.tolist(), lasts.tolist(), strict=True)
            return pl.Series([str(text[start:stop], "utf-8", "ignore") for start, stop in spans], dtype=pl.String)

        parts = pl.DataFrame({"left": cut(begins, opens), "match": cut(opens, closes), "right": cut(closes, ends)})
        left, right = pl.col("left").str.tail(MAX_CONTEXT_CHARACTERS), pl.col("right").str.head(MAX_CONTEXT_CHARACTERS)
        return parts.select(left, "match", right).select(pl.all().str.replace_all(r"[\n\r\t]", " "))

    def usages(self, uses: pl.DataFrame) -> pl.DataFrame:
        """The uses with `sentence`, `start` and `end`, as an encoder takes them, and with their documents' dates."""
        start = pl.col("left").str.len_chars().cast(pl.Int64)
        spans = self.quote(uses).select(
            sentence=pl.concat_str("left", "match", "right"), start=start, end=start + pl.col("match").str.len_chars()
        )
        described = self.documents.select("period", "year", "date", "whole", document_name="name")[uses["document"]]
        return uses.hstack(spans).hstack(described.drop(uses.columns, strict=False))
