"""Where the routes meet: the noise flags and the ranking."""

from functools import partial

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.contextual import contextual_change
from lsc_platform.defs.assets.controls import contextual_controls, sgns_controls
from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.lexicon import documents_per_period, frequencies
from lsc_platform.defs.assets.sgns import sgns_change
from lsc_platform.defs.checks.results import verdicts_name_words, words_are_ranked
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code


@study_asset(by="language", group="ranking", kinds={"polars"}, ins=[corpus, frequencies], when=sources.has_scores)
def noise_flags(step: Step) -> Output:
    """Names, abbreviations, numerals, fragments, words of few documents and likely OCR or lemma errors."""
    from lsc_platform.ranking import flags

    counted = step.inputs.by_period("frequencies")
    words, forms = (
        pl.concat(item.table(name).with_columns(period=pl.lit(period)) for period, item in counted.items())
        for name in ("words", "forms")
    )
    flagging = partial(flags.noise_flags, words, forms, documents_per_period(step.inputs), base_code(step.language))
    (table,) = step.map("flagging", [flagging])
    return Output(
        results={"noise_flags": step.labelled(table)},
        metadata=dict(table["flag"].value_counts().sort("flag").iter_rows()),
    )


@study_asset(
    by="language",
    group="ranking",
    kinds={"polars"},
    ins=[frequencies, noise_flags, sgns_change, contextual_change, sgns_controls, contextual_controls],
    deps=[sources.verdicts],
    settings=["controls.min_count"],
    when=sources.has_scores,
    checks=[verdicts_name_words, words_are_ranked],
)
def ranked_change(step: Step) -> Output:
    """The words that changed most, by each method and by their consensus, with noise set apart."""
    from lsc_platform.controls.statistics import SIGNIFICANCE
    from lsc_platform.ranking import ordering
    from lsc_platform.report.charts import top_words_chart

    counts, periods = step.inputs.table("frequencies"), list(step.inputs.by_period("frequencies"))
    verdicts, unknown = ordering.read_verdicts(step.file_of(sources.verdicts), step.language, counts)
    scores = ordering.method_scores(step.inputs, step.study.controls.min_count)
    ranked = step.labelled(ordering.rank(scores, counts, step.inputs.table("noise_flags"), verdicts, periods))
    steps = {"trajectories": ordering.trajectories(ranked, periods)} if len(periods) > 2 else {}
    words = ranked["word"].n_unique()
    return Output(
        results={"ranked_change": ranked, **steps},
        metadata={
            "words": words,
            "set apart": ranked.filter("set_apart")["word"].n_unique(),
            f"with q below {SIGNIFICANCE}": ranked.filter(pl.col("q_value") < SIGNIFICANCE)["word"].n_unique(),
        },
        checks=[verdicts_name_words(unknown, step.language), words_are_ranked(words, step.study.controls.min_count)],
        chart=top_words_chart(ranked) if words else None,
    )
