"""A study's results, and all that can be asked of them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Workers
from lsc_platform.concordance.index import Index
from lsc_platform.concordance.queries import Filters, Match, Values
from lsc_platform.concordance.searching import Search, search
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.shown import Shown
from lsc_platform.errors import UserError
from lsc_platform.follow_up.findings import ranking_with_findings
from lsc_platform.lexicon.words import match_words, spellings, without_accents
from lsc_platform.report.evidence import Evidence, conclude, gather
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.store.runs import in_use
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

if TYPE_CHECKING:
    from lsc_platform.follow_up.reading import Reading
    from lsc_platform.follow_up.timelines import Timelines


@dataclass(frozen=True, repr=False)
class Results:
    """What a study's results folder shows. All of it was current at one moment."""

    study: Study
    folder: Path
    _shown: Shown
    _data: DataFolder

    @classmethod
    def of(cls, planner: Planner) -> Self:
        study, shown = planner.study, Shown.of(planner)
        periods = list(shown.edition.by_period("corpus"))
        if not set(periods) <= set(study.periods):  # they were edited since
            study = study.model_copy(update={"periods": periods})
        return cls(study, planner.folder.results(study.name), shown, planner.folder)

    def __repr__(self) -> str:
        return f"<{'Outdated results' if self.outdated else 'Results'} of {self.study.name}: {', '.join(self.tables)}>"

    @property
    def _artefacts(self) -> Artefacts:
        return self._shown.edition

    @property
    def outdated(self) -> list[str]:
        """The assets whose files, settings or code have changed since they were built."""
        return self._shown.outdated

    @property
    def caveats(self) -> list[str]:
        """What is outdated, and what was withdrawn as it does not belong with the newer results."""
        return self._shown.caveats

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._artefacts.results())

    @property
    def report(self) -> Path:
        self._having("report")
        return self.folder / "report.html"

    @property
    def failed_checks(self) -> list[tuple[str, str]]:
        """Each check that failed: the asset's partition, and what was found."""
        return [(str(node), check.finding) for node, check in self._artefacts.failed_checks()]

    def table(self, name: str) -> pl.DataFrame:
        """A result table, such as "ranked_change", over all languages and periods."""
        if name not in self.tables:
            self._shown.refuse_if_withdrawn(name)
            raise UserError(f'{self.study.name} has no table "{name}". It has: {", ".join(self.tables) or "none yet"}.')
        return self._artefacts.table(self._artefacts.results()[name], name)

    def vectors(self, period: str, language: str | None = None) -> Any:
        """A period's SGNS vectors in the shared space, as gensim `KeyedVectors`."""
        from lsc_platform.sgns.model import Model

        models = self._having("aligned_sgns", self._language(language)).by_period("aligned_sgns")
        return Model.load(models[self._period(period)].path).keyed_vectors()

    def usage_matrix(self, word: str, period: str, language: str | None = None) -> tuple[pl.DataFrame, Array]:
        """A target's sampled usages in a period, and their vectors row by row, as the metrics see them."""
        from lsc_platform.contextual.matrices import UsageMatrices

        language, word = self.find(word, self._language(language))[0]
        matrices = UsageMatrices.open(self._having("usage_matrices", language)).only([word])
        if matrices.usages.is_empty():
            raise UserError(f"{word} is not a target of {self.study.name}. Add it to targets in [contextual].")
        block = replace(matrices, usages=matrices.usages.filter(period=self._period(period))).load()
        return block.usages.drop("row"), block.vectors

    def find(self, word: str, language: str | None = None) -> list[tuple[str, str]]:
        """Each language and word that `word` may mean, commonest first: "spirits" finds "spirit_noun"."""
        from rapidfuzz import fuzz, process

        counts = self._having("frequencies", language and self._language(language)).table("frequencies")
        counts = counts.filter(pl.col("language") == language) if language else counts
        found = counts.filter(pl.col("word").is_in(match_words([word], counts)[word]))
        if found.is_empty():  # perhaps an inflected form
            forms = self._artefacts.table("frequencies", "forms").filter(pl.col("form").is_in(spellings(word)))
            found = counts.join(forms, on="word", how="semi")
        if found.is_empty() and "concordance" in self._artefacts:  # a phrase, or a word of the other years
            matches = self._search(word, language)
            if len(matches.hits):
                return [(matches.language, matches.hits["word"][0])]
        if found.is_empty():
            known = counts.sort("count", descending=True)["word" if "_" in word else "lemma"].unique(
                maintain_order=True
            )
            near = process.extract(word, known.to_list(), scorer=fuzz.ratio, processor=without_accents, score_cutoff=70)
            advice = f"Did you mean: {', '.join(match[0] for match in near)}?" if near else "Nothing is spelt like it."
            raise UserError(f'"{word}" does not occur in {self.study.name}. {advice}')
        totals = found.group_by("language", "word").agg(pl.sum("count")).sort(-pl.col("count"), "language", "word")
        return totals.select("language", "word").rows()

    def word(self, word: str, language: str | None = None, by: Literal["year", "decade"] | None = None) -> Evidence:
        """Scores, senses, sentences and a timeline for any word or phrase. What the study has not read is read now."""
        if by not in (None, "year", "decade"):
            raise UserError(f'A timeline goes by "year" or by "decade", and not by "{by}".')
        language, word = self.find(word, language)[0]
        evidence = self._stored_evidence(language, word)
        if "concordance" in self._artefacts.of(language):
            from lsc_platform.report.word_history import add_counts, add_timeline

            with self._reading(language) as reading:
                uses = reading.uses([word])
                add_counts(evidence, reading, uses, by)
                if followed := self._followed(reading, word, uses):
                    add_timeline(evidence, reading, followed, by)
        return conclude(evidence, self.study, "ranked_change" in self.tables)

    def _stored_evidence(self, language: str, word: str) -> Evidence:
        return gather(self.study, self._artefacts.of(language), self._ranking(language), [word], [word])[word]

    def _ranking(self, language: str) -> pl.DataFrame | None:
        own = self._artefacts.of(language)
        return ranking_with_findings(own) if "ranked_change" in own else None

    def _followed(self, reading: Reading, word: str, uses: pl.DataFrame) -> Timelines | None:
        from lsc_platform.follow_up.timelines import Timelines, follow

        stored = Timelines.stored(reading.inputs, [word])
        return stored or (follow(reading, uses) if reading.can_read and self._is_writable else None)

    def search(
        self,
        query: str,
        language: str | None = None,
        *,
        match: Match = "any",
        period: Values | None = None,
        years: str | int | None = None,
        where: Mapping[str, Values] | None = None,
        sense: str | int | None = None,
    ) -> pl.DataFrame:
        """Every line of the corpus that has this word, phrase or wildcard, the oldest first."""
        found = self._search(query, language, match, Filters.given(period, years, where))
        return (found if sense is None else self.with_sense(found, query, sense)).lines()

    def collocates(
        self,
        query: str,
        language: str | None = None,
        *,
        by: str | None = None,
        match: Match = "any",
        period: Values | None = None,
        years: str | int | None = None,
        where: Mapping[str, Values] | None = None,
        sense: str | int | None = None,
    ) -> pl.DataFrame:
        """The words near its matches in each period, or for each value of the metadata column `by`."""
        found = self._search(query, language, match, Filters.given(period, years, where))
        return (found if sense is None else self.with_sense(found, query, sense)).collocates(by)

    def with_sense(self, found: Search, query: str, sense: str | int) -> Search:
        from lsc_platform.follow_up.sense_filter import with_sense

        self._having("senses", found.language)
        with self._reading(found.language) as reading:
            if not reading.can_read:
                raise self._other_encoders_senses()
            return with_sense(found, reading, self.find(query, found.language)[0][1], str(sense))

    def _other_encoders_senses(self) -> UserError:
        return UserError(f"The stored senses are not this encoder's. Run: lsc run {self.study.name}")

    def charts(self, word: str | None = None, language: str | None = None) -> dict[str, Any]:
        """The study's Altair charts by name, or those of one word."""
        from lsc_platform.report.figures import study_figures
        from lsc_platform.report.word_charts import word_charts

        if word is None:
            if language:
                raise UserError("charts: a language tells which word is meant. Give a word too, or neither.")
            sections = study_figures(self.study, self._artefacts).values()
            return {name: chart for section in sections for name, chart in section.items()}
        return word_charts(self.word(word, language), self.study.periods)

    def _search(self, query: str, language: str | None, match: Match = "any", filters: Filters | None = None) -> Search:
        built = self._having("concordance", language and self._language(language)).all("concordance")
        return search({str(item.node.language): Index(item.path) for item in built}, query, match, filters or Filters())

    @property
    def _is_writable(self) -> bool:
        return os.access(self._data.store, os.W_OK)

    @contextmanager
    def _reading(self, language: str) -> Iterator[Reading]:
        """What it encodes is kept in the store, as a run's work is."""
        from lsc_platform.follow_up.reading import Reading

        with in_use(Store(self._data)) if self._is_writable else nullcontext(), Workers.from_environment() as workers:
            yield Reading(Work(self._data, workers), self.study, language, self._artefacts.of(language))

    def _having(self, asset: str, language: str | None = None) -> Artefacts:
        artefacts = self._artefacts.of(language) if language else self._artefacts
        if asset not in artefacts:
            self._shown.refuse_if_withdrawn(asset)
            table = {"aligned_sgns": "sgns", "usage_matrices": "contextual", "senses": "contextual"}.get(asset)
            first = f"add a [{table}] table to its study file and " if table and not getattr(self.study, table) else ""
            raise UserError(f"{self.study.name} has no {asset} yet. To get it, {first}run: lsc run {self.study.name}")
        return artefacts

    def _language(self, language: str | None) -> str:
        known = list(self.study.languages)
        if language in known or (language is None and len(known) == 1):
            return language or known[0]
        raise UserError(f"Name one of the study's languages: {', '.join(known)}.")

    def _period(self, period: str) -> str:
        if period not in self.study.periods:
            raise UserError(f"Name one of the study's periods: {', '.join(self.study.periods)}.")
        return period
