"""What is stored for one partition of an asset, and how others read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from pydantic import BaseModel

from lsc_platform.files.writing import read_json

CHART = "chart.png"
FACTS = "facts.json"
RESULT_FILES = "results"


class Node(NamedTuple):
    """One partition of one asset."""

    asset: str
    language: str | None = None
    period: str | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, self))

    @property
    def partition(self) -> tuple[str, ...]:
        return tuple(filter(None, self[1:]))


class Check(BaseModel):
    name: str
    passed: bool
    finding: str
    blocks: bool = False  # an invariant is broken, so nothing may be built on this


class Record(BaseModel):
    fingerprint: str  # of what went in: code, settings, sources and inputs
    version: str  # of what came out, so that an unchanged result stops recomputation
    sizes: dict[str, int]
    results: list[str]
    metadata: dict[str, int | float | str]
    checks: list[Check]
    cached: list[str]
    checksum: str | None = None  # of this record and the chart, which the version leaves out


@dataclass(frozen=True)
class Artefact:
    node: Node
    path: Path
    record: Record

    def table_path(self, name: str | None = None) -> Path:
        return self.path / f"{name or self.node.asset}.parquet"

    def table(self, name: str | None = None) -> pl.DataFrame:
        """The table named after the asset, or another one that it stores."""
        return pl.read_parquet(self.table_path(name), glob=False)

    @property
    def facts(self) -> dict[str, Any]:
        """What its step noted for later ones. The first release kept that among the metadata."""
        return read_json(self.path / FACTS) or self.record.metadata

    @property
    def result_files(self) -> list[str]:
        """Its files for the results folder, other than tables, by their names there."""
        prefix = f"{RESULT_FILES}/"
        return [name.removeprefix(prefix) for name in self.record.sizes if name.startswith(prefix)]

    @property
    def has_results(self) -> bool:
        return bool(self.record.results or self.result_files)

    @property
    def is_blocked(self) -> bool:
        return any(check.blocks for check in self.record.checks)


@dataclass(frozen=True)
class Artefacts:
    """Artefacts of one study, in its order of languages and periods."""

    items: tuple[Artefact, ...]

    def __iter__(self) -> Iterator[Artefact]:
        return iter(self.items)

    def __contains__(self, asset: str) -> bool:
        return any(item.node.asset == asset for item in self.items)

    def of(self, language: str) -> Artefacts:
        """Those of one language, and those of the whole study."""
        return Artefacts(tuple(item for item in self.items if item.node.language in (language, None)))

    def all(self, asset: str) -> list[Artefact]:
        return [item for item in self.items if item.node.asset == asset]

    def one(self, asset: str) -> Artefact:
        (item,) = self.all(asset)
        return item

    def by_period(self, asset: str) -> dict[str, Artefact]:
        return {item.node.period: item for item in self.all(asset) if item.node.period}

    def table(self, asset: str, name: str | None = None) -> pl.DataFrame:
        """A table over all the partitions at hand. Their documents may have different metadata columns."""
        paths = (item.table_path(name) for item in self.all(asset))
        return pl.concat((pl.read_parquet(path, glob=False) for path in paths if path.exists()), how="diagonal")

    def failed_checks(self) -> list[tuple[Node, Check]]:
        return [(item.node, check) for item in self.items for check in item.record.checks if not check.passed]

    def blocks(self) -> list[str]:
        """The findings that forbid building on these."""
        return [f"{node}: {check.finding}" for node, check in self.failed_checks() if check.blocks]

    def results(self) -> dict[str, str]:
        """Each result table's name, with the asset that makes it. A later asset may give the table anew, enriched."""
        return {name: item.node.asset for item in self.items for name in item.record.results}

    def result(self, name: str) -> pl.DataFrame | None:
        """A result table as users see it, if there is one."""
        asset = self.results().get(name)
        return self.table(asset, name) if asset else None

    def table_or_none(self, asset: str, name: str | None = None) -> pl.DataFrame | None:
        return self.table(asset, name) if asset in self else None
