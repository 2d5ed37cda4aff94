"""`lsc search`."""

import io
import sys
from pathlib import Path

import polars as pl

from lsc_platform.concordance.opening import open_indexes
from lsc_platform.concordance.queries import Filters, Match
from lsc_platform.concordance.searching import Search, search
from lsc_platform.errors import UserError
from lsc_platform.files.spreadsheets import write_csv
from lsc_platform.files.writing import atomic
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import load_study

_LINES, _COLLOCATES = 30, 12
_LONGEST_NAME = 28


def find(
    study: str, folder: DataFolder, language: str | None, query: str, match: Match, filters: Filters, sense: str | None
) -> Search:
    found = search(open_indexes(load_study(study, folder), folder, language), query, match, filters)
    if sense is None:
        return found
    from lsc_platform.api import Results
    from lsc_platform.defs.planner import Planner

    return Results.of(Planner.load(study, folder)).with_sense(found, query, sense)


def write(table: pl.DataFrame, csv: Path | None, as_json: bool) -> None:
    if csv and csv.exists():  # it may hold the user's notes by now
        raise UserError(f"{csv} exists already. Remove it, or choose another name.")
    if csv:
        with atomic(csv) as partial:
            write_csv(table, partial)
        print(f"Saved {len(table):,} rows to {csv}", file=sys.stderr)
    if as_json:
        content = io.BytesIO()  # Polars would hide a closed pipe, as after `head`, in an error of its own
        table.write_json(content)
        sys.stdout.buffer.write(content.getvalue() + b"\n")


def _print_counts(found: Search, query: str) -> bool:
    """Whether there are any matches."""
    from lsc_platform.cli.printing import print_table, say

    if found.hits.is_empty():
        say(
            f'Nothing matches "{query}" in {len(found.documents):,} documents. * stands for any letters, as in "ener*".'
        )
        return False
    title = f'{len(found.hits):,} matches of "{query}" ({found.language})'
    print_table(title, ["period", "count", "documents", "per million"], found.counts().rows())
    return True


def print_lines(found: Search, query: str, limit: int | None) -> None:
    from rich.cells import cell_len, set_cell_size

    from lsc_platform.cli.printing import console, plain, say

    if not _print_counts(found, query):
        return
    lines = found.lines(limit or _LINES)
    name_width, match_width = (max(map(cell_len, lines[column])) for column in ("document", "match"))
    name_width = min(name_width, _LONGEST_NAME, console.width // 5)
    side = max((console.width - name_width - match_width - 9) // 2, 10)
    say("")
    for year, left, match, right, name in lines.select("year", "left", "match", "right", "document").iter_rows():
        before, after = (
            set_cell_size(left[::-1], side)[::-1],
            set_cell_size(right, side + match_width - cell_len(match)),
        )
        source = name if len(name) <= name_width else f"…{name[1 - name_width :]}"
        line = (
            plain(f"{year or '':>5} ", "dim")
            + plain(before)
            + plain(match, "bold")
            + plain(after)
            + plain(f"  {source}", "dim")
        )
        console.print(line, soft_wrap=True)
    if len(lines) < len(found.hits):
        say(f"\nThese {len(lines)} are spread from the first to the last. For all, add --csv FILE or --json.", "dim")


def print_collocates(found: Search, query: str, by: str | None, limit: int | None) -> None:
    from lsc_platform.cli.printing import print_table

    if not _print_counts(found, query):
        return
    table, count = found.collocates(by), limit or _COLLOCATES
    part, shown = table.columns[0], pl.format("{} {}", "collocate", pl.col("log_dice").round(1))
    rows = table.group_by(part, maintain_order=True).agg(shown.head(count).str.join(", ")).rows()
    print_table("Collocates, with logDice", ["", ""], rows)
    moved = table.drop_nulls("trend").unique("collocate").sort(-pl.col("dice_change").abs(), "collocate")
    trends = [
        (trend, ", ".join(moved.filter(trend=trend)["collocate"][:count]) or "none") for trend in ("rose", "fell")
    ]
    if table["between"].count():
        print_table(f"Between {table['between'][0]}", ["", ""], trends)
