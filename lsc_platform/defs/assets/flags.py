"""The noise flags."""

from functools import partial

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.lexicon import documents_per_period, frequencies, names
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code


@study_asset(
    by="language", group="ranking", kinds={"polars"}, ins=[corpus, names, frequencies], when=sources.has_scores
)
def noise_flags(step: Step) -> Output:
    """Names, abbreviations, numerals, fragments, words of few documents and likely OCR or lemma errors."""
    from lsc_platform.ranking import flags

    counted = step.inputs.by_period("frequencies")
    words, forms = (
        pl.concat(item.table(name).with_columns(period=pl.lit(period)) for period, item in counted.items())
        for name in ("words", "forms")
    )
    flagging = partial(flags.noise_flags, words, forms, documents_per_period(step.inputs), base_code(step.language))
    (found,) = step.map("flagging", [flagging])
    table = flags.sparing(step.inputs.table("names", "merges")["lemma"], found, words)
    return Output(
        results={"noise_flags": step.labelled(table)},
        metadata=dict(table["flag"].value_counts().sort("flag").iter_rows()),
    )
