"""Run a study and open its results from Python, without touching Dagster. See docs/python.md."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.workers import Device
from lsc_platform.defs.notices import notices
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.shown import Shown
from lsc_platform.errors import OutdatedWarning, UserError
from lsc_platform.lexicon.words import match_words, spellings, without_accents
from lsc_platform.report.evidence import Evidence, gather
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

__all__ = ["Evidence", "OutdatedWarning", "Results", "UserError", "open_study", "run_study"]


@dataclass(frozen=True, repr=False)
class Results:
    """What a study's results folder shows. All of it was current at one moment."""

    study: Study
    folder: Path
    _shown: Shown

    @classmethod
    def of(cls, planner: Planner) -> "Results":
        return cls(planner.study, planner.folder.results(planner.study.name), Shown.of(planner))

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
        if found.is_empty():
            known = counts.sort("count", descending=True)["word" if "_" in word else "lemma"].unique(
                maintain_order=True
            )
            near = process.extract(word, known.to_list(), scorer=fuzz.ratio, processor=without_accents, score_cutoff=70)
            advice = f"Did you mean: {', '.join(match[0] for match in near)}?" if near else "Nothing is spelt like it."
            raise UserError(f'"{word}" does not occur in {self.study.name}. {advice}')
        totals = found.group_by("language", "word").agg(pl.sum("count")).sort(-pl.col("count"), "language", "word")
        return totals.select("language", "word").rows()

    def word(self, word: str, language: str | None = None) -> Evidence:
        """Scores, neighbours, senses and sentences for any word of the corpus."""
        language, word = self.find(word, language)[0]
        return gather(self.study, self._artefacts, language, [word], [word])[word]

    def charts(self, word: str | None = None, language: str | None = None) -> dict[str, Any]:
        """The study's Altair charts by name, or those of one word."""
        from lsc_platform.report.figures import study_figures
        from lsc_platform.report.word_charts import WORD_CHARTS, word_chart

        if word is None:
            return {
                name: chart
                for section in study_figures(self.study, self._artefacts).values()
                for name, chart in section.items()
            }
        evidence = vars(self.word(word, language))
        return {name: word_chart(name, evidence[name], self.study.periods) for name in WORD_CHARTS if evidence[name]}

    def _having(self, asset: str, language: str | None = None) -> Artefacts:
        artefacts = self._artefacts.of(language) if language else self._artefacts
        if asset not in artefacts:
            self._shown.refuse_if_withdrawn(asset)
            table = {"aligned_sgns": "sgns", "usage_matrices": "contextual"}.get(asset)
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


def open_study(name: str, data: Path | str | None = None) -> Results:
    """What the study's last runs produced. `data` is the data folder: by default LSC_DATA, or ./data."""
    return _with_warnings(Results.of(Planner.load(name, DataFolder.locate(data))))


def run_study(
    name: str,
    data: Path | str | None = None,
    *,
    until: str | None = None,
    device: Device | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> Results:
    """Do what `lsc run` does: compute what is not current, show progress, and record it in Dagster."""
    from lsc_platform.defs.instance import run_now

    planner = Planner.load(name, DataFolder.locate(data))
    run_now(planner, until, device, workers, cluster)
    for notice in notices(planner):
        warnings.warn(notice, stacklevel=2)
    return _with_warnings(Results.of(planner.afresh()))


def _with_warnings(results: Results) -> Results:
    for caveat in results.caveats:
        warnings.warn(caveat, OutdatedWarning, stacklevel=3)
    return results
