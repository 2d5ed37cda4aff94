"""Words' origins and cognates."""

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.lexicon import lemma_lists
from lsc_platform.defs.checks.results import words_have_etymologies
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.files.spreadsheets import write_csv
from lsc_platform.lexicon.etymology import etymology_table, trace_origins
from lsc_platform.store.sealing import Output
from lsc_platform.study.schema import Etymology


def _settings(step: Step) -> Etymology:
    assert step.study.etymology
    return step.study.etymology


def _write_form(step: Step, questions: pl.DataFrame, name: str) -> None:
    write_csv(questions.with_columns(decision=pl.lit(None, pl.String)), step.result_file(f"sheets/{name}.csv"))


@study_asset(
    by="study",
    group="experiments",
    kinds={"polars"},
    ins=[lemma_lists],
    deps=[sources.etymologies, sources.origin_decisions],
    settings=["etymology"],
    when=lambda study: study.etymology,
    checks=[words_have_etymologies],
)
def etymology(step: Step) -> Output:
    """Which words descend from the origin language, and from which word. The user's decisions win."""
    settings = _settings(step)
    lists, table = (
        step.inputs.of(settings.language).table("lemma_lists"),
        step.folder.resolve(etymology_table(settings)),
    )
    origins, ancestors = trace_origins(lists, table, step.file_of(sources.origin_decisions), settings)
    top = origins.filter("top_content")
    review = top.filter("needs_review").select("word", "etymon", "distance")
    _write_form(step, review, "etymology")
    return Output(
        results={"etymology": origins},
        tables={"ancestors": ancestors},
        metadata={f"top content words from {settings.origin}": int(top["has_origin"].sum()), "to review": len(review)},
        checks=[words_have_etymologies(top)],
    )


@study_asset(
    by="study",
    group="evaluation",
    kinds={"polars"},
    ins=[etymology],
    deps=[sources.etymologies],
    settings=["etymology"],
    when=lambda study: study.etymology and study.etymology.labelled,
)
def etymology_evaluation(step: Step) -> Output:
    """How well the automatic detection, before any decision of the user's, matches a labelled list."""
    from lsc_platform.evaluation.origins import score_detection

    settings = _settings(step)
    assert settings.labelled
    labelled, table = step.folder.resolve(settings.labelled), step.folder.resolve(etymology_table(settings))
    scores, mistakes = score_detection(labelled, table, settings)
    return Output(
        results={"etymology_evaluation": pl.DataFrame([scores]), "etymology_mistakes": mistakes},
        metadata={name: round(value, 3) for name, value in scores.items() if value is not None},
    )


@study_asset(
    by="study",
    group="experiments",
    kinds={"polars"},
    ins=[lemma_lists, etymology],
    deps=[sources.etymologies, sources.cognate_decisions],
    settings=["etymology"],
    when=sources.has_cognates,
)
def cognate_sets(step: Step) -> Output:
    """The curated and accepted cognate sets, and ranked proposals for more."""
    from lsc_platform.lexicon import cognates

    settings, lists, origins = _settings(step), step.inputs.table("lemma_lists"), step.inputs.one("etymology")
    listed = step.folder.resolve(settings.cognates) if settings.cognates else None
    sets = cognates.accepted_sets(lists, listed, step.file_of(sources.cognate_decisions), settings)
    heads = cognates.headwords(origins.table(), origins.table("ancestors"), sets, settings.language)
    proposals = cognates.propose_cognates(heads, lists.filter(pl.col("language") != settings.language, "top_all"))
    _write_form(step, proposals.join(sets, on=["headword", "language"], how="anti", maintain_order="left"), "cognates")
    return Output(
        results={"cognate_sets": sets, "cognate_proposals": proposals.with_columns(status=pl.lit("proposal"))},
        metadata={
            "sets": sets["headword"].n_unique(),
            "frequent in every corpus": sets.filter("frequent")["headword"].n_unique(),
        },
    )
