"""What distances mean for each kind of encoder. docs/validation.md says on which data each figure was chosen."""

from dataclasses import dataclass

from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.tokenising import load_tokeniser

_LABEL_REACH = 0.9


@dataclass(frozen=True)
class Geometry:
    pooling: str
    default_metric: str
    sense_distance: float  # groups of usages further apart than this mean cosine distance are different senses
    # New topics alone put no periods this far apart by the controlled score. None where we have not measured it.
    beyond_topics: float | None = None

    @property
    def label_reach(self) -> float:
        """A usage further than this from all that the user has labelled has none of their senses."""
        return _LABEL_REACH * self.sense_distance


SENSE = Geometry("sense head", "apd3", 0.7, beyond_topics=0.06)
MARKED = Geometry("marked target", "apd", 0.5)
STANDARDISED = Geometry("target sub-words", "prt", 0.65)


def geometry_of(checkpoint: Checkpoint) -> Geometry:
    if checkpoint.adapters:
        return SENSE
    return MARKED if load_tokeniser(checkpoint).markers else STANDARDISED
