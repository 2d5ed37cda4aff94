"""From the user's files to the token table."""

from collections import Counter

import polars as pl

from lsc_platform.corpus.catalogue import OUTSIDE
from lsc_platform.corpus.manifest import MANIFEST_COLUMNS
from lsc_platform.defs import sources
from lsc_platform.defs.checks.corpus import COLLECTION_CHECKS, offsets_match_tokens, source_annotation_is_usable
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.cache import TOKENS, Cache
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code

ANNOTATED_TOKENS = "tokens from the annotator"


def _cache(step: Step) -> Cache:
    annotator = step.sightings[sources.annotator]
    return Cache.of(step.folder, TOKENS, annotator.content, base_code(step.language)).relying_on(annotator.files)


@study_asset(by="period", group="corpus", kinds={"parquet"}, deps=[sources.texts])
def source_files(step: Step) -> Output:
    """The files that this language's documents come from, each with a digest of its content."""
    files = pl.DataFrame(step.sightings[sources.texts].content, schema=MANIFEST_COLUMNS, orient="row")
    return Output(
        tables={"source_files": files},
        metadata={"files": len(files), "megabytes": round(int(files["bytes"].sum()) / 1e6, 1)},
    )


@study_asset(
    by="period",
    group="corpus",
    kinds={"polars", "parquet"},
    ins=[source_files],
    deps=[sources.texts],
    settings=["periods", "repeats", "languages.*.sources", "languages.*.author_column"],
    checks=COLLECTION_CHECKS,
)
def corpus(step: Step) -> Output:
    """A period's documents, and those that are left out, each with its reason."""
    from lsc_platform.corpus.collecting import collect

    found = collect(step, step.study, step.language, step.period, step.sightings[sources.texts].files, step.out)
    return Output(
        results={"documents": found.listing_with_authors(step.study.languages[step.language].author_column)},
        tables=found.tables,
        metadata={
            "documents": found.documents["whole"].n_unique(),
            "characters": found.characters,
            "repeated paragraphs": len(found.repeats),
            **{f"left out: {reason}": count for reason, count in Counter(found.left_out["reason"]).items()},
        },
        checks=[check(found) for check in COLLECTION_CHECKS],
    )


@study_asset(
    by="period",
    group="corpus",
    kinds={"python", "parquet"},
    ins=[corpus],
    deps=[sources.annotator],
    settings=["languages.*.annotator", "languages.*.fallback_annotator"],
    checks=[offsets_match_tokens, source_annotation_is_usable],
)
def tokens(step: Step) -> Output:
    """The token table: document, sentence, character offsets, form, lemma and POS of every token."""
    from lsc_platform.corpus.tokenising import write_token_table

    settings, annotator = step.study.languages[step.language], step.sightings[sources.annotator]
    counts = write_token_table(step, step.inputs.one("corpus").path, step.language, settings, _cache(step), step.out)
    documents = step.inputs.table("corpus")
    faulty = documents.filter(pl.col("annotation_fault") != "", settings.annotator == "source")
    return Output(
        facts={
            "tokens": counts.tokens,
            "annotator": annotator.content or "source",
            ANNOTATED_TOKENS: counts.from_annotator,
        },
        metadata={
            "documents annotated now": counts.documents_annotated_now,
            "documents whose own annotation is unusable": len(faulty),
            "documents with the source's lemmas only": counts.documents_without_annotator,
        },
        checks=[
            offsets_match_tokens(counts.missed, counts.tokens),
            source_annotation_is_usable(faulty, len(documents)),
        ],
    )


@study_asset(
    by="language",
    group="concordance",
    kinds={"python", "parquet"},
    ins=[corpus],
    deps=[sources.texts, sources.annotator],
    settings=["periods", "repeats", "languages.*"],
    when=lambda study: study.timeline.other_years,
    can_wait=True,
)
def other_years(step: Step) -> Output:
    """The texts and tokens of the dated documents that lie in no period. Searches and timelines cover them too."""
    from lsc_platform.corpus.tokenising import write_other_years

    if OUTSIDE not in step.inputs.all("corpus")[0].table("left_out")["reason"]:
        return Output(facts={"documents": 0})
    states = step.sightings[sources.texts].files
    return Output(
        facts={"documents": write_other_years(step, step.study, step.language, states, _cache(step), step.out)}
    )
