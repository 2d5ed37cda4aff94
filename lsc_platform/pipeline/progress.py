"""Show a run's progress: live bars in a terminal or notebook, plain lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from lsc_platform.pipeline.engine import Event, Failed, Working
from lsc_platform.runtime.artefacts import Node

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def shown_progress() -> Iterator[Callable[[Event], None]]:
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
        if isinstance(event, Working):
            if event.node not in tasks:
                tasks[event.node] = bars.add_task("", node=str(event.node))
            progress = event.progress
            bars.update(
                tasks[event.node],
                description=str(progress),
                completed=progress.done,
                total=progress.total if progress.done else None,
            )
            if not is_live and progress.seconds_left and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                console.print(f"     {event.node}: {progress}")
            return
        node = event.node if isinstance(event, Failed) else event.artefact.node
        if node in tasks:
            bars.remove_task(tasks.pop(node))
        if isinstance(event, Failed):
            console.print(f"FAIL {node}: {event.error}", style="red")
        elif event.computed:
            console.print(f"done {node} ({event.artefact.record.metadata['seconds']} s)", style="dim")

    with bars:
        yield show
