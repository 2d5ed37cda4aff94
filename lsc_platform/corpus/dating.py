"""Choose between a document's dates: the metadata table's, its own, and its path's."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import polars as pl

from lsc_platform.corpus.dates import FIRST_PRINTED_YEAR, parse_year, parse_years
from lsc_platform.corpus.document import Dating, Document
from lsc_platform.corpus.filters import is_wanted
from lsc_platform.corpus.path_dates import BY_FOLDER, BY_NAME, date_paths
from lsc_platform.corpus.sources import SourceFile
from lsc_platform.corpus.stated_dates import DATE_KEYS
from lsc_platform.errors import UserError
from lsc_platform.study.schema import Source

_WHOLE_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T ].*)?|\d\d?[-/. ]+\w+[-/., ]+\d{4}|\w+ \d\d?, \d{4}")
_NESTED_DATE = re.compile(r'"(?:date|year)": "?([^",}]+)')
_DATE_WORDS = {
    "date", "year", "time", "timestamp", "when", "day", "written", "created", "published",
    "datum", "jahr", "année", "annee", "año", "anno", "fecha", "data", "rok",
}  # fmt: skip
_SOON_AFTER = 20
_VAGUE_YEARS = 9


def dated(
    documents: Iterable[Document], file: SourceFile, source: Source, listed: Dating, path: Dating
) -> Iterator[Document]:
    """A file's documents with their final dates. `listed` is the metadata table's date, and `path` the path's."""
    has_own_dates, undated_fault = False, ""
    for document in documents:
        own = document.dating
        has_date_column = source.format == "table" and any(key in document.metadata for key in DATE_KEYS)
        has_own_dates = has_own_dates or has_date_column or bool(own.by)
        if listed.by:
            document.dating = listed
        elif source.date_from in ("name", "folder"):
            document.dating = path
        elif own.by or own.fault or has_date_column or (own.date and source.format != "tei"):
            document.dating = _own_or_path(own, path)
        else:  # whether the path had to be clear shows only at the file's end
            fallback = _fallback(document, file.name, source, path)
            undated_fault = undated_fault or fallback.fault
            document.dating = fallback if fallback.by else own
        if fault := document.dating.fault:
            if not source.period and is_wanted(source, "", document.metadata, undecided=True):
                raise UserError(f"{', '.join(filter(None, [str(file.path), document.label]))}: {fault}.")
            document.dating = Dating()
        yield document
    if undated_fault and not has_own_dates:
        raise UserError(f"{file.path}: {undated_fault}.")


def _own_or_path(own: Dating, path: Dating) -> Dating:
    """A document's own date, unless the path narrows it or shows it to be a later edition's."""
    stated, named = parse_years(own.date), parse_years(path.date)
    if not (stated and named):
        return own
    if stated.last - stated.first >= _VAGUE_YEARS and named.first == named.last and stated.holds(named.first):
        return path
    # A number in a name that is earlier than printing is a shelf mark.
    if not (own.may_be_reprint and FIRST_PRINTED_YEAR <= named.last < stated.first):
        return own
    if stated.first - named.last <= _SOON_AFTER:
        return path
    return Dating(
        fault=f"the {path.by} says {path.date}, but the edition in the header is of {own.date}. "
        'Give the source date_from = "name", "folder" or "document", or a `metadata` table'
    )


def _fallback(document: Document, name: str, source: Source, path: Dating) -> Dating:
    """The path's date for a document without its own, where nothing speaks against it."""
    if (ebook := document.metadata.get("ebook")) and (path.by or path.fault):
        renamed = re.sub(rf"(?<!\d){re.escape(ebook)}(?!\d)", "x", name)
        path = path if renamed == name else date_paths([renamed])[renamed]
    if source.format != "table" or source.table_of_files or source.period or source.date_column:
        return path
    if not path.by:
        if source.join_on:  # its row may date it
            return path
        columns = ", ".join([source.text_column, *document.metadata][:12])
        return Dating(
            fault=path.fault
            or f'no column is called "date" or "year" (found {columns}), and the name has no year. '
            "Rename the column, or name it as the source's date_column"
        )
    for column, cell in document.metadata.items():
        if _year_in_cell(column, cell) not in (None, parse_year(path.date)):
            return Dating(
                fault=f'the {path.by} says {path.date}, but the column {column} has "{cell[:40]}". '
                f'Give the source date_column = "{column}", or date_from = "name" or "folder"'
            )
    return path


def _year_in_cell(column: str, cell: str) -> int | None:
    """The year of a cell that looks like a date, in a column that we do not know as one."""
    nested = _NESTED_DATE.search(cell)
    is_named_so = not _DATE_WORDS.isdisjoint(column.split("_")) and re.search(r"\d{4}", cell)
    if nested or is_named_so or _WHOLE_DATE.fullmatch(cell):
        with suppress(ValueError):
            return parse_year(nested[1] if nested else cell)
    return None


def without_belied_paths(documents: pl.DataFrame) -> pl.DataFrame:
    """Undate documents dated by a path that others in the same file belie, as in `release_1999.conllu`."""
    by_path = pl.col("dated_by").is_in([BY_NAME, BY_FOLDER])
    is_belied = by_path & (pl.col("year").drop_nulls().n_unique().over("key") > 1)
    return documents.with_columns(
        *(pl.when(is_belied).then(pl.lit("")).otherwise(name).alias(name) for name in ("date", "dated_by")),
        year=pl.when(~is_belied).then("year"),
    )
