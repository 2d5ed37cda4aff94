"""Unix times in a table. One cell may not tell its unit: 188611200000 is a day of 1975, or a minute of 1886."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice

from lsc_platform.corpus.dates import COMPACT_DATE, unix_day
from lsc_platform.files.tables import Row

_TICKS = re.compile(r"(-?[1-9]\d{4,18})(?:\.\d+)?")
_TICKS_A_SECOND = (1, 10**3, 10**6, 10**9)
_LEAST_DIGITS = 9
_ROWS_THAT_DECIDE = 10_000


def _unit(cells: Iterable[str]) -> int | None:
    """The fewest ticks a second by which all of the numbers are past times. None if they are something else."""
    numbers = [match[1] for cell in cells if (match := _TICKS.fullmatch(cell))]
    widths = {len(number.lstrip("-")) for number in numbers}
    are_dates = widths != {10} and all(COMPACT_DATE.fullmatch(number) for number in numbers)
    if are_dates or max(widths) < _LEAST_DIGITS:
        return None
    return next((unit for unit in _TICKS_A_SECOND if all(unix_day(int(each) // unit) for each in numbers)), None)


def with_unix_times_as_dates(read: Callable[[], Iterator[Row]], date_keys: Collection[str]) -> Iterator[Row]:
    """The rows that `read` gives. A column's first rows are read again only if it has such numbers."""
    units: dict[str, int | None] = {}
    for row in read():
        for key, cell in row.cells.items():
            if key not in date_keys or not (ticks := _TICKS.fullmatch(cell)):
                continue
            if key not in units:
                units[key] = _unit([cell, *(cells.get(key, "") for _, cells in islice(read(), _ROWS_THAT_DECIDE))])
            if (unit := units[key]) and (day := unix_day(int(ticks[1]) // unit)):
                row.cells[key] = day.isoformat()
        yield row
