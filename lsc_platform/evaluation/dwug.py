"""Read a set in the format of the Diachronic Word Usage Graphs, and score an encoder's vectors on it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from lsc_platform.corpus.document import nfc
from lsc_platform.errors import UserError
from lsc_platform.files.tables import read_rows
from lsc_platform.files.text import read_lines
from lsc_platform.study.periods import PAIR


@dataclass(frozen=True)
class Dwug:
    usages: pl.DataFrame  # word, period, identifier, sentence, start, end, cluster
    gold: pl.DataFrame  # word, period_from, period_to, graded, binary
    periods: list[str]


def _table(folder: Path, stem: str) -> Path | None:
    return next((path for suffix in ("csv", "tsv") if (path := folder / f"{stem}.{suffix}").is_file()), None)


def _read_uses(path: Path, word: str, clusters: dict[str, int]) -> list[tuple[Any, ...]]:
    """Cells are taken exactly as they stand: unquoting, trimming or normalising would move the offsets."""
    header, *lines = (line.rstrip("\n").split("\t") for line in read_lines(path))
    rows = []
    for number, cells in enumerate(lines, 2):
        if any(cells):
            use = dict(zip(header, cells, strict=False))
            span = re.fullmatch(r"(\d+):(\d+)", use.get("indexes_target_token", ""))
            if not span or "grouping" not in use or not use.get("context", "")[int(span[1]) : int(span[2])].strip():
                raise UserError(
                    f"{path}, line {number}: expected tab-separated grouping, context and indexes_target_token, "
                    "the last like 10:14 and within the context. Use the file as it was published."
                )
            name = use.get("identifier", str(number))
            rows.append((word, use["grouping"], name, use["context"], int(span[1]), int(span[2]), clusters.get(name)))
    return rows


def read_dwug(folder: Path, max_usages: int | None = None, seed: int = 0) -> Dwug:
    statistics = _table(folder / "stats" / "opt", "stats_groupings")
    if statistics is None or not (folder / "data").is_dir():
        raise UserError(
            f"{folder}: not a DWUG set. Name the folder that holds data/ and stats/opt/stats_groupings.csv."
        )
    cluster_files = {nfc(path.stem): path for path in (folder / "clusters" / "opt").glob("*.?sv")}
    rows = []
    for word_folder in sorted((folder / "data").iterdir()):
        if uses := _table(word_folder, "uses"):
            word, clusters = nfc(word_folder.name), {}
            if word in cluster_files:
                listed = read_rows(cluster_files[word], {"identifier": ["identifier"], "cluster": ["cluster"]})
                clusters = {cells["identifier"]: int(cells["cluster"]) for _, cells in listed}
            rows += _read_uses(uses, word, clusters)
    texts = dict.fromkeys(("word", "period", "identifier", "sentence"), pl.String)
    usages = pl.DataFrame(rows, schema={**texts, "start": pl.Int64, "end": pl.Int64, "cluster": pl.Int64}, orient="row")
    # Samples are cut to size from their start, and identifiers follow genre or year.
    usages = usages.sample(fraction=1, shuffle=True, seed=seed)
    if max_usages:
        usages = usages.filter(pl.int_range(pl.len()).over("word", "period") < max_usages)
    periods = sorted(set(usages["period"]))
    pairs = {f"{earlier}_{later}": (earlier, later) for earlier in periods for later in periods if earlier < later}
    gold = [
        (
            cells["lemma"],
            *pairs[cells["grouping"]],
            float(cells["change_graded"]),
            _binary(cells.get("change_binary", "")),
        )
        for _, cells in read_rows(statistics, {name: [name] for name in ("lemma", "grouping", "change_graded")})
        if cells["grouping"] in pairs and cells["change_graded"].lower() not in ("", "nan")
    ]
    if not gold:
        raise UserError(
            f"{statistics}: no row compares two of the groupings {periods}. Use the set as it was published."
        )
    columns = {
        **dict.fromkeys(("word", *PAIR), pl.String),
        "graded": pl.Float64,
        "binary": pl.Boolean,
    }
    return Dwug(
        usages.sort("word", "period", maintain_order=True), pl.DataFrame(gold, schema=columns, orient="row"), periods
    )


def _binary(cell: str) -> bool | None:
    return {"0": False, "1": True}.get(cell.removesuffix(".0"))
