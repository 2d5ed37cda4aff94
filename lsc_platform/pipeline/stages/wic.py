"""Stages of the Word-in-Context annotation round."""

from pathlib import Path
from typing import Any

import polars as pl

from lsc_platform.contextual.matrices import UsageMatrices
from lsc_platform.contextual.usages import plainly_spelt
from lsc_platform.pipeline.stage import Job, Output, Place, stage
from lsc_platform.pipeline.stages.contextual import ENCODER_SETTINGS, MATRIX_INPUTS, encode, has_contextual
from lsc_platform.runtime.spreadsheets import write_csv
from lsc_platform.runtime.tables import TABLE_SUFFIXES
from lsc_platform.runtime.watching import content_digests, visible_files
from lsc_platform.study.languages import base_code


@stage(
    "language",
    needs=["usages", "contextual_change"],
    reads=["seed", "wic.top", "wic.pairs", "wic.annotators"],
    when=has_contextual,
)
def wic_pairs(job: Job) -> Output:
    """Cross-period sentence pairs for the most changed words, as a blind sheet for each annotator."""
    from lsc_platform.evaluation import wic_sheets

    settings, sampled = job.study.wic, job.inputs.by_period("usages")
    first, *_, last = sampled
    words = wic_sheets.choose_words(
        job.inputs.table("contextual_change").filter(period_from=first, period_to=last), settings.top
    )
    earlier, later = (sampled[period].table().filter(pl.col("word").is_in(words)) for period in (first, last))
    pairs = job.labelled(wic_sheets.choose_pairs(earlier, later, words, settings))
    for annotator in range(1, settings.annotators + 1):
        sheet, stem = (
            wic_sheets.blind_sheet(pairs, job.study.seed, annotator),
            f"sheets/wic-{job.language}-{annotator}",
        )
        write_csv(sheet, job.result_file(f"{stem}.csv"))
        wic_sheets.write_xlsx_sheet(sheet, job.result_file(f"{stem}.xlsx"))
    return Output(results={"wic_pairs": pairs}, metadata={"words": len(words), "pairs": len(pairs)})


def _filled_sheets(place: Place | Job) -> list[Path]:
    """Tables under `annotations/<study>/` with "wic" in their name or their folder's."""
    folder = place.folder.annotations(place.study.name)
    tables = (path for path in visible_files(folder) if path.suffix.lower() in TABLE_SUFFIXES)
    return sorted(path for path in tables if "wic" in str(path.relative_to(folder)).casefold())


def _watch_sheets(place: Place) -> dict[str, Any]:
    digests = content_digests(_filled_sheets(place), place.folder, f"wic {place.study.name}")
    sheets = [(path.name, found) for path, found in digests.items()]
    return {"sheets": sheets, "languages": list(place.study.languages) if sheets else []}


@stage(
    "language",
    needs=["wic_pairs", *MATRIX_INPUTS],
    reads=["name", "wic.threshold", *ENCODER_SETTINGS],
    when=has_contextual,
    watches=_watch_sheets,
    uses_encoder=True,
)
def wic_evaluation(job: Job) -> Output:
    """How well the encoder's distance tells same from different meanings, by the annotators' filled sheets."""
    from lsc_platform.contextual.metrics import paired_distances
    from lsc_platform.evaluation import wic_judgements
    from lsc_platform.evaluation.scores import classification
    from lsc_platform.report.charts import confusion_matrix

    name, judgements = (
        job.study.name,
        wic_judgements.read_sheets(_filled_sheets(job), job.language, job.watched["languages"]),
    )
    if judgements.is_empty():
        advice = (
            f"No WiC sheet is filled in yet. To test the encoder, give each annotator one results/{name}/sheets/"
            f"wic-{job.language}-N.xlsx, save the filled ones in annotations/{name}/, and run again."
        )
        return Output(metadata={"next step": advice})
    pairs = wic_judgements.settle(judgements)
    agreed = pairs.filter(pl.col("outcome").is_in(["same", "different"])).with_columns(
        distance=pl.lit(None, pl.Float64)
    )
    if len(agreed):
        vectors, scaling = (
            encode(job, plainly_spelt(wic_judgements.usages_of(agreed), base_code(job.language))).matrix(),
            UsageMatrices.open(job.inputs).scaling,
        )
        agreed = agreed.with_columns(distance=paired_distances(scaling.apply(vectors) if scaling else vectors))
    scores = {
        "annotators": judgements["annotator"].n_unique(),
        "pairs": len(pairs),
        **{outcome: len(pairs.filter(outcome=outcome)) for outcome in ("discarded", "unfinished", "disagreed")},
        "kappa": wic_judgements.cohens_kappa(judgements, pairs),
        "threshold": job.study.wic.threshold,
        **classification(agreed["outcome"] == "different", agreed["distance"] > job.study.wic.threshold),
    }
    summary = job.labelled(pl.DataFrame([scores]).cast({pl.Null: pl.Float64}))
    judged = pairs.join(agreed.select("pair", "distance"), on="pair", how="left", maintain_order="left")
    return Output(
        results={"wic_evaluation": summary, "wic_judgements": job.labelled(judged)},
        metadata={name: round(value, 3) for name, value in scores.items() if value is not None},
        chart=confusion_matrix(summary),
    )
