"""The data inside report.html, compressed, and cut so that a word's page decodes only its own part."""

import base64
import gzip
import json
from typing import Any

import polars as pl

from lsc_platform.report.evidence import gather
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.schema import Study

# Full evidence grows with the periods, so this is the budget for words times periods.
FULL_EVIDENCE_BUDGET = 4_000
MAX_RANKING_ROWS = 120_000
_WORDS_PER_PART = 200
_RANKING_COLUMNS = (
    "language",
    "word",
    "pos",
    "method",
    "period_from",
    "period_to",
    "rank",
    "score",
    "q_value",
    "moved",
    "count_from",
    "count_to",
    "flags",
    "set_apart",
)


def packed(value: Any) -> str:
    """JSON as gzip in base64, in which no text of the corpus can be taken for markup."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def full_evidence_limit(study: Study) -> int:
    return FULL_EVIDENCE_BUDGET // len(study.periods)


def ranking_rows(artefacts: Artefacts) -> pl.DataFrame:
    """The ranking with each word's POS. Past the limit, each list loses its tail."""
    ranked = artefacts.table("ranked_change")
    if len(ranked) > MAX_RANKING_ROWS:
        ranked = ranked.filter(pl.col("rank") < ranked["rank"].sort()[MAX_RANKING_ROWS])
    tags = artefacts.table("lemma_lists").select("language", "word", "pos")
    return ranked.join(tags, on=["language", "word"], how="left", maintain_order="left").select(_RANKING_COLUMNS)


def word_payload(study: Study, artefacts: Artefacts, ranking: pl.DataFrame) -> tuple[dict[str, Any], list[str]]:
    """The ranking as columns, with each word's `part`, and the packed parts of evidence."""
    words = ranking.group_by("language", "word").agg(pl.min("rank")).sort("rank", "language", "word")
    words = words.with_columns(place=pl.int_range(pl.len()))
    words = words.with_columns(
        part=pl.col("place") // _WORDS_PER_PART, in_full=pl.col("place") < full_evidence_limit(study)
    )
    parts: list[dict[str, Any]] = [{} for _ in range(words["part"].n_unique())]
    for (language,), own in words.group_by("language", maintain_order=True):
        found = gather(study, artefacts, language, own["word"].to_list(), own.filter("in_full")["word"].to_list())
        for word, part in own.select("word", "part").iter_rows():
            parts[part][f"{language} {word}"] = {name: rows for name, rows in vars(found[word]).items() if rows}
    table = ranking.join(words.select("language", "word", "part"), on=["language", "word"], maintain_order="left")
    return table.with_columns(pl.col(pl.Float64).round_sig_figs(4)).to_dict(as_series=False), [
        packed(part) for part in parts
    ]
