"""Everything that a study knows about a word: what the report's word page and `lsc word` show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.contextual.matrices import UsageMatrices
from lsc_platform.report.maps import neighbour_map, project
from lsc_platform.report.quotations import EXAMPLES_PER_PERIOD, cited, most_typical, quoted, random_examples
from lsc_platform.report.readings import change_point_reading, in_line_with, with_readings
from lsc_platform.report.verdict import main_comparison, meaning_of, verdict
from lsc_platform.sgns.model import load_models
from lsc_platform.sgns.neighbours import nearest_neighbours
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR
from lsc_platform.study.schema import Study

Rows = list[dict[str, Any]]
_STORED_AS_THEY_ARE = (
    "meanings",
    "frequency_timeline",
    "sense_timeline",
    "confounds",
    "vocabulary_change",
    "group_change",
    "group_senses",
)
_SCORE_COLUMNS = (
    *("word", "method", *PAIR, "score", "score_low", "score_high", "q_value", "rank", "reading"),
    *("moved", "grammar", "verdict", "set_apart", "explained_by", "cannot_tell_from"),
)
_MAP_USAGES_PER_PERIOD = 40


@dataclass
class Evidence:
    """A list is empty where the study has no such asset, or nothing on this word."""

    language: str
    word: str
    verdict: list[str] = field(default_factory=list)  # the answer, and then what bears it out
    meanings: Rows = field(default_factory=list)
    contrast: Rows = field(default_factory=list)  # an early and a late sentence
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
    study: Study,
    own: Artefacts,
    ranked: pl.DataFrame | None,
    words: Sequence[str],
    in_full: Sequence[str],
    with_a_sentence: Sequence[str] = (),
) -> dict[str, Evidence]:
    """Scores, counts and timelines for one language's `words`; for those `in_full`, also neighbours and senses."""
    language = str(own.all("frequencies")[0].node.language)
    found = {word: Evidence(language, word) for word in words}
    parts = [*_brief(own, language, ranked), *_follow_ups(own)]
    if examples := dict.fromkeys(with_a_sentence, 1) | dict.fromkeys(in_full, EXAMPLES_PER_PERIOD):
        parts += [("examples", random_examples(own, examples, study.seed)), *_telling_sentences(own)]
    if in_full:
        parts += [*_neighbours(study, own, in_full), *_senses(own, in_full)]
    for name, table in parts:
        for row in table.filter(pl.col("word").is_in(list(words))).iter_rows(named=True):
            getattr(found[row.pop("word")], name).append(row)
    return found


def conclude(evidence: Evidence, study: Study, has_ranking: bool) -> Evidence:
    """Once all of it is gathered, give it its verdict, and choose the two sentences that show that best."""
    evidence.verdict = verdict(evidence, study, has_ranking)
    main, used = main_comparison(evidence), [row["period"] for row in evidence.examples]
    periods = [main[side] for side in PAIR] if main else list(dict.fromkeys(used[:1] + used[-1:]))
    meaning = meaning_of(evidence, main) or {}
    chosen = []
    for period, other, sense in zip(periods, periods[::-1], ("earlier_sense", "later_sense"), strict=False):
        best_first = [
            *(row for row in evidence.sense_examples if row["sense"] == meaning.get(sense)),
            *(row for row in evidence.contrast if row.get("other") == other),
            *evidence.examples,
        ]
        chosen += [row for row in best_first if row["period"] == period][:1]
    evidence.contrast = chosen
    return evidence


def _follow_ups(own: Artefacts) -> Iterator[tuple[str, pl.DataFrame]]:
    for name in _STORED_AS_THEY_ARE:
        if (table := own.result(name)) is not None:
            yield name, table.drop("language")
    if (points := own.result("change_points")) is not None:
        yield "change_points", points.drop("language").with_columns(reading=change_point_reading())


def _telling_sentences(own: Artefacts) -> Iterator[tuple[str, pl.DataFrame]]:
    if "meanings" in own:
        yield "contrast", cited(own.table("meanings", "examples"), own, "other")


def _brief(own: Artefacts, language: str, ranked: pl.DataFrame | None) -> Iterator[tuple[str, pl.DataFrame]]:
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
    if ranked is not None:
        has_controls = "sgns_controls" in own or "contextual_controls" in own
        yield "scores", with_readings(ranked, has_controls).select(_SCORE_COLUMNS)
    if (steps := own.result("trajectories")) is not None:
        yield "trajectory", steps.drop("language")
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
        yield "sense_change", in_line_with(own.table("senses", "sense_change"), ranked)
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
        yield "sense_examples", cited(most_typical(sure), own, "sense")
        points = np.concatenate(
            [project(unit_rows(block.vectors[np.r_[*rows.values()]])) for rows in block.groups.values()]
        )
        placed = usages.select(
            "word",
            "period",
            "sense",
            x=points[:, 0],
            y=points[:, 1],
            text=pl.concat_str(*quoted(45).values()),
        )
        yield (
            "usage_map",
            placed.filter(pl.int_range(pl.len()).over("word", "period") < _MAP_USAGES_PER_PERIOD),
        )
