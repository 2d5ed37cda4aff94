"""Read the filled sheets of the Word-in-Context round, and settle what the annotators agree on."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.errors import UserError
from lsc_platform.evaluation.scores import classification
from lsc_platform.evaluation.wic_sheets import CLOSES, JUDGEMENTS, OPENS
from lsc_platform.files.spreadsheets import FORMULA_GUARD
from lsc_platform.files.tables import read_rows

_SPELLINGS = {**{word: word for word in JUDGEMENTS}, "s": "same", "d": "different", "x": "discard", "": None}
_COLUMNS = ("pair", "language", "word", "sentence_1", "sentence_2", "judgement")
_MARKED = re.compile(rf"(?:{FORMULA_GUARD}(?=[=+@-]))?(.*){OPENS}(.+){CLOSES}(.*)", re.DOTALL)


class _Judged(NamedTuple):
    annotator: str
    pair: str
    word: str
    sentence_1: str
    sentence_2: str
    judgement: str | None


def read_sheets(paths: Sequence[Path], language: str, languages: Sequence[str]) -> pl.DataFrame:
    """The judgements for one language. A sheet's name tells its annotator; untouched sheets are ignored.

    The sentences come from the sheets, so that judgements outlive a change of the sample.
    """
    rows, files = [], dict[str, Path]()
    for path in paths:
        found = []
        for line, cells in read_rows(
            path, {name: [name] for name in _COLUMNS} | {"judgement": ["judgement", "judgment"]}
        ):
            if cells["judgement"].casefold() not in _SPELLINGS:
                raise UserError(
                    f'{path}, line {line}: "{cells["judgement"]}" is no judgement. Write same, different or discard.'
                )
            if not all(_MARKED.fullmatch(cells[name]) for name in ("sentence_1", "sentence_2")):
                raise UserError(
                    f"{path}, line {line}: a sentence has lost its {OPENS}marked word{CLOSES}. Restore it, and "
                    "save as xlsx or UTF-8 CSV."
                )
            if cells["language"].lower() not in languages:
                raise UserError(
                    f'{path}, line {line}: the study has no language "{cells["language"]}". '
                    "Restore the cell, or move the sheet away."
                )
            if cells["language"].lower() == language:
                sentences, judgement = (cells["sentence_1"], cells["sentence_2"]), cells["judgement"].casefold()
                found.append(
                    _Judged(path.stem, cells["pair"].lower(), cells["word"], *sentences, _SPELLINGS[judgement])
                )
        if any(row.judgement for row in found):
            if files.setdefault(path.stem, path) != path:
                raise UserError(
                    f"{files[path.stem]} and {path} are both filled in. Keep one, or name each after its annotator."
                )
            if len({(row.pair, row.judgement) for row in found}) > len({row.pair for row in found}):
                raise UserError(f"{path}: one pair has two rows with different judgements. Keep one of them.")
            rows += found
    schema = dict.fromkeys(_Judged._fields, pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row").unique(["annotator", "pair"], maintain_order=True)


def settle(judgements: pl.DataFrame) -> pl.DataFrame:
    """Each pair's `outcome`: discarded, unfinished, disagreed, or the judgement that all its annotators share."""
    said = pl.col("judgement")
    outcome = (
        pl.when((said == "discard").any()).then(pl.lit("discarded"))
        .when(said.has_nulls()).then(pl.lit("unfinished"))
        .when(said.n_unique() > 1).then(pl.lit("disagreed"))
        .otherwise(said.first())
    )  # fmt: skip
    return (
        judgements.group_by("pair")
        .agg(pl.first("word", "sentence_1", "sentence_2"), outcome=outcome)
        .sort("word", "pair")
    )


def cohens_kappa(judgements: pl.DataFrame, pairs: pl.DataFrame) -> float | None:
    """Kappa over the pairs that were judged and not discarded; with more annotators, the mean of each two."""
    from sklearn.metrics import cohen_kappa_score

    usable = pairs.filter(~pl.col("outcome").is_in(["discarded", "unfinished"]))
    sheets = judgements.join(usable, on="pair", how="semi").partition_by("annotator")
    overlaps = [
        first.join(second, on="pair").select("judgement", "judgement_right")
        for first, second in combinations(sheets, 2)
    ]
    kappas = [cohen_kappa_score(*both.to_numpy().T) for both in overlaps if len(np.unique(both.to_numpy())) > 1]
    return float(np.mean(kappas)) if kappas else None


def usages_of(pairs: pl.DataFrame) -> pl.DataFrame:
    """All first sentences and then all second ones, unmarked, with the target's offsets."""
    rows = []
    for sentence in [*pairs["sentence_1"], *pairs["sentence_2"]]:
        match = _MARKED.fullmatch(sentence)
        assert match
        rows.append(("".join(match.groups()), len(match[1]), len(match[1] + match[2])))
    return pl.DataFrame(rows, schema=["sentence", "start", "end"], orient="row")


def score_encoder(
    judgements: pl.DataFrame, distances: Callable[[pl.DataFrame], Array], threshold: float
) -> tuple[dict[str, float | None], pl.DataFrame]:
    """The round's scores, and each pair's outcome. `distances` is given usages, and compares them two by two."""
    pairs = settle(judgements)
    agreed = pairs.filter(pl.col("outcome").is_in(["same", "different"]))
    agreed = agreed.with_columns(distance=distances(usages_of(agreed)) if len(agreed) else pl.lit(None, pl.Float64))
    scores = {
        "annotators": judgements["annotator"].n_unique(),
        "pairs": len(pairs),
        **{outcome: len(pairs.filter(outcome=outcome)) for outcome in ("discarded", "unfinished", "disagreed")},
        "kappa": cohens_kappa(judgements, pairs),
        "threshold": threshold,
        **classification(agreed["outcome"] == "different", agreed["distance"] > threshold),
    }
    return scores, pairs.join(agreed.select("pair", "distance"), on="pair", how="left", maintain_order="left")
