"""Write a period's usage matrices."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lsc_platform.compute.arrays import Array, write_blocks
from lsc_platform.compute.work import Work
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.tokenising import load_tokeniser
from lsc_platform.contextual.usages import plainly_spelt
from lsc_platform.contextual.vectors import encode_usages
from lsc_platform.store.artefacts import Artefact


@dataclass
class Embedded:
    usages: int
    newly_encoded: int
    dimensions: int
    marks_targets: bool
    truncated: int = 0
    not_finite: int = 0


def write_matrices(work: Work, sample: Artefact, checkpoint: Checkpoint, language: str, out: Path) -> Embedded:
    """A vector for each sampled usage and, for a plain encoder, the background that standardises them."""
    marks_targets = bool(load_tokeniser(checkpoint).markers)
    if not marks_targets:
        background = encode_usages(plainly_spelt(sample.table("background"), language), checkpoint, work)
        np.save(out / "background.npy", background.matrix())
    encoded = encode_usages(plainly_spelt(sample.table(), language), checkpoint, work)
    found = Embedded(len(encoded.keys), encoded.newly_encoded, encoded.dimensions, marks_targets)

    def blocks() -> Iterator[Array]:
        for block in encoded.blocks():
            vectors = block["vector"].to_numpy()
            found.truncated += int(block["truncated"].sum())
            found.not_finite += int((~np.isfinite(vectors).all(axis=1)).sum())
            yield vectors

    write_blocks(out / "vectors.npy", (found.usages, found.dimensions), np.float32, blocks())
    return found
