"""Terminal output in which corpus text is only ever text."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

console = Console(markup=False, highlight=False, emoji=False)


def plain(value: object, style: str = "") -> Text:
    """A value for a cell, without the control characters that could steer the terminal."""
    if isinstance(value, float):
        value = f"{value:.3f}" if abs(value) >= 0.001 or not value else f"{value:.0e}"
    elif isinstance(value, int) and not isinstance(value, bool):
        value = f"{value:,}"
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "" if value is None else str(value)), style)


def say(text: str, style: str = "") -> None:
    console.print(plain(text, style), soft_wrap=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A titled table, numbers to the right. With no rows, nothing is printed."""
    listed = list(rows)
    if not listed:
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(header))
    for name, cells in zip(header, zip(*listed, strict=True), strict=True):
        is_number = any(isinstance(cell, int | float) for cell in cells)
        table.add_column(plain(name), justify="right" if is_number else "left", overflow="fold")
    for row in listed:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    say(f"\n{title}", "bold")
    console.print(table)
