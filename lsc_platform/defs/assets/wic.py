"""The Word-in-Context annotation round."""

import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.contextual.matrices import UsageMatrices
from lsc_platform.defs import sources
from lsc_platform.defs.assets.contextual import contextual_change, usage_matrices, usages
from lsc_platform.defs.assets.screening import ENCODER_SETTINGS, checkpoint_of, has_contextual, leaders
from lsc_platform.defs.recipes import GPU_POOL, Step, study_asset
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code


@study_asset(
    by="language",
    group="evaluation",
    kinds={"excel"},
    ins=[leaders, usages, contextual_change],
    settings=["seed", "wic.top", "wic.pairs", "wic.annotators"],
    when=has_contextual,
)
def wic_pairs(step: Step) -> Output:
    """Cross-period sentence pairs for the most changed words, as a blind sheet for each annotator."""
    from lsc_platform.contextual.summaries import closely_read
    from lsc_platform.evaluation.wic_sheets import choose_pairs, choose_words, write_sheets

    settings, sampled = step.study.wic, step.inputs.by_period("usages")
    first, *_, last = sampled
    change = step.inputs.table("contextual_change").filter(period_from=first, period_to=last)
    words = choose_words(closely_read(change, step.inputs.table_or_none("leaders")), settings.top)
    earlier, later = (sampled[period].table().filter(pl.col("word").is_in(words)) for period in (first, last))
    pairs, stem = step.labelled(choose_pairs(earlier, later, words, settings)), f"sheets/wic-{step.language}"
    write_sheets(pairs, settings.annotators, step.study.seed, lambda ending: step.result_file(f"{stem}-{ending}"))
    return Output(results={"wic_pairs": pairs}, metadata={"words": len(words), "pairs": len(pairs)})


def _distances(step: Step, paired: pl.DataFrame) -> Array:
    from lsc_platform.contextual.metrics import paired_distances
    from lsc_platform.contextual.usages import plainly_spelt
    from lsc_platform.contextual.vectors import encode_usages

    vectors = encode_usages(plainly_spelt(paired, base_code(step.language)), checkpoint_of(step), step).matrix()
    scaling = UsageMatrices.open(step.inputs).scaling
    return paired_distances(scaling.apply(vectors) if scaling else vectors)


@study_asset(
    by="language",
    group="evaluation",
    kinds={"pytorch", "polars"},
    ins=[wic_pairs, usages, usage_matrices],
    deps=[sources.wic_sheets],
    settings=["wic.threshold", *ENCODER_SETTINGS],
    when=has_contextual,
    pool=GPU_POOL,
)
def wic_evaluation(step: Step) -> Output:
    """How well the encoder's distance tells same from different meanings, by the annotators' filled sheets."""
    from lsc_platform.evaluation.wic_judgements import read_sheets, score_encoder

    name, sheets = step.study.name, step.sightings[sources.wic_sheets]
    judgements = read_sheets(list(sheets.files), step.language, sheets.content["languages"])
    if judgements.is_empty():
        advice = (
            f"No WiC sheet is filled in yet. To test the encoder, give each annotator one results/{name}/sheets/"
            f"wic-{step.language}-N.xlsx, save the filled ones in annotations/{name}/, and run again."
        )
        return Output(facts={"next step": advice})
    from lsc_platform.report.charts import confusion_matrix

    scores, judged = score_encoder(judgements, lambda paired: _distances(step, paired), step.study.wic.threshold)
    summary = step.labelled(pl.DataFrame([scores]).cast({pl.Null: pl.Float64}))
    return Output(
        results={"wic_evaluation": summary, "wic_judgements": step.labelled(judged)},
        metadata={name: round(value, 3) for name, value in scores.items() if value is not None},
        chart=confusion_matrix(summary),
    )
