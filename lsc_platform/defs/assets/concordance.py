"""The index of every sentence, and the phrases and variants that are proposed from it."""

from functools import partial

import polars as pl

from lsc_platform.concordance.index import Index
from lsc_platform.defs.assets.corpus import corpus, other_years, tokens
from lsc_platform.defs.assets.lexicon import frequencies, names, wording_of
from lsc_platform.defs.checks.corpus import your_words_occur
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code


def index_of(step: Step) -> Index:
    return Index(step.inputs.one("concordance").path)


@study_asset(
    by="language",
    group="concordance",
    kinds={"numpy", "parquet"},
    ins=[corpus, tokens, other_years, names],
    settings=["words"],
    checks=[your_words_occur],
    can_wait=True,
)
def concordance(step: Step) -> Output:
    """Every token and sentence of the corpus, in the form that lsc search reads."""
    from lsc_platform.concordance.building import Part, write_index

    texts, tokenised = (step.inputs.by_period(name) for name in ("corpus", "tokens"))
    parts = [Part(period, texts[period].path, tokenised[period].path) for period in texts]
    others = [item.path for item in step.inputs.all("other_years") if item.facts["documents"]]
    parts += [Part(None, path / "corpus", path / "tokens") for path in others]
    tables = write_index(step, parts, wording_of(step), step.out)
    documents = tables["documents"]
    return Output(
        tables=tables,
        metadata={"documents": documents["whole"].n_unique(), "words": int(documents["words"].sum())},
        checks=[your_words_occur(step.inputs.table("names", "merges"), tables["types"])],
    )


@study_asset(by="language", group="concordance", kinds={"polars"}, ins=[frequencies, concordance])
def proposed_phrases(step: Step) -> Output:
    """Frequent phrases, and likely variants, for you to choose from. None is applied."""
    from lsc_platform.concordance.phrase_proposals import propose_phrases
    from lsc_platform.lexicon.variant_proposals import propose_variants

    counted = step.inputs.by_period("frequencies").items()
    forms = pl.concat(item.table("forms").with_columns(period=pl.lit(period)) for period, item in counted)
    calls = [
        partial(propose_phrases, index_of(step), base_code(step.language)),
        partial(propose_variants, step.inputs.table("frequencies"), forms),
    ]
    phrases, variants = step.map("proposing", calls)
    return Output(
        results={"proposed_phrases": step.labelled(phrases), "proposed_variants": step.labelled(variants)},
        metadata={"phrases": len(phrases), "variants": len(variants)},
    )
