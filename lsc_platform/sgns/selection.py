"""Which of a period's sentences a model is trained on."""

from dataclasses import dataclass

import numpy as np

from lsc_platform.compute.arrays import Array
from lsc_platform.lexicon.word_ids import WordIds


@dataclass(frozen=True)
class Selection:
    """Sentences of one period: all, those of some documents, or those whose lot falls in a range."""

    source: WordIds
    documents: tuple[int, ...] | None = None
    lots: tuple[int, float, float] | None = None  # seed, low, high

    def spans(self) -> tuple[Array, Array]:
        starts = self.source.starts("sentence")
        chosen = np.ones(len(starts) - 1, bool)
        if self.documents is not None:
            owners = np.searchsorted(self.source.starts("document"), starts[:-1], side="right") - 1
            chosen = np.isin(owners, self.documents)
        if self.lots is not None:
            seed, low, high = self.lots
            lots = np.random.default_rng(seed).random(len(chosen))
            chosen = (low <= lots) & (lots < high)
        return starts[:-1][chosen], starts[1:][chosen]
