"""Show a run's progress: live bars in a terminal or notebook, plain lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from lsc_platform.compute.events import Built, Event, Failed, Listener, Notice, Working
from lsc_platform.store.artefacts import Node

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def shown_progress() -> Iterator[Listener]:
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    is_live = console.is_terminal
    columns = (
        TextColumn("{task.fields[node]}", markup=False),
        BarColumn(bar_width=24),
        TextColumn("{task.description}", markup=False),
    )
    bars = Progress(*columns, console=console, transient=True, disable=not is_live)
    tasks: dict[Node, TaskID] = {}
    last_line = time.monotonic() - _SECONDS_BETWEEN_LINES + 2

    def show(event: Event) -> None:
        nonlocal last_line
        if isinstance(event, Built | Failed) and event.node in tasks:
            bars.remove_task(tasks.pop(event.node))
        match event:
            case Working(node, progress):
                if node not in tasks:
                    tasks[node] = bars.add_task("", node=str(node))
                total = progress.total if progress.done else None
                bars.update(tasks[node], description=str(progress), completed=progress.done, total=total)
                is_due = progress.seconds_left and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES
                if progress.waiting_for or (is_due and not is_live):
                    last_line = time.monotonic()
                    console.print(f"     {node}: {progress}")
            case Built(node, seconds, forecast):
                console.print(f"done {node} ({seconds} s)", style="dim")
                if forecast:
                    console.print(forecast)
            case Failed(node, _):
                console.print(f"FAIL {node}", style="red")
            case Notice(text):
                console.print(text)

    with bars:
        yield show
