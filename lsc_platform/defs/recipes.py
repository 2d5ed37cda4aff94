"""How assets and sources are declared, once for all studies. `factory` makes each study's Dagster assets of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import polars as pl

from lsc_platform.compute.work import Work
from lsc_platform.defs.checks import CheckRecipe
from lsc_platform.store.artefacts import RESULT_FILES, Artefacts
from lsc_platform.store.sealing import Output
from lsc_platform.store.watching import FileStates
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

Partitioning = Literal["period", "language", "study"]
Group = Literal[
    "corpus",
    "concordance",
    "sgns",
    "contextual",
    "ranking",
    "follow_up",
    "experiments",
    "evaluation",
    "on_request",
    None,
]
GPU_POOL = "gpu"


@dataclass(frozen=True)
class Place:
    """A study, or one of its languages, in its data folder."""

    study: Study
    folder: DataFolder
    language: str = ""

    @property
    def annotations(self) -> Path:
        return self.folder.annotations(self.study.name)


@dataclass(frozen=True)
class Sighting:
    """A source as it is now. Its data version is the digest of `content`."""

    content: Any
    files: FileStates = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class SourceRecipe:
    """Something outside the store that assets depend on, such as the user's files."""

    name: str
    description: str
    look: Callable[[Place], Sighting]
    location: Callable[[Place], Sequence[Path | str]]  # for the UI
    by: Partitioning = "study"
    when: Callable[[Study], object] = lambda study: True
    kinds: frozenset[str] = frozenset()
    covers_study: bool = False  # its version changes with every other source's


@dataclass(kw_only=True)
class Step(Work):
    """One partition to build, in the folder `out`. Its `study` has only the settings that the asset declares."""

    study: Study
    language: str
    period: str
    inputs: Artefacts
    sightings: dict[SourceRecipe, Sighting]
    out: Path

    def file_of(self, source: SourceRecipe) -> Path | None:
        """The one file of a source, if the user has made it."""
        return next(iter(self.sightings[source].files), None) if source in self.sightings else None

    def result_file(self, name: str) -> Path:
        """Where to write a file that users find in the study's results folder under `name`."""
        path = self.out / RESULT_FILES / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def labelled(self, table: pl.DataFrame) -> pl.DataFrame:
        """The table with this partition's language and period as its first columns."""
        labels = {name: value for name, value in {"language": self.language, "period": self.period}.items() if value}
        return table.with_columns(pl.lit(value).alias(name) for name, value in labels.items()).select(
            *labels, *table.columns
        )


@dataclass(frozen=True, eq=False)
class AssetRecipe:
    build: Callable[[Step], Output]
    by: Partitioning
    group: Group
    kinds: frozenset[str]
    ins: tuple[AssetRecipe, ...]
    deps: tuple[SourceRecipe, ...]
    settings: tuple[str, ...]
    when: Callable[[Study], object]
    checks: tuple[CheckRecipe[...], ...]
    pool: str | None
    can_wait: bool

    @property
    def name(self) -> str:
        return self.build.__name__

    @property
    def description(self) -> str:
        return " ".join((self.build.__doc__ or "").split())

    @property
    def covers_study(self) -> bool:
        return any(source.covers_study for source in self.deps)

    def checks_in(self, study: Study) -> list[CheckRecipe[...]]:
        return [check for check in self.checks if check.when(study)]


def study_asset(
    *,
    by: Partitioning,
    group: Group,
    kinds: set[str],
    ins: Sequence[AssetRecipe] = (),
    deps: Sequence[SourceRecipe] = (),
    settings: Sequence[str] = (),
    when: Callable[[Study], object] = lambda study: True,
    checks: Sequence[CheckRecipe[...]] = (),
    pool: str | None = None,
    can_wait: bool = False,
) -> Callable[[Callable[[Step], Output]], AssetRecipe]:
    """Like `dagster.asset`, for every study that passes `when`. The function names and describes the asset.

    `by` partitions it by language and period, by language, or not at all. Those of `ins` and `deps` that a study
    lacks are left out. `settings` are dotted keys of the study file, in which "*" is the partition's language.
    `group` lies within the study's own group. One that `can_wait` starts when the raw tables are done.
    """

    def declare(build: Callable[[Step], Output]) -> AssetRecipe:
        inputs, sources = tuple(ins), tuple(deps)
        return AssetRecipe(
            build, by, group, frozenset(kinds), inputs, sources, tuple(settings), when, tuple(checks), pool, can_wait
        )

    return declare
