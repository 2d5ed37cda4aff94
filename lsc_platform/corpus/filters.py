"""A source's `years` and `where` settings."""

from collections.abc import Mapping
from contextlib import suppress

from lsc_platform.corpus.dates import parse_year
from lsc_platform.files.tables import column_key
from lsc_platform.study.periods import parse_span
from lsc_platform.study.schema import Source


def is_wanted(source: Source, date: str, metadata: Mapping[str, str], undecided: bool = False) -> bool:
    """Whether a document passes. `undecided` is the answer for metadata that it does not have."""
    for name, values in source.where.items():
        value = metadata.get(column_key(name))
        if not (undecided if value is None else value.casefold() in {each.casefold() for each in values}):
            return False
    if source.years and (span := parse_span(source.years)) and not (undecided and source.metadata):
        with suppress(ValueError):  # an unclear date is reported where documents are dated
            year = parse_year(date)
            return year is None or span.holds(year)
    return True
