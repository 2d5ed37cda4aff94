"""Say how two versions of a result table differ. Both are as CSV has them, with every cell as text."""

import polars as pl

from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.study.periods import PAIR

_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1e-6, 1e-9  # for the last digits of a sum in another order
_KEYS = ("language", "word", "method", "period", *PAIR, "group", "other", "sense", "year_from", "name")
_TOP_WORDS = 30
_COLUMNS_NAMED = 4


def _aligned(archived: pl.DataFrame, recomputed: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that both have, in one order. Where no columns tell the rows apart, their place does."""
    keys = [name for name in _KEYS if name in archived.columns]
    if "word" in keys and "name" in keys:  # a sense's name is a result, and only a document's is a key
        keys.remove("name")
    place = pl.int_range(pl.len()).over(keys) if keys else pl.int_range(pl.len())
    first, second = (table.with_columns(place.alias("_place")) for table in (archived, recomputed))
    shared = first.select(*keys, "_place").join(second, on=[*keys, "_place"], how="semi", nulls_equal=True)
    first, second = (
        shared.join(table, on=shared.columns, nulls_equal=True, maintain_order="left") for table in (first, second)
    )
    return first, second


def _column_difference(archived: pl.Series, recomputed: pl.Series) -> str | None:
    first, second = (cells.cast(pl.Float64, strict=False) for cells in (archived, recomputed))
    is_close = first.is_close(second, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE).fill_null(False)
    differs = archived.ne_missing(recomputed) & ~is_close
    if not differs.any():
        return None
    largest = (first - second).abs().filter(differs).drop_nulls().to_list()
    return f"{archived.name} in {differs.sum():,} rows" + (f" (by up to {max(largest):.3g})" if largest else "")


def _headline_difference(archived: pl.DataFrame, recomputed: pl.DataFrame) -> str:
    """What the differences mean for the findings."""
    headlines = [table.filter(method="consensus", set_apart="false") for table in (archived, recomputed)]

    def words(condition: pl.Expr) -> list[set[tuple[str, ...]]]:
        return [set(table.filter(condition).select("language", "word", *PAIR).rows()) for table in headlines]

    top, top_now = words(pl.col("rank").cast(pl.Int64, strict=False) <= _TOP_WORDS)
    passing, passing_now = words(pl.col("q_value").cast(pl.Float64, strict=False) < SIGNIFICANCE)
    return (
        f"In the headline, {len(top & top_now)} of the {len(top)} leading words still lead, "
        f"{len(passing - passing_now)} of the {len(passing)} that passed no longer do, "
        f"and {len(passing_now - passing)} others pass."
    )


def difference(name: str, archived: pl.DataFrame, recomputed: pl.DataFrame) -> str | None:
    """None if they are the same."""
    if set(archived.columns) != set(recomputed.columns):
        return f"Only one has the columns {', '.join(sorted(set(archived.columns) ^ set(recomputed.columns)))}."
    if archived.equals(recomputed):
        return None
    first, second = _aligned(archived, recomputed)
    found = []
    if not len(archived) == len(recomputed) == len(first):
        gone, new = len(archived) - len(first), len(recomputed) - len(first)
        found.append(f"{gone:,} of {len(archived):,} rows are gone, and {new:,} are new.")
    if columns := [how for column in archived.columns if (how := _column_difference(first[column], second[column]))]:
        more = f", and {len(columns) - _COLUMNS_NAMED} more columns" if len(columns) > _COLUMNS_NAMED else ""
        found.append(f"Differs: {', '.join(columns[:_COLUMNS_NAMED])}{more}.")
    if found and name == "ranked_change":
        found.append(_headline_difference(archived, recomputed))
    return " ".join(found) or None
