"""Sample a word's usages and fetch their sentences."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, read_block
from lsc_platform.corpus.token_table import shard_path
from lsc_platform.corpus.typography import plain_form, plain_spelling
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.store.artefacts import Artefacts

MAX_CONTEXT_CHARACTERS = 2_500
USAGE_INPUTS = ("corpus", "tokens", "word_ids")
_SPACES = str.maketrans("\n\r\t", "   ")
_SCHEMA = pl.Schema(
    {
        "row": pl.Int64,
        "sentence": pl.String,
        "start": pl.Int64,
        "end": pl.Int64,
        "form": pl.String,
        "document": pl.UInt32,
        "sentence_start": pl.Int64,
    }
)


def _mixed(values: Array) -> Array:
    """SplitMix64's finaliser. Unlike a library's hash, it is the same in every release."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(values ^ (values >> np.uint64(31)))


@dataclass(frozen=True)
class PeriodText:
    """One period's texts, tokens and word ids."""

    texts: Path
    tokens: Path
    ids: WordIds

    @classmethod
    def each(cls, artefacts: Artefacts) -> dict[str, "PeriodText"]:
        corpus, tokens, ids = (artefacts.by_period(name) for name in USAGE_INPUTS)
        return {period: cls(corpus[period].path, tokens[period].path, WordIds(ids[period].path)) for period in ids}

    def documents(self, *columns: str) -> pl.DataFrame:
        return pl.read_parquet(self.texts / "corpus.parquet", columns=list(columns), glob=False)

    def sample(self, words: Sequence[str], count: int, seed: int) -> pl.DataFrame:
        """Up to `count` random usages of each word, sorted by word.

        Every token draws a lot from the seed, its document's text and its place there, and the lowest
        lots win. So one word's sample never depends on which other words are asked for.
        """
        vocabulary = self.ids.words()
        groups = np.where(vocabulary.is_in(list(words)).to_numpy(), np.arange(len(vocabulary)), -1)
        drawn = self._draw(groups, count, seed)
        usages = self._fetch(drawn["row"].to_numpy())
        return (
            drawn.with_columns(word=vocabulary.gather(drawn["group"]))
            .join(usages, on="row")
            .sort("word", "lot")
            .select("word", *usages.columns[1:])
        )

    def background(self, count: int, seed: int, skip_most_frequent: int = 100) -> pl.DataFrame:
        """Random usages of any word but the commonest: a yardstick that no target list changes."""
        size = len(self.ids.words())
        groups = np.where(np.arange(size) >= min(skip_most_frequent, size // 10), 0, -1)
        return self._fetch(self._draw(groups, count, seed)["row"].to_numpy()).drop("row")

    def _draw(self, groups: Array, count: int, seed: int) -> pl.DataFrame:
        groups = np.append(groups, -1)  # where NO_WORD lands
        contents = np.array([int(content[:16], 16) for content in self.documents("content")["content"]], np.uint64)
        document_lots, document_starts = _mixed(contents ^ np.uint64(seed)), self.ids.starts("document")
        bar = np.full(len(groups), np.iinfo(np.uint64).max, np.uint64)
        best = pl.DataFrame(schema={"group": pl.Int64, "lot": pl.UInt64, "row": pl.Int64})
        for first in range(0, document_starts[-1], 4_000_000):
            group = groups[read_block(self.ids.ids_path, slice(first, first + 4_000_000))]
            rows, group = first + np.flatnonzero(group >= 0), group[group >= 0]
            document = np.searchsorted(document_starts, rows, side="right") - 1
            lots = _mixed(document_lots[document] + (rows - document_starts[document]).astype(np.uint64))
            new = pl.DataFrame({"group": group, "lot": lots, "row": rows}).filter(lots <= bar[group])
            best = pl.concat([best, new]).sort("lot", "row").filter(pl.int_range(pl.len()).over("group") < count)
            full = best.group_by("group").agg(pl.max("lot"), pl.len()).filter(len=count)
            bar[full["group"].to_numpy()] = full["lot"].to_numpy()
        return best

    def _fetch(self, rows: Array) -> pl.DataFrame:
        rows, shard_starts, sentence_starts = (
            np.sort(rows),
            self.ids.starts("shard"),
            self.ids.starts("sentence"),
        )
        found = [_SCHEMA.to_frame()]
        for number, wanted in enumerate(np.split(rows, np.searchsorted(rows, shard_starts[1:-1]))):
            if len(wanted):
                sentence = np.searchsorted(sentence_starts, wanted, side="right") - 1
                places = np.stack([wanted, sentence_starts[sentence], sentence_starts[sentence + 1] - 1])
                found.append(self._read_shard(number, wanted, places - shard_starts[number]))
        described = self.documents("document", "name", "date").rename({"name": "document_name"})
        return pl.concat(found).join(described, on="document", maintain_order="left")

    def _read_shard(self, number: int, rows: Array, places: Array) -> pl.DataFrame:
        tokens = pl.read_parquet(
            shard_path(self.tokens, number), columns=["document", "start", "end", "form"], glob=False
        )
        texts = dict(
            pl.read_parquet(shard_path(self.texts, number), columns=["document", "text"], glob=False).iter_rows()
        )
        target, first, last = places
        found = []
        for row, (document, start, end, form), begins, ends in zip(
            rows.tolist(),
            tokens[target].iter_rows(),
            tokens["start"][first],
            tokens["end"][last],
            strict=True,
        ):
            begins, ends = (
                max(begins, start - MAX_CONTEXT_CHARACTERS),
                min(ends, end + MAX_CONTEXT_CHARACTERS),
            )
            sentence = texts[document][begins:ends].translate(_SPACES)
            found.append((row, sentence, start - begins, end - begins, form, document, begins))
        return pl.DataFrame(found, schema=_SCHEMA, orient="row")


def plainly_spelt(usages: pl.DataFrame, language: str) -> pl.DataFrame:
    """The usages as an encoder reads them. A long s or a printer's hyphen would else tell the periods apart."""
    rows = []
    for sentence, start, end in usages.select("sentence", "start", "end").iter_rows():
        if plain_spelling(sentence, language) != sentence:
            left, right = plain_spelling(sentence[:start], language), plain_spelling(sentence[end:], language)
            target = plain_form(sentence[start:end], language)
            rows.append((left + target + right, len(left), len(left) + len(target)))
        else:
            rows.append((sentence, start, end))
    return pl.DataFrame(rows, schema={name: _SCHEMA[name] for name in ("sentence", "start", "end")}, orient="row")


def write_thesis_jsonl(usages: pl.DataFrame, path: Path) -> None:
    """The shape of Słowińska (2024), section 3.2.5. There, `last_index` is the target's last character."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for sentence, start, end, word in usages.select("sentence", "start", "end", "word").iter_rows():
            usage = {"sentence": sentence, "first_index": start, "last_index": end - 1, "lemma": word}
            file.write(json.dumps(usage, ensure_ascii=False) + "\n")
