"""`lsc show`."""

import polars as pl
import polars.selectors as cs

from lsc_platform.api import Results
from lsc_platform.cli.printing import print_table, say
from lsc_platform.errors import UserError
from lsc_platform.study.periods import PAIR

# What a terminal has room for. Other tables show all their columns.
_COLUMNS = {
    "ranked_change": ["rank", "word", "score", "q_value", "moved", "flags"],
    "change_points": ["word", "year", "year_low", "year_high", "q_value", "name", "share_before", "share_after"],
    "vocabulary_change": [
        "rank",
        "word",
        "change",
        "q_value",
        "count_from",
        "count_to",
        "documents_from",
        "documents_to",
    ],
    "group_change": ["rank", "word", "score", "q_value", "count", "other_count"],
}
_HEADINGS = ("language", *PAIR, "group", "other", "method")


def _filtered(table: pl.DataFrame, name: str, where: dict[str, list[str]]) -> pl.DataFrame:
    for column, values in where.items():
        if column not in table.columns:
            raise UserError(f'{name} has no column "{column}". It has: {", ".join(table.columns)}.')
        table = table.filter(
            pl.col(column).cast(pl.String).str.to_lowercase().is_in([value.lower() for value in values])
        )
    return table


def print_result(results: Results, name: str | None, where: dict[str, list[str]], limit: int) -> None:
    for caveat in results.caveats:
        say(caveat, "yellow")
    if name is None:
        say("\n".join(results.tables) or f"There are no tables yet. Run: lsc run {results.study.name}")
        return
    table = _filtered(results.table(name), name, where)
    first = table.head(limit)
    alike = {column: first[column][0] for column in _HEADINGS if column in first and first[column].n_unique() == 1}
    varying = [column for column in _HEADINGS if column in first and column not in alike]
    wanted = [column for column in _COLUMNS.get(name, first.columns) if column in first and column not in _HEADINGS]
    shown = first.select(column for column in (*varying, *wanted) if first[column].count())
    title = ", ".join([name, *(f"{column.replace('_', ' ')} {value}" for column, value in alike.items())])
    print_table(
        title,
        [column.replace("_", " ") for column in shown.columns],
        shown.cast({cs.starts_with("year"): pl.String}).rows(),
    )
    counted = f"{len(first):,} of {len(table):,} {'matching rows' if where else 'rows'}"
    say(f"\n{counted}. The whole table is {results.folder / name}.csv", "dim")
