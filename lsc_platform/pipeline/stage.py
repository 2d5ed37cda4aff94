"""What a stage declares, what it is given, and what it hands back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

import polars as pl

from lsc_platform.runtime.artefacts import Artefacts, Check
from lsc_platform.runtime.workers import Progress, Workers
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

T = TypeVar("T")
RESULT_FILES = "results"


@dataclass(frozen=True)
class Place:
    """A study, or one of its languages, in its data folder."""

    study: Study
    folder: DataFolder
    language: str


@dataclass
class Job:
    """One partition to build. Its `study` has only the settings that the stage says it reads."""

    study: Study
    folder: DataFolder
    language: str
    period: str
    inputs: Artefacts
    watched: Any
    out: Path
    workers: Workers
    report: Callable[[Progress], None]
    cached: set[Path] = field(default_factory=set)

    def map(
        self,
        task: str,
        calls: Sequence[Callable[[], T]],
        weights: Sequence[float] | None = None,
        encoder: bool = False,
    ) -> list[T]:
        return self.workers.map(task, calls, self.report, weights, encoder)

    def keep(self, cached: Iterable[Path]) -> None:
        """Shield cache entries from `lsc clean` for as long as this artefact is current."""
        self.cached.update(cached)

    def result_file(self, name: str) -> Path:
        """Where to write a file that users find in the study's results folder under `name`."""
        path = self.out / RESULT_FILES / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def labelled(self, table: pl.DataFrame) -> pl.DataFrame:
        """The table with this partition's language and period as its first columns."""
        labels = {"language": self.language, "period": self.period}
        return table.with_columns(pl.lit(value).alias(name) for name, value in labels.items() if value).select(
            *(name for name, value in labels.items() if value), *table.columns
        )


@dataclass
class Output:
    results: dict[str, pl.DataFrame] = field(default_factory=dict)  # also published as CSV and Parquet
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    metadata: dict[str, int | float | str] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    chart: Any = None


@dataclass(frozen=True)
class Stage:
    build: Callable[[Job], Output]
    by: Literal["period", "language", "study"]
    needs: tuple[str, ...]  # those that a study lacks are left out
    reads: tuple[str, ...]  # dotted settings; "*" is the partition's language
    when: Callable[[Study], object]
    watches: Callable[[Place], Any] | None  # state outside the store, such as users' files
    prepares: Callable[[Place, Workers], None] | None  # fails early, before any long work of the run
    checks: tuple[str, ...]
    uses_encoder: bool
    is_control: bool
    on_request: bool

    @property
    def name(self) -> str:
        return self.build.__name__

    @property
    def description(self) -> str:
        return " ".join((self.build.__doc__ or "").split())


def stage(
    by: Literal["period", "language", "study"],
    *,
    needs: Sequence[str] = (),
    reads: Sequence[str] = (),
    when: Callable[[Study], object] = lambda study: True,
    watches: Callable[[Place], Any] | None = None,
    prepares: Callable[[Place, Workers], None] | None = None,
    checks: Sequence[str] = (),
    uses_encoder: bool = False,
    is_control: bool = False,
    on_request: bool = False,
) -> Callable[[Callable[[Job], Output]], Stage]:
    """Make a function an asset, named after it and described by its docstring."""
    return lambda build: Stage(
        build,
        by,
        tuple(needs),
        tuple(reads),
        when,
        watches,
        prepares,
        tuple(checks),
        uses_encoder,
        is_control,
        on_request,
    )


def check(name: str, passed: object, finding: str, remedy: str = "") -> Check:
    """A check that states what it found, and what to do if that is not good."""
    return Check(name=name, passed=bool(passed), finding=finding if passed else f"{finding} {remedy}".strip())
