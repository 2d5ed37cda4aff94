"""What heavy functions are handed: the workers, the data folder's caches, and someone to report to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lsc_platform.compute.events import Progress
from lsc_platform.compute.workers import Workers
from lsc_platform.store.cache import Cache, CacheIndex
from lsc_platform.study.folder import DataFolder


@dataclass
class Work:
    folder: DataFolder
    workers: Workers
    report: Callable[[Progress], None] | None = None
    used_packs: set[Path] = field(default_factory=set)  # `lsc clean` keeps them with the artefact

    def map[T](
        self,
        task: str,
        calls: Sequence[Callable[[], T]],
        weights: Sequence[float] | None = None,
        encoder: bool = False,
        gpus: int = 1,
    ) -> list[T]:
        return self.workers.map(task, calls, self.report, weights, encoder, gpus)

    def use(self, cache: Cache, keys: Iterable[str]) -> CacheIndex:
        """Where these keys are, now that all of them are stored."""
        index = cache.index().only(keys)
        self.used_packs.update(index.packs.values())
        return index
