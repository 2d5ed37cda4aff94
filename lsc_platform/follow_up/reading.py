"""A language's index together with what the study has learnt: its readers, and its words' senses."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.work import Work
from lsc_platform.concordance.index import Index
from lsc_platform.concordance.queries import find
from lsc_platform.contextual.inventory import Inventory
from lsc_platform.contextual.labelled import Labelled
from lsc_platform.contextual.matrices import Block, stored_geometry
from lsc_platform.contextual.naming import name_senses
from lsc_platform.contextual.senses import find_senses
from lsc_platform.contextual.settling import study_checkpoint
from lsc_platform.corpus.catalogue import OTHER_YEARS
from lsc_platform.follow_up.drawing import Drawing
from lsc_platform.follow_up.readers import CompanyReader, EncoderReader, Reader
from lsc_platform.lexicon.words import match_words
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Study

NAMES = pl.Schema({"word": pl.String, "sense": pl.Int64, "name": pl.String})


class NewSenses(NamedTuple):
    """Of words that the table `senses` lacks."""

    inventories: pl.DataFrame
    shares: pl.DataFrame  # as in that table


class Sensed(NamedTuple):
    usages: pl.DataFrame  # with `sense` and `typicality`
    names: pl.DataFrame
    new: NewSenses | None


@dataclass(frozen=True)
class Reading:
    work: Work
    study: Study
    language: str
    inputs: Artefacts

    @cached_property
    def index(self) -> Index:
        return Index(self.inputs.one("concordance").path)

    @cached_property
    def drawing(self) -> Drawing:
        return Drawing(self.index, self.study.seed, bool(self.study.contextual and self.study.contextual.is_sense))

    @cached_property
    def encoder(self) -> EncoderReader:
        checkpoint, (_, scaling) = study_checkpoint(self.study, self.work.folder), stored_geometry(self.inputs)
        return EncoderReader(self.index, self.work, checkpoint, base_code(self.language), scaling)

    @property
    def company(self) -> CompanyReader:
        return CompanyReader.of(self.index, self.inputs)

    @property
    def reader(self) -> Reader:
        """The encoder, unless the study has only SGNS."""
        return self.encoder if self.study.contextual else self.company

    @property
    def can_read(self) -> bool:
        """Whether the stored results have what the study's reader needs, from the encoder that it has now."""
        if not self.study.contextual:
            return "aligned_sgns" in self.inputs
        if "senses" not in self.inputs or not self.inputs.one("senses").table_path("inventories").exists():
            return False
        noted, checkpoint = self.inputs.all("usage_matrices")[0].facts, self.encoder.checkpoint
        return (noted["revision"], noted["precision"]) == (checkpoint.release, checkpoint.precision)

    def uses(self, entries: list[str]) -> pl.DataFrame:
        """Of the word that each entry most likely means or, if it is none, of its matches as a query."""
        words = self.index.types.drop_nulls("word").group_by("word").agg(pl.min("lemma"), pl.sum("count"))
        meant = match_words(entries, words.sort(-pl.col("count"), "word"))
        uses = self.index.uses_of([found[0] for found in meant.values() if found])
        queried = (find(self.index, entry, base_code(self.language)) for entry, found in meant.items() if not found)
        return pl.concat([uses, *(hits.select(uses.columns) for hits in queried)])

    @cached_property
    def _labelled(self) -> Labelled | None:
        return Labelled.stored(self.inputs, self.encoder.scaling)

    def known_senses(self, words: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The stored inventories of these words, and their senses' names."""
        names = [self.inputs.table("senses").select(NAMES.names())]
        if self._labelled:  # a sense of the user's counts even if the study's sample has none of it
            names.append(self._labelled.table_of_names())
        inventories = self.inputs.table("senses", "inventories").join(
            words, on="word", how="semi", maintain_order="left"
        )
        return inventories, _once_each(pl.concat(names).join(words, on="word", how="semi"))

    def with_senses(self, usages: pl.DataFrame, vectors: Array) -> Sensed:
        """A word of the table `senses` keeps those. Another's are found here, by its labels or by clustering."""
        inventories, names = self.known_senses(usages)
        unknown = usages.with_row_index("at").join(inventories, on="word", how="anti", maintain_order="left")
        new = self._find_senses(unknown, vectors) if len(unknown) else None
        if new:
            inventories = pl.concat([inventories, new.inventories])
            names = _once_each(pl.concat([names, new.shares.select(NAMES.names())]))
        senses, typicality = np.zeros(len(usages), np.int64), np.zeros(len(usages))
        for (word,), own in inventories.group_by("word"):
            rows = np.flatnonzero(usages["word"] == word)
            senses[rows], typicality[rows] = Inventory(own).assign(vectors[rows])
        return Sensed(usages.with_columns(sense=senses, typicality=typicality), names, new)

    def _find_senses(self, usages: pl.DataFrame, vectors: Array) -> NewSenses:
        periods = [*self.inputs.by_period("frequencies"), OTHER_YEARS]
        usages = usages.with_columns(pl.col("period").fill_null(OTHER_YEARS), unit="whole")
        usages = usages.sort("word", pl.col("period").cast(pl.Enum(periods)), maintain_order=True)
        company = self.index.company(usages).with_columns(period=pl.lit(usages["period"]).gather(pl.col("usage")))
        numbered = usages.drop("at").with_columns(row=pl.int_range(pl.len()))
        found = find_senses(
            Block(numbered, vectors[usages["at"]], periods, stored_geometry(self.inputs)[0]), self._labelled
        )
        tagged = numbered.join(found.assigned, on=["word", "period", "row"])
        return NewSenses(found.inventories, name_senses(self.inputs, found, tagged, company, self._labelled))


def _once_each(names: pl.DataFrame) -> pl.DataFrame:
    return names.unique(["word", "sense"]).sort("word", "sense")
