"""Everything that a study knows about a word: what the report's word page and `lsc word` show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.contextual.matrices import UsageMatrices
from lsc_platform.contextual.sampling import even_plan
from lsc_platform.contextual.usages import PeriodText
from lsc_platform.follow_up.findings import ranking_with_findings
from lsc_platform.report.maps import neighbour_map, project
from lsc_platform.report.readings import in_line_with, with_readings
from lsc_platform.sgns.model import load_models
from lsc_platform.sgns.neighbours import nearest_neighbours
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR
from lsc_platform.study.schema import Study

Rows = list[dict[str, Any]]
EXAMPLES_PER_PERIOD = 4
_CANDIDATE_EXAMPLES = 12
_CONTEXT_CHARACTERS = 200
_MAP_USAGES_PER_PERIOD = 40


@dataclass
class Evidence:
    """A list is empty where the study has no such asset, or nothing on this word.

    The last seven are filled for one word at a time, and are not in the report.
    """

    language: str
    word: str
    frequencies: Rows = field(default_factory=list)
    scores: Rows = field(default_factory=list)
    raw_scores: Rows = field(default_factory=list)
    trajectory: Rows = field(default_factory=list)
    flags: Rows = field(default_factory=list)
    sense_change: Rows = field(default_factory=list)
    etymology: Rows = field(default_factory=list)
    cognates: Rows = field(default_factory=list)
    neighbours: Rows = field(default_factory=list)
    neighbour_map: Rows = field(default_factory=list)
    examples: Rows = field(default_factory=list)
    sense_shares: Rows = field(default_factory=list)
    sense_examples: Rows = field(default_factory=list)
    usage_map: Rows = field(default_factory=list)
    frequency_timeline: Rows = field(default_factory=list)
    sense_timeline: Rows = field(default_factory=list)
    change_points: Rows = field(default_factory=list)
    confounds: Rows = field(default_factory=list)
    vocabulary_change: Rows = field(default_factory=list)
    group_change: Rows = field(default_factory=list)
    group_senses: Rows = field(default_factory=list)

    def _repr_html_(self) -> str:
        """For Jupyter."""
        from lsc_platform.report.notebook import evidence_html

        return evidence_html(self)


def gather(
    study: Study, artefacts: Artefacts, language: str, words: Sequence[str], in_full: Sequence[str]
) -> dict[str, Evidence]:
    """Scores and counts for `words`; for those `in_full`, also neighbours, sentences and senses."""
    own, found = artefacts.of(language), {word: Evidence(language, word) for word in words}
    parts = list(_brief(own, language))
    if in_full:
        parts += [
            *_sentences(own, in_full, study.seed),
            *_neighbours(study, own, in_full),
            *_senses(own, in_full),
        ]
    for name, table in parts:
        for row in rounded(table.filter(pl.col("word").is_in(list(words)))):
            getattr(found[row.pop("word")], name).append(row)
    return found


def rounded(table: pl.DataFrame) -> Rows:
    return table.with_columns(cs.float().cast(pl.Float64).round_sig_figs(4)).to_dicts()


def _brief(own: Artefacts, language: str) -> Iterator[tuple[str, pl.DataFrame]]:
    counts = own.table("frequencies")
    grid = (
        counts.select("word")
        .unique()
        .join(counts.select("period").unique(maintain_order=True), how="cross", maintain_order="left_right")
    )
    yield (
        "frequencies",
        grid.join(
            counts.drop("language", "lemma", "pos"), on=["word", "period"], how="left", maintain_order="left"
        ).fill_null(0),
    )
    if "ranked_change" in own:
        ranked = own.one("ranked_change")
        columns = ("word", "method", *PAIR, "score", "score_low", "score_high", "q_value", "rank", "reading")
        has_controls = "sgns_controls" in own or "contextual_controls" in own
        yield (
            "scores",
            with_readings(ranking_with_findings(own), has_controls).select(columns),
        )
        if "trajectories" in ranked.record.results:
            yield "trajectory", ranked.table("trajectories").drop("language")
    for asset, measures in (
        ("sgns_change", ["cosine_similarity"]),
        ("contextual_change", ["apd", "prt", "amd", "samd", "apd3"]),
    ):
        if asset in own:
            stored = cs.by_name(measures, require_all=False)  # an earlier release had fewer
            yield "raw_scores", own.table(asset).unpivot(stored, index=["word", *PAIR], variable_name="measure")
    if "noise_flags" in own:
        yield "flags", own.table("noise_flags").drop("language")
    if "senses" in own:
        yield "sense_change", in_line_with(own.table("senses", "sense_change"), own.table_or_none("ranked_change"))
    if "etymology" in own:
        yield (
            "etymology",
            own.table("etymology").filter("has_origin", language=language).select("word", "etymon", "decided_by"),
        )
    if "cognate_sets" in own:
        sets = own.table("cognate_sets")
        others = sets.filter(pl.col("language") != language).select("headword", "language", cognate="word")
        yield (
            "cognates",
            sets.filter(language=language)
            .select("headword", "word")
            .join(others, on="headword", maintain_order="left_right")
            .drop("headword"),
        )


def _quoted(characters: int) -> dict[str, pl.Expr]:
    """A usage as left context, target and right context, cut between words."""
    text, start, end = pl.col("sentence"), pl.col("start"), pl.col("end")
    left, right = text.str.head(start), text.str.slice(end)
    return {
        "left": pl.when(start > characters).then(left.str.tail(characters).str.replace(r"^\S* ", "… ")).otherwise(left),
        "target": text.str.slice(start, end - start),
        "right": pl.when(right.str.len_chars() > characters)
        .then(right.str.head(characters).str.replace(r" \S*$", " …"))
        .otherwise(right),
    }


def cited(usages: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return usages.select(
        "word", "period", *columns, **_quoted(_CONTEXT_CHARACTERS), document="document_name", date="date"
    )


def _sentences(own: Artefacts, words: Sequence[str], seed: int) -> Iterator[tuple[str, pl.DataFrame]]:
    """Random usages, preferring those of a readable length and from different documents."""
    plan = even_plan(pl.Series(words, dtype=pl.String), _CANDIDATE_EXAMPLES)
    for period, text in PeriodText.each(own).items():
        is_awkward = ~pl.col("sentence").str.len_chars().is_between(50, 320)
        ordered = text.fetch(text.draw(plan, seed)).sort(is_awkward, maintain_order=True)
        varied = ordered.sort(pl.int_range(pl.len()).over("word", "document"), maintain_order=True)
        chosen = varied.filter(pl.int_range(pl.len()).over("word") < EXAMPLES_PER_PERIOD)
        yield "examples", cited(chosen.with_columns(period=pl.lit(period)))


def _neighbours(study: Study, own: Artefacts, words: Sequence[str]) -> Iterator[tuple[str, pl.DataFrame]]:
    models = load_models(own, "aligned_sgns")
    counted = own.by_period("frequencies")
    tables = [
        nearest_neighbours(model, counted[period].table(), study.neighbours, list(words)).with_columns(
            period=pl.lit(period)
        )
        for period, model in models.items()
    ]
    if tables:
        yield "neighbours", pl.concat(tables).drop("rank")
        yield "neighbour_map", neighbour_map(models, pl.concat(tables))


def _senses(own: Artefacts, words: Sequence[str]) -> Iterator[tuple[str, pl.DataFrame]]:
    if "senses" not in own:
        return
    yield (
        "sense_shares",
        own.table("senses").filter(pl.col("word").is_in(list(words))).drop("language", "typical_sentence"),
    )
    assigned = own.table("senses", "usage_senses").drop("language")
    for chunk in UsageMatrices.open(own).only(words).chunks("sentence", "start", "end", "document_name", "date"):
        block = chunk.load()
        usages = block.usages.join(assigned, on=["word", "period", "row"], maintain_order="left")
        # An earlier release's senses do not say which usages are sure.
        sure = usages.filter("is_sure") if "is_sure" in usages.columns else usages
        typical = sure.filter(
            pl.col("typicality").rank("ordinal", descending=True).over("word", "sense", "period") == 1
        )
        yield "sense_examples", cited(typical, "sense")
        points = np.concatenate(
            [project(unit_rows(block.vectors[np.r_[*rows.values()]])) for rows in block.groups.values()]
        )
        placed = usages.select(
            "word",
            "period",
            "sense",
            x=points[:, 0],
            y=points[:, 1],
            text=pl.concat_str(*_quoted(45).values()),
        )
        yield (
            "usage_map",
            placed.filter(pl.int_range(pl.len()).over("word", "period") < _MAP_USAGES_PER_PERIOD),
        )
