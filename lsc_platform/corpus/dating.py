"""Choose between a document's dates: the metadata table's, its own, and its path's."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.document import Dating, Document
from lsc_platform.corpus.path_dates import BY_FOLDER, BY_NAME
from lsc_platform.corpus.stated_dates import DATE_KEYS
from lsc_platform.errors import UserError
from lsc_platform.study.schema import Source

_WHOLE_DATE = re.compile(r"(\d{4})[-/.]\d\d?[-/.]\d\d?(?:[T ].*)?|\d\d?[-/.]\d\d?[-/.](\d{4})")
_DATE_LIKE_HEADER = re.compile(r"date|year|time|when|creat|publi|datum|jahr|ann[éeo]|año|fecha|rok")


def dated(
    documents: Iterable[Document], where: object, source: Source, listed: Dating, path: Dating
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
        elif own.by or own.fault or has_date_column:
            document.dating = _unless_reprint(own, path)
        else:  # whether the path had to be clear shows only at the file's end
            fallback = _fallback(document, source, path)
            undated_fault = undated_fault or fallback.fault
            document.dating = fallback if fallback.by else own
        if fault := document.dating.fault:
            if not source.period:
                raise UserError(f"{', '.join(filter(None, [str(where), document.label]))}: {fault}.")
            document.dating = Dating()
        yield document
    if undated_fault and not has_own_dates:
        raise UserError(f"{where}: {undated_fault}.")


def _unless_reprint(own: Dating, path: Dating) -> Dating:
    printed, named = parse_year(own.date), parse_year(path.date)
    if own.may_be_reprint and printed is not None and named is not None and printed > named + 1:
        return Dating(
            fault=f"the {path.by} says {path.date}, but the edition in the header is of {own.date}. "
            'Give the source date_from = "name", "folder" or "document", or a `metadata` table'
        )
    return own


def _fallback(document: Document, source: Source, path: Dating) -> Dating:
    """The path's date for a document without its own, where nothing speaks against it."""
    if path.date == document.metadata.get("ebook"):
        return Dating()
    if source.format != "table" or source.metadata or source.period or source.date_column:
        return path
    if not path.by:
        columns = ", ".join([source.text_column, *document.metadata][:12])
        return Dating(
            fault=path.fault
            or f'no column is called "date" or "year" (found {columns}), and the name has no year. '
            "Rename the column, or name it as the source's date_column"
        )
    for column, cell in document.metadata.items():
        is_dated = _WHOLE_DATE.fullmatch(cell) or (_DATE_LIKE_HEADER.search(column) and re.search(r"\d{4}", cell))
        if is_dated and path.date not in cell:
            return Dating(
                fault=f'the {path.by} says {path.date}, but the column {column} has "{cell[:40]}". '
                f'Give the source date_column = "{column}", or date_from = "name" or "folder"'
            )
    return path


def without_belied_paths(documents: pl.DataFrame) -> pl.DataFrame:
    """Undate documents dated by a path that others in the same file belie, as in `release_1999.conllu`."""
    by_path = pl.col("dated_by").is_in([BY_NAME, BY_FOLDER])
    is_belied = by_path & (pl.col("year").drop_nulls().n_unique().over("key") > 1)
    return documents.with_columns(
        *(pl.when(is_belied).then(pl.lit("")).otherwise(name).alias(name) for name in ("date", "dated_by")),
        year=pl.when(~is_belied).then("year"),
    )
