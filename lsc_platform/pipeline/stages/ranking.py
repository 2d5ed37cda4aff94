"""Stages for the noise flags and the ranking."""

from functools import partial

import polars as pl

from lsc_platform.pipeline.stage import Job, Output, check, stage
from lsc_platform.pipeline.stages.counts import documents_per_period
from lsc_platform.runtime.watching import annotation_file, watch_path
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Study


def has_scores(study: Study) -> bool:
    return bool(study.sgns or study.contextual)


@stage("language", needs=["corpus", "frequencies"], when=has_scores)
def noise_flags(job: Job) -> Output:
    """Names, abbreviations, numerals, fragments, words of few documents and likely OCR or lemma errors."""
    from lsc_platform.analysis import flags

    words, forms = (
        pl.concat(
            item.table(name).with_columns(period=pl.lit(period))
            for period, item in job.inputs.by_period("frequencies").items()
        )
        for name in ("words", "forms")
    )
    flagging = partial(flags.noise_flags, words, forms, documents_per_period(job.inputs), base_code(job.language))
    (table,) = job.map("flagging", [flagging])
    return Output(
        results={"noise_flags": job.labelled(table)},
        metadata=dict(table["flag"].value_counts().sort("flag").iter_rows()),
    )


@stage(
    "language",
    needs=[
        "frequencies",
        "noise_flags",
        "sgns_change",
        "contextual_change",
        "sgns_controls",
        "contextual_controls",
    ],
    reads=["name", "controls.min_count"],
    when=has_scores,
    watches=lambda place: watch_path(annotation_file(place.folder, place.study.name, "words"), place.folder),
    checks=["verdicts_name_words", "words_are_ranked"],
)
def ranked_change(job: Job) -> Output:
    """The words that changed most, by each method and by their consensus, with noise set apart."""
    from lsc_platform.analysis import ranking
    from lsc_platform.report.charts import top_words_chart

    inputs, counts, minimum = job.inputs, job.inputs.table("frequencies"), job.study.controls.min_count
    scores = []
    for method in ("sgns", "contextual"):
        if f"{method}_controls" in inputs:
            scores.append(
                inputs.table(f"{method}_controls").with_columns(method=pl.lit(method)).select(ranking.SCORE_COLUMNS)
            )
        elif f"{method}_change" in inputs:
            raw = inputs.one(f"{method}_change")
            if method == "sgns":
                frequent = raw.table().filter(pl.min_horizontal("count_from", "count_to") >= minimum)
                scores.append(ranking.uncontrolled(frequent, method, 1 - pl.col("cosine_similarity")))
            else:
                scores.append(
                    ranking.uncontrolled(raw.table(), method, pl.col(str(raw.record.metadata["default metric"])))
                )
    path = annotation_file(job.folder, job.study.name, "words")
    verdicts, unknown = (
        ranking.read_verdicts(path, job.language, counts) if path else (ranking.VERDICT_SCHEMA.to_frame(), [])
    )
    periods = list(inputs.by_period("frequencies"))
    ranked = job.labelled(ranking.rank(pl.concat(scores), counts, inputs.table("noise_flags"), verdicts, periods))
    results = {"ranked_change": ranked}
    if len(periods) > 2:
        results["trajectories"] = ranking.trajectories(ranked, periods)
    words = ranked["word"].n_unique()
    return Output(
        results=results,
        metadata={
            "words": words,
            "set apart": ranked.filter("set_apart")["word"].n_unique(),
            "with q below 0.05": ranked.filter(pl.col("q_value") < 0.05)["word"].n_unique(),
        },
        checks=[
            check(
                "verdicts_name_words",
                not unknown,
                f"Verdicts on words that {job.language} lacks: {', '.join(unknown) or 'none'}.",
                "Mend their spelling, or give the table a language column.",
            ),
            check(
                "words_are_ranked",
                words,
                f"{words:,} words are ranked.",
                f"Too few occur {minimum} times in two periods; add text, or lower min_count in [controls].",
            ),
        ],
        chart=top_words_chart(ranked) if words else None,
    )
