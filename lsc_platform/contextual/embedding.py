"""Write a period's usage matrices."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array, write_blocks
from lsc_platform.compute.work import Work
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.geometry import SENSE, STANDARDISED, Geometry, geometry_of
from lsc_platform.contextual.matrices import BACKGROUND_FILE, SENSE_MARK, VECTORS_FILE
from lsc_platform.contextual.usages import plainly_spelt
from lsc_platform.contextual.vectors import encode_usages


@dataclass
class Embedded:
    usages: int
    newly_encoded: int
    dimensions: int
    geometry: Geometry
    truncated: int = 0
    not_finite: int = 0


def write_matrices(
    work: Work, sample: pl.DataFrame, background: pl.DataFrame, checkpoint: Checkpoint, language: str, out: Path
) -> Embedded:
    """A vector for each sampled usage and, for a plain encoder, the background that standardises them."""
    geometry = geometry_of(checkpoint)
    if geometry == STANDARDISED:
        np.save(out / BACKGROUND_FILE, encode_usages(plainly_spelt(background, language), checkpoint, work).matrix())
    elif geometry == SENSE:
        (out / SENSE_MARK).touch()
    encoded = encode_usages(plainly_spelt(sample, language), checkpoint, work)
    found = Embedded(len(sample), encoded.newly_encoded, encoded.dimensions, geometry)

    def blocks() -> Iterator[Array]:
        for block in encoded.blocks():
            vectors = block["vector"].to_numpy()
            found.truncated += int(block["truncated"].sum())
            found.not_finite += int((~np.isfinite(vectors).all(axis=1)).sum())
            yield vectors

    write_blocks(out / VECTORS_FILE, (found.usages, found.dimensions), np.float32, blocks())
    return found


def lexicon(work: Work, usages: pl.DataFrame, checkpoint: Checkpoint, language: str) -> pl.DataFrame:
    """Each usage's `word` and `vector`."""
    return usages.select("word", vector=encode_usages(plainly_spelt(usages, language), checkpoint, work).matrix())


def write_vectors(work: Work, usages: pl.DataFrame, checkpoint: Checkpoint, language: str, out: Path) -> None:
    np.save(out / VECTORS_FILE, encode_usages(plainly_spelt(usages, language), checkpoint, work).matrix())
