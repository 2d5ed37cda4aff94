"""What a run tells whoever is watching: a terminal, or a log in Dagster."""

from collections.abc import Callable
from dataclasses import dataclass

from lsc_platform.store.artefacts import Node


@dataclass(frozen=True)
class Progress:
    task: str
    done: float
    total: float
    seconds_left: float | None = None
    waiting_for: str | None = None

    def __str__(self) -> str:
        if self.waiting_for:
            return f"waiting for {self.waiting_for}"
        text = f"{self.task}: {self.done / self.total:.0%}"
        if not self.seconds_left:
            return text
        minutes, seconds = divmod(round(self.seconds_left), 60)
        return f"{text}, ETA {minutes}:{seconds:02}"


@dataclass(frozen=True)
class Planned:
    current: list[Node]
    outdated: list[Node]


@dataclass(frozen=True)
class Launched:
    run_id: str
    nodes: list[Node]


@dataclass(frozen=True)
class Working:
    node: Node
    progress: Progress


@dataclass(frozen=True)
class Built:
    node: Node
    seconds: float
    forecast: str | None = None  # of the steps to come


@dataclass(frozen=True)
class Reused:
    node: Node


@dataclass(frozen=True)
class Failed:
    node: Node
    error: Exception


@dataclass(frozen=True)
class Notice:
    text: str


Event = Planned | Launched | Working | Built | Reused | Failed | Notice
Listener = Callable[[Event], None]
