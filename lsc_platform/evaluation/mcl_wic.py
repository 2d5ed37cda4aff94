"""Read MCL-WiC (Martelli et al. 2021), and score cosine distance as a judge of same or different."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.errors import UserError
from lsc_platform.evaluation.scores import classification


def _usage(pair: dict[str, str], side: int) -> tuple[str, int, int]:
    """A target in several pieces, as in "116-122,130-133", reaches from its first to its last."""
    ends = (
        pair[f"ranges{side}"].replace(",", "-").split("-")
        if f"ranges{side}" in pair
        else [pair[f"start{side}"], pair[f"end{side}"]]
    )
    return pair[f"sentence{side}"], int(ends[0]), int(ends[-1])


def read_pairs(path: Path, max_pairs: int | None) -> tuple[pl.DataFrame, Array]:
    """All first usages and then all second ones, and whether each pair's meanings differ."""
    try:
        pairs = json.loads(path.read_bytes())[:max_pairs]
        tags = {each["id"]: each["tag"] for each in json.loads(path.with_suffix(".gold").read_bytes())}
        usages = [_usage(pair, side) for side in (1, 2) for pair in pairs]
        different = np.array([tags[pair["id"]] == "F" for pair in pairs])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path}: not MCL-WiC data with its .gold file beside it ({error!r}). Use the files as published."
        ) from None
    return pl.DataFrame(usages, schema=["sentence", "start", "end"], orient="row"), different


def best_threshold(distances: Array, different: Array) -> float:
    """The distance above which calling pairs different is right most often."""
    values = np.unique(distances)
    cuts = np.concatenate([[values[0] - 1e-6], (values[:-1] + values[1:]) / 2, values[-1:]])
    return float(max(cuts, key=lambda cut: ((distances > cut) == different).sum()))


def score_wic(
    folder: Path, distances_of: Callable[[list[pl.DataFrame]], list[Array]], max_pairs: int | None = None
) -> dict[str, Any]:
    """Each test set's scores, with the threshold from its own dev set or else from all dev sets together."""
    paths = sorted(path for split in ("dev", "test") for path in folder.rglob(f"{split}.*.data"))
    if {path.name.partition(".")[0] for path in paths} != {"dev", "test"}:
        raise UserError(f"{folder}: not MCL-WiC. Name the folder that holds dev.*.data and test.*.data files.")
    sets = [read_pairs(path, max_pairs) for path in paths]
    measured = distances_of([usages for usages, _ in sets])
    found = {
        path.stem: (distances, different) for path, distances, (_, different) in zip(paths, measured, sets, strict=True)
    }
    dev = [each for name, each in found.items() if name.startswith("dev.")]
    pooled = np.concatenate([each[0] for each in dev]), np.concatenate([each[1] for each in dev])
    scores = {}
    for name, (distances, different) in found.items():
        if name.startswith("test."):
            languages = name.removeprefix("test.")
            threshold = best_threshold(*found.get(f"dev.{languages}", pooled))
            scores[languages] = {"threshold": threshold, **classification(different, distances > threshold)}
    return scores
