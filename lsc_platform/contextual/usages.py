"""Sample a word's usages and fetch their sentences."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.concordance.index import SPAN
from lsc_platform.contextual.lots import NOT_WANTED, Lottery
from lsc_platform.corpus.metadata_columns import with_metadata_columns
from lsc_platform.corpus.token_table import MAX_CONTEXT_CHARACTERS, shard_path
from lsc_platform.corpus.typography import plain_form, plain_spelling
from lsc_platform.lexicon.word_ids import NO_WORD, WordIds
from lsc_platform.store.artefacts import Artefacts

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


@dataclass(frozen=True)
class PeriodText:
    """One period's texts, tokens and word ids."""

    texts: Path
    tokens: Path
    ids: WordIds

    @classmethod
    def each(cls, artefacts: Artefacts) -> dict[str, PeriodText]:
        corpus, tokens, ids = (artefacts.by_period(name) for name in USAGE_INPUTS)
        return {period: cls(corpus[period].path, tokens[period].path, WordIds(ids[period].path)) for period in ids}

    def documents(self, *columns: str) -> pl.DataFrame:
        return pl.read_parquet(self.texts / "corpus.parquet", columns=list(columns), glob=False)

    def draw(self, plan: pl.DataFrame, seed: int, by_sentence: bool = False) -> pl.DataFrame:
        """`word` and token `row` of up to `count` random usages of each word of the plan, after its first `skip`."""
        planned = self.ids.words().to_frame().join(plan, on="word", how="left", maintain_order="left")
        ends = (planned["skip"] + planned["count"]).fill_null(0).to_numpy()
        groups = np.where(ends > 0, np.arange(len(planned)), NOT_WANTED)
        drawn = self._lottery(seed, by_sentence).draw(groups, ends)
        drawn = drawn.hstack(planned.select("word", "skip")[drawn["group"]])
        drawn = drawn.filter(pl.int_range(pl.len()).over("word") >= pl.col("skip"))
        return drawn.sort("word", "lot", "row").select("word", "row")

    def company(self, drawn: pl.DataFrame) -> pl.DataFrame:
        """The `word` and `row` of the words near each drawn usage in its sentence, with that `usage`'s number."""
        rows, starts = drawn["row"].to_numpy()[:, None], self.ids.starts("sentence")
        sentence, around = np.searchsorted(starts, rows, side="right") - 1, rows + np.arange(-SPAN, SPAN + 1)
        is_inside = (around >= starts[sentence]) & (around < starts[sentence + 1])
        near = pl.DataFrame(
            {"usage": np.nonzero(is_inside)[0], "row": around[is_inside], "id": self.ids.ids()[around[is_inside]]}
        ).filter(pl.col("id") != NO_WORD)
        return near.select("usage", "row", word=self.ids.words().gather(near["id"]))

    def metadata(self) -> pl.DataFrame:
        """Each `document`'s metadata, as columns."""
        return with_metadata_columns(self.documents("document", "metadata"))

    def fetch(self, drawn: pl.DataFrame) -> pl.DataFrame:
        """The drawn usages with their sentences and documents."""
        return drawn.join(self._fetch(drawn["row"].to_numpy()), on="row", maintain_order="left").drop("row")

    def background(self, count: int, seed: int, skip_most_frequent: int = 100) -> pl.DataFrame:
        """Random usages of any word but the commonest, which no target list changes."""
        size = len(self.ids.words())
        groups = np.where(np.arange(size) >= min(skip_most_frequent, size // 10), 0, NOT_WANTED)
        return self._fetch(self._lottery(seed).draw(groups, np.array([count]))["row"].to_numpy()).drop("row")

    def _lottery(self, seed: int, by_sentence: bool = False) -> Lottery:
        return Lottery(self.ids, self.documents("content")["content"].to_list(), seed, by_sentence)

    def _fetch(self, rows: Array) -> pl.DataFrame:
        rows, shard_starts, sentence_starts = (
            np.sort(rows),
            self.ids.starts("shard"),
            self.ids.starts("sentence"),
        )
        found, merged = [_SCHEMA.to_frame()], self.ids.merged()
        for number, wanted in enumerate(np.split(rows, np.searchsorted(rows, shard_starts[1:-1]))):
            if len(wanted):
                sentence = np.searchsorted(sentence_starts, wanted, side="right") - 1
                extents = pl.Series(wanted).replace_strict(merged["row"], merged["extent"], default=1).to_numpy()
                places = np.stack(
                    [wanted, wanted + extents - 1, sentence_starts[sentence], sentence_starts[sentence + 1] - 1]
                )
                found.append(self._read_shard(number, wanted, places - shard_starts[number]))
        described = self.documents("document", "name", "date").rename({"name": "document_name"})
        usages = pl.concat(found).join(described, on="document", maintain_order="left")
        return usages.join(merged.drop("extent"), on="row", how="left", maintain_order="left")

    def _read_shard(self, number: int, rows: Array, places: Array) -> pl.DataFrame:
        tokens = pl.read_parquet(
            shard_path(self.tokens, number), columns=["document", "start", "end", "form"], glob=False
        )
        texts = dict(
            pl.read_parquet(shard_path(self.texts, number), columns=["document", "text"], glob=False).iter_rows()
        )
        target, target_last, first, last = places
        targets = tokens[target].with_columns(end=tokens["end"][target_last], is_phrase=target_last > target)
        found = []
        for row, (document, start, end, form, is_phrase), begins, ends in zip(
            rows.tolist(), targets.iter_rows(), tokens["start"][first], tokens["end"][last], strict=True
        ):
            begins, ends = (
                max(begins, start - MAX_CONTEXT_CHARACTERS),
                min(ends, end + MAX_CONTEXT_CHARACTERS),
            )
            sentence = texts[document][begins:ends].translate(_SPACES)
            form = " ".join(texts[document][start:end].split()) if is_phrase else form
            found.append((row, sentence, start - begins, end - begins, form, document, begins))
        return pl.DataFrame(found, schema=_SCHEMA, orient="row")


def plainly_spelt(usages: pl.DataFrame, language: str) -> pl.DataFrame:
    """The usages as an encoder reads them. A long s or a printer's hyphen would else tell the periods apart."""
    rows, respelt = [], {each for each in usages["sentence"].unique() if plain_spelling(each, language) != each}
    spans = usages.select("sentence", "start", "end", usages.get_column("read_as", default=None))
    for sentence, start, end, read_as in spans.iter_rows():
        if read_as or sentence in respelt:
            left, right = plain_spelling(sentence[:start], language), plain_spelling(sentence[end:], language)
            target = read_as or plain_form(sentence[start:end], language)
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
