"""Where the routes meet: the ranking."""

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.contextual import contextual_change
from lsc_platform.defs.assets.contextual_controls import contextual_controls
from lsc_platform.defs.assets.flags import noise_flags
from lsc_platform.defs.assets.lexicon import frequencies, word_ids
from lsc_platform.defs.assets.senses import senses
from lsc_platform.defs.assets.sgns import sgns_change
from lsc_platform.defs.assets.sgns_controls import sgns_controls
from lsc_platform.defs.checks.results import verdicts_name_words, words_are_ranked
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.sealing import Output


@study_asset(
    by="language",
    group="ranking",
    kinds={"polars"},
    ins=[
        frequencies,
        word_ids,
        noise_flags,
        sgns_change,
        contextual_change,
        senses,
        sgns_controls,
        contextual_controls,
    ],
    deps=[sources.verdicts],
    settings=["controls.min_count"],
    when=sources.has_scores,
    checks=[verdicts_name_words, words_are_ranked],
)
def ranked_change(step: Step) -> Output:
    """The words that changed most, in one headline list and by each route, with what moved and with noise set apart."""
    from lsc_platform.controls.statistics import SIGNIFICANCE
    from lsc_platform.ranking import ordering
    from lsc_platform.ranking.kinds import with_kinds
    from lsc_platform.report.charts import top_words_chart

    counts, periods = step.inputs.table("frequencies"), list(step.inputs.by_period("frequencies"))
    verdicts, unknown = ordering.read_verdicts(step.file_of(sources.verdicts), step.language, counts)
    scores = ordering.method_scores(step.inputs, step.study.controls.min_count)
    ranked = ordering.rank(scores, counts, step.inputs.table("noise_flags"), verdicts, periods)
    ranked = step.labelled(with_kinds(step, ranked, step.inputs))
    steps = {"trajectories": ordering.trajectories(ranked, periods)} if len(periods) > 2 else {}
    words, passing = ranked["word"].n_unique(), ranked.filter(pl.col("q_value") < SIGNIFICANCE, method="consensus")
    return Output(
        results={"ranked_change": ranked, **steps},
        metadata={
            "words": words,
            "set apart": ranked.filter("set_apart")["word"].n_unique(),
            f"with q below {SIGNIFICANCE}": passing["word"].n_unique(),
        },
        checks=[verdicts_name_words(unknown, step.language), words_are_ranked(words, step.study.controls.min_count)],
        chart=top_words_chart(ranked) if words else None,
    )
