"""A study's results with the user's verdicts and senses as they are now, and not as its last run read them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import polars as pl

from lsc_platform.api import Evidence, Results
from lsc_platform.concordance.queries import Filters, Match
from lsc_platform.concordance.searching import Search
from lsc_platform.contextual.labelled import Labelled
from lsc_platform.contextual.labels import LABELS_SCHEMA, forms_of, read_labels
from lsc_platform.corpus.catalogue import OTHER_YEARS
from lsc_platform.errors import UserError
from lsc_platform.explorer.journal import Journal, Table
from lsc_platform.files.digests import digest, file_digest
from lsc_platform.files.finding import visible_files
from lsc_platform.follow_up.meanings import by_senses, short_name
from lsc_platform.follow_up.reading import NAMES, Reading
from lsc_platform.follow_up.sense_filter import with_sense
from lsc_platform.follow_up.timelines import LEAST_USAGES, Timelines, follow, usages_for
from lsc_platform.ranking.ordering import read_verdicts, with_verdicts
from lsc_platform.report.evidence import conclude
from lsc_platform.report.quotations import cited
from lsc_platform.report.word_history import add_counts, add_timeline
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.store.store import Store
from lsc_platform.study.periods import PAIR

_ENCODER = threading.Lock()  # it takes all cores, so requests take turns
# These parts of a word's evidence rest on the senses that the last run found.
_OF_OLD_SENSES = ("sense_change", "usage_map", "group_senses", "sense_timeline", "change_points")


@dataclass(frozen=True)
class _Relabelled(Reading):
    """Reads one word by these labels or, if there are none, clusters it afresh."""

    labels: pl.DataFrame

    @cached_property
    def _labelled(self) -> Labelled | None:
        if self.labels.is_empty():
            return None
        return Labelled(self.labels.select("word", "name", vector=self.encoder.vectors_in_sentences(self.labels)))

    def known_senses(self, words: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        names = self._labelled.table_of_names() if self._labelled else NAMES.to_frame()
        return self.inputs.table("senses", "inventories").clear(), names


def distinct_names(names: pl.DataFrame) -> dict[int, str]:
    """What the pages and the user's table call each of a word's senses."""
    name = short_name()
    return dict(
        names.select(
            "sense", pl.when(name.is_duplicated()).then(pl.format("{} ({})", name, "sense")).otherwise(name)
        ).iter_rows()
    )


@dataclass(frozen=True, repr=False)
class Live(Results):
    _timelines: dict[tuple[str, str], tuple[pl.DataFrame, Timelines]] = field(default_factory=dict)
    _labels_read: dict[str, tuple[str, pl.DataFrame]] = field(default_factory=dict)  # with their file's digest

    @property
    def artefacts(self) -> Artefacts:
        return self._artefacts

    @cached_property
    def journal(self) -> Journal:
        name = self.study.name
        return Journal(self._data.annotations(name), Store(self._data).lock(name, "edits"), self._check)

    @property
    def version(self) -> str:
        """Changes with the results and with the user's tables, so that a page knows when it is old."""
        tables = sorted(visible_files(self.journal.folder))
        return digest(self._artefacts.one("report").record.version, [file_digest(path) for path in tables])

    @cached_property
    def forms(self) -> dict[str, pl.DataFrame]:
        return {language: forms_of(self._artefacts.of(language)) for language in self.study.languages}

    def _check(self, table: Table, path: Path) -> list[str]:
        """Raises if a run could not read the table. Gives its entries that are no word of any language."""
        read = read_verdicts if table == "words" else read_labels
        return sorted(set.intersection(*(set(read(path, code, forms)[1]) for code, forms in self.forms.items())))

    def faults(self) -> list[str]:
        """What is wrong with the user's tables. While one cannot be read, the pages show what the last run read."""
        found = []
        for table in get_args(Table):
            try:
                path = self.journal.path_of(table)
                if path.exists() and (unknown := self._check(table, path)):
                    found.append(f"{path.name} has words that the corpus lacks: {', '.join(unknown[:10])}.")
            except UserError as error:
                found.append(f"{error} Until then, the last run's {table} table counts, and it cannot be edited here.")
        return found

    def ranking(self) -> pl.DataFrame | None:
        rankings = [ranked for language in self.study.languages if (ranked := self._ranking(language)) is not None]
        return pl.concat(rankings) if rankings else None

    def _ranking(self, language: str) -> pl.DataFrame | None:
        ranked = super()._ranking(language)
        try:
            path = self.journal.path_of("words")
            verdicts, _ = read_verdicts(path if path.exists() else None, language, self.forms[language])
        except UserError:  # `faults` tells the user
            return ranked
        return None if ranked is None else with_verdicts(ranked, verdicts, self.study.periods)

    def _stored_labels(self, language: str) -> pl.DataFrame:
        stored = self._artefacts.of(language).table_or_none("labelled_usages")
        return LABELS_SCHEMA.to_frame() if stored is None else stored.select(LABELS_SCHEMA.names())

    def _labels_now(self, language: str) -> pl.DataFrame:
        try:
            path = self.journal.path_of("senses")
            if not (self.study.contextual and path.exists()):
                return LABELS_SCHEMA.to_frame()
            content = file_digest(path)
            if language not in self._labels_read or self._labels_read[language][0] != content:
                self._labels_read[language] = content, read_labels(path, language, self.forms[language])[0]
            return self._labels_read[language][1]
        except UserError:  # likewise
            return self._stored_labels(language)

    def labels(self, language: str, word: str) -> pl.DataFrame:
        return self._labels_now(language).filter(word=word)

    def has_new_labels(self) -> bool:
        return any(not self._labels_now(code).equals(self._stored_labels(code)) for code in self.study.languages)

    def _is_relabelled(self, language: str, word: str) -> bool:
        return not self.labels(language, word).equals(self._stored_labels(language).filter(word=word))

    @contextmanager
    def _reading_of(self, language: str, word: str) -> Iterator[Reading]:
        with self._reading(language) as plain:
            if self._is_relabelled(language, word):
                yield _Relabelled(plain.work, plain.study, language, plain.inputs, self.labels(language, word))
            else:
                yield plain

    def known_timeline(self, language: str, word: str) -> Timelines | None:
        """If it takes no reading."""
        labels, found = self._timelines.get((language, word), (None, None))
        if labels is not None and labels.equals(self.labels(language, word)):
            return found
        return None if self._is_relabelled(language, word) else Timelines.stored(self._artefacts.of(language), [word])

    def timeline(self, language: str, word: str) -> Timelines | None:
        """By its labels as they are now. None if the stored results do not allow it to be read."""
        if known := self.known_timeline(language, word):
            return known
        labels, own = self.labels(language, word), self._artefacts.of(language)
        with _ENCODER, self._reading_of(language, word) as reading:
            if not reading.can_read:
                return None
            # A word that the study has followed gets the same sample, so that only its labels make a difference.
            is_followed = Timelines.stored(own, [word]) is not None
            count = usages_for(own.one("change_points").facts["words"]) if is_followed else LEAST_USAGES
            found = follow(reading, reading.uses([word]), count)
        self._timelines[language, word] = labels, found
        return found

    def page_of(self, language: str, asked: str, may_read: bool) -> tuple[Evidence, dict[str, Any]]:
        """A word's evidence, and what only the explorer shows. Unless it `may_read`, that takes no encoder."""
        language, word = self.find(asked, language)[0]
        evidence = self._stored_evidence(language, word)
        followed = self.timeline(language, word) if may_read else self.known_timeline(language, word)
        is_relabelled = self._is_relabelled(language, word)
        with self._reading(language) as reading:
            add_counts(evidence, reading, reading.uses([word]), None)
            if followed and is_relabelled:
                _without_old_senses(evidence, followed)
            if followed:
                add_timeline(evidence, reading, followed, None)
        more: dict[str, Any] = {"is_unread": followed is None and not may_read, "is_relabelled": is_relabelled}
        if followed and len(followed.names):
            usages = followed.usages.with_columns(pl.col("period").fill_null(OTHER_YEARS)).sort("year")
            more |= {
                "sense_names": distinct_names(followed.names),
                "may_label": word in self.forms[language]["word"],
                "usages": cited(usages, reading.inputs, "sense").to_dicts(),
            }
        return conclude(evidence, self.study, "ranked_change" in self.tables), more

    def matches(self, query: str, language: str | None, match: Match, filters: Filters, sense: str) -> Search:
        found = self._search(query, language, match, filters)
        if not sense:
            return found
        word = self.find(query, found.language)[0][1]
        self._having("senses", found.language)
        followed = self.timeline(found.language, word)
        if followed is None:
            raise self._other_encoders_senses()
        numbers = {name.casefold(): str(number) for number, name in distinct_names(followed.names).items()}
        with _ENCODER, self._reading_of(found.language, word) as reading:
            return with_sense(found, reading, word, numbers.get(sense.casefold(), sense), followed)


def _without_old_senses(evidence: Evidence, followed: Timelines) -> None:
    for name in _OF_OLD_SENSES:
        setattr(evidence, name, [])
    if followed.new_senses and evidence.scores:
        pairs = pl.DataFrame(
            [[evidence.word, *(row[side] for side in PAIR)] for row in evidence.scores], ["word", *PAIR], orient="row"
        )
        by_company = [row for row in evidence.meanings if row["later_sense"] is None]
        evidence.meanings = [
            *by_senses(pairs.unique(maintain_order=True), followed.new_senses.shares).to_dicts(),
            *by_company,
        ]
