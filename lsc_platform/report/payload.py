"""The data of the pages, compressed, and cut into packs so that a view decodes only its own."""

import base64
import gzip
import json
from math import isfinite
from typing import Any

import polars as pl

from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.report import lists
from lsc_platform.report.evidence import Evidence, conclude, gather
from lsc_platform.report.verdict import why_unranked
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.schema import Study

# Full evidence grows with the periods, so this is the budget for words times periods.
FULL_EVIDENCE_BUDGET = 3_000
_WORDS_PER_PART = 200
_DIGITS = 6  # the pages show three at most
_WORD = ["language", "word"]
_NO_WORDS = pl.DataFrame(
    schema={"language": pl.String, "word": pl.String, "rank": pl.Int64, "is_significant": pl.Boolean}
)
_NOT_SHOWN = ("reading", "p_value")


def _shortened(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.{_DIGITS}g}") if isfinite(value) else None
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    return [_shortened(each) for each in value] if isinstance(value, list) else value


def packed(value: Any) -> str:
    """JSON as gzip in base64, in which no text of the corpus can be taken for markup."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def as_columns(table: pl.DataFrame) -> dict[str, list[Any]]:
    return table.with_columns(pl.col(pl.Float64).fill_nan(None).round_sig_figs(_DIGITS)).to_dict(as_series=False)


def as_shown(evidence: Evidence) -> dict[str, Any]:
    """Without its empty lists, and what no page shows."""
    shown = {name: _shortened(rows) for name, rows in vars(evidence).items() if rows}
    for name in ("scores", "change_points", "sense_change", "confounds", "vocabulary_change", "group_change"):
        for row in shown.get(name, []):
            for key in _NOT_SHOWN:
                row.pop(key, None)
    return shown


def vocabulary_pack(study: Study, artefacts: Artefacts, ranked: pl.DataFrame | None) -> dict[str, Any]:
    """Every word, with the number of the `reason` that the page gives if it has none of its own."""
    tables = (
        lists.vocabulary(study, artefacts.of(code)).with_columns(language=pl.lit(code)) for code in study.languages
    )
    words, reasons = pl.concat(tables), dict[tuple[str, str], int]()
    has_a_rank = set() if ranked is None else set(ranked.select(_WORD).unique().iter_rows())

    def reason(language: str, word: str, counts: list[int]) -> int:
        if (language, word) in has_a_rank:
            text = "It ranks too low for this report to hold it.", "ranked_change.csv has every row."
        else:
            text = "It has no rank.", why_unranked(dict(zip(study.periods, counts, strict=False)), study)
        return reasons.setdefault(text, len(reasons))

    numbers = [reason(*row) for row in words.select(*_WORD, "counts").iter_rows()]
    return {"words": as_columns(words) | {"reason": numbers}, "reasons": list(reasons)}


def _words_with_pages(study: Study, artefacts: Artefacts, ranking: pl.DataFrame) -> pl.DataFrame:
    """Every listed word with its `part`, and whether it is `in_full` or `is_significant`."""
    passes = (pl.col("q_value") < SIGNIFICANCE).fill_null(False)
    ranks = [
        table.select(*_WORD, pl.col("rank").cast(pl.Int64), is_significant=passes)
        for table in (ranking, lists.between_groups(artefacts), lists.new_and_lost(artefacts))
        if len(table)
    ]
    if (followed := artefacts.result("frequency_timeline")) is not None:
        ranks.append(followed.select(*_WORD, rank=pl.lit(0, pl.Int64), is_significant=False))
    words = pl.concat(ranks).group_by(_WORD).agg(pl.min("rank"), pl.any("is_significant")) if ranks else _NO_WORDS
    place = pl.int_range(pl.len())
    return words.sort(pl.col("rank") > 0, ~pl.col("is_significant"), "rank", *_WORD).with_columns(
        part=place // _WORDS_PER_PART, in_full=place < FULL_EVIDENCE_BUDGET // len(study.periods)
    )


def word_packs(
    study: Study, artefacts: Artefacts, ranked: pl.DataFrame | None, ranking: pl.DataFrame
) -> dict[str, Any]:
    """The evidence in parts, and `pages`, which tells each word's part."""
    words = _words_with_pages(study, artefacts, ranking)
    packs: dict[str, Any] = {"pages": as_columns(words.select(*_WORD, "part"))}
    for (language,), own in words.group_by("language", maintain_order=True):
        found = gather(
            study,
            artefacts.of(language),
            None if ranked is None else ranked.filter(language=language),
            *(chosen["word"].to_list() for chosen in (own, own.filter("in_full"), own.filter("is_significant"))),
        )
        for word, part in own.select("word", "part").iter_rows():
            evidence = conclude(found.pop(word), study, ranked is not None)
            packs.setdefault(f"part-{part}", {})[f"{language} {word}"] = as_shown(evidence)
    return packs
