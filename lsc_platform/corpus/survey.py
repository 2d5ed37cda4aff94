"""A first look at a corpus, to propose a study for it: format, language, and words by year."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import polars as pl

from lsc_platform.corpus.annotators.availability import best_annotator
from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.dating import without_belied_paths
from lsc_platform.corpus.document import NO_LEMMAS
from lsc_platform.corpus.metadata import FILE_HEADERS
from lsc_platform.corpus.quality import languages_found
from lsc_platform.corpus.reading import files_to_read, read_file
from lsc_platform.corpus.sources import SITTING_TEXT, SUFFIXES, has_format, list_files
from lsc_platform.corpus.stated_dates import DATE_KEYS
from lsc_platform.corpus.typography import count_unspaced
from lsc_platform.errors import UserError
from lsc_platform.files.finding import visible_files
from lsc_platform.files.tables import read_rows
from lsc_platform.files.text import plain_name
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.languages import base_code
from lsc_platform.study.periods import Span
from lsc_platform.study.schema import Format, Source

_PREFERENCE: tuple[Format, ...] = ("text", "tei", "conllu", "vertical", "table", "ppc")
_SAMPLED_TEXTS = 10
_WORDS_FOR_FULL_MODEL = 4_000_000
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("key", "date", "dated_by"), pl.String),
        **dict.fromkeys(("year", "words", "is_whole"), pl.Int64),
    }
)


@dataclass
class Survey:
    documents: Counter[int | None] = field(default_factory=Counter)  # by year
    words: Counter[int | None] = field(default_factory=Counter)
    annotated_words: int = 0
    samples: list[str] = field(default_factory=list)

    @property
    def language(self) -> str:
        return languages_found(pl.Series(self.samples), None).most_common(1)[0][0]

    @property
    def dimensions(self) -> int:
        """Of SGNS vectors that so much text can train."""
        return 300 if self.words.total() >= _WORDS_FOR_FULL_MODEL else 100

    def annotators(self, language: str) -> tuple[str, str | None]:
        """The best one, and its fallback if that is the source's own annotation and it has gaps."""
        annotated = self.annotated_words / self.words.total()
        if annotated >= 0.99:
            return "source", None
        best = best_annotator(base_code(language))
        return ("source", best) if annotated > 0.5 else (best, None)

    def halves(self) -> list[str]:
        """Two periods with about as many words each."""
        years = sorted(year for year, words in self.words.items() if year is not None and words)
        if len(years) < 2:
            raise UserError(
                f"{self.documents.total():,} documents were found, with {len(years)} different years; two are needed. "
                "Put each year in its file's name, or give --metadata, a table with the columns file and date."
            )
        total = sum(self.words[year] for year in years)
        cut = min(range(1, len(years)), key=lambda at: abs(2 * sum(self.words[year] for year in years[:at]) - total))
        return [Span(years[0], years[cut - 1]).label, Span(years[cut], years[-1]).label]


def guess_format(path: Path) -> Format:
    """The format that most of the bytes are in."""
    if not path.exists():
        raise UserError(f"{path}: no such file or folder. Mend the path.")
    files = list(visible_files(path)) if path.is_dir() else [path]
    if any(plain_name(file) == SITTING_TEXT for file in files):
        return "ppc"
    sizes = {name: sum(file.stat().st_size for file in files if has_format(file, name)) for name in _PREFERENCE}
    best = max(sizes, key=sizes.__getitem__)
    if not sizes[best]:
        suffixes = ", ".join(sorted({suffix for each in SUFFIXES.values() for suffix in each}))
        raise UserError(f"{path}: no corpus files here. Their names end in {suffixes}; or give --format.")
    return best


def find_metadata(path: Path, source: Source) -> Path | None:
    """The one table in a folder of texts that has a file and a date column."""

    def dates_files(table: Path) -> bool:
        try:
            dates = [source.date_column] if source.date_column else DATE_KEYS
            return any(islice(read_rows(table, {"file": FILE_HEADERS, "date": dates}, source.encoding), 1))
        except UserError:
            return False

    tables = [file for file in visible_files(path) if has_format(file, "table")] if source.format != "table" else []
    fitting = sorted(filter(dates_files, tables))
    if len(fitting) > 1:
        raise UserError(f"{fitting[0]} and {fitting[1].name} both date files. Choose one with --metadata.")
    return fitting[0] if fitting else None


def survey(source: Source, folder: DataFolder) -> Survey:
    found, rows = Survey(), []
    for file in files_to_read(source, folder, list_files(source, folder)):
        for document in read_file(file):
            text, words = document.text, _count_words(document.text)
            date, dated_by = document.dating.date, document.dating.by
            rows.append(
                (file.file.name, date, dated_by, parse_year(date), words, int(bool(words) and not document.part))
            )
            if document.tokens and document.annotation_fault != NO_LEMMAS:
                found.annotated_words += min(words, len(document.tokens.start))
            sample = text[max(0, len(text) // 2 - 1000) : len(text) // 2 + 1000]
            found.samples = sorted([*found.samples, sample], key=len)[-_SAMPLED_TEXTS:]
    documents = without_belied_paths(pl.DataFrame(rows, schema=_SCHEMA, orient="row"))
    for year, words, count in documents.group_by("year").agg(pl.sum("words", "is_whole")).iter_rows():
        found.words[year], found.documents[year] = words, count
    return found


def _count_words(text: str) -> int:
    """Chinese and Japanese have no spaces; their words average about one and a half characters."""
    return max(len(text.split()), round(count_unspaced(text) / 1.5))
