"""Stages from documents to the token table and its counts."""

from functools import partial
from pathlib import Path

import polars as pl

from lsc_platform.corpus.annotators.availability import annotator_release
from lsc_platform.corpus.token_table import Stretches, shard_path, shard_paths
from lsc_platform.errors import UserError
from lsc_platform.pipeline.stage import Job, Output, Place, check, stage
from lsc_platform.runtime.artefacts import Check
from lsc_platform.runtime.cache import Cache, CacheIndex
from lsc_platform.runtime.code import module_version
from lsc_platform.study.languages import base_code

# Headings and the like, which annotated editions often leave bare.
_MAX_BARE_SHARE = 0.02
_MAX_UNUSABLE_SHARE = 0.1
ANNOTATED_TOKENS = "tokens from the annotator"


def _annotator_release(place: Place) -> str | None:
    language = place.study.languages[place.language]
    name = language.fallback_annotator if language.annotator == "source" else language.annotator
    return annotator_release(place.folder.resolve_model(name), base_code(place.language)) if name else None


@stage(
    "period",
    needs=["corpus"],
    reads=["languages.*.annotator", "languages.*.fallback_annotator"],
    watches=_annotator_release,
    checks=["offsets_match_tokens", "source_annotation_is_usable"],
)
def tokens(job: Job) -> Output:
    """The token table: document, sentence, character offsets, form, lemma and POS of every token."""
    from lsc_platform.corpus.token_shards import find_bare, write_tokens

    settings, corpus = job.study.languages[job.language], job.inputs.one("corpus")
    documents, shards = corpus.table(), shard_paths(corpus.path)
    if empty := corpus.table("empty_periods")["period"].to_list():  # stop before the other periods' long work
        reasons = corpus.table("left_out")["reason"].value_counts().sort("reason").rows()
        raise UserError(
            f"{job.language} has no document in {', '.join(empty)} (left out: "
            f"{', '.join(f'{count:,} {reason}' for reason, count in reasons) or 'none'}). "
            "Change the study's periods, or add sources."
        )
    bare: list[Stretches | None] = [None] * len(shards)
    annotator: str | None = settings.annotator
    to_annotate = documents
    if annotator == "source":
        found = job.map("checking the source's tokens", [partial(find_bare, shard) for shard in shards])
        bare, annotator = list(found), settings.fallback_annotator
        stretches = {document: spans for each in found for document, spans in each.items()}
        if annotator is None:
            _require_lemmas(documents, stretches, job.language)
        to_annotate = documents.filter(pl.col("document").is_in(list(stretches) if annotator else []))
    keys: list[dict[int, str]] = [{} for _ in shards]
    for document, shard, content in to_annotate.select("document", "shard", "content").iter_rows():
        keys[shard][document] = content
    index, annotated = _annotate(job, annotator, shards, keys) if annotator else (CacheIndex({}), 0)
    repeats = corpus.table("repeats").join(documents.select("document", "shard"), on="document")
    calls = [
        partial(
            write_tokens,
            shard,
            shard_path(job.out, number),
            index.only(keys[number].values()),
            keys[number],
            bare[number],
            repeats.filter(shard=number).drop("shard"),
            base_code(job.language),
        )
        for number, shard in enumerate(shards)
    ]
    faulty = documents.filter(pl.col("annotation_fault") != "", settings.annotator == "source")
    total, from_annotator, missed = map(sum, zip(*job.map("collecting tokens", calls), strict=True))
    return Output(
        metadata={
            "tokens": total,
            "annotator": job.watched or "source",
            "documents annotated now": annotated,
            ANNOTATED_TOKENS: from_annotator,
            "documents whose own annotation is unusable": len(faulty),
            "documents with the source's lemmas only": len(documents) - len(to_annotate),
        },
        checks=[
            check(
                "offsets_match_tokens",
                missed == 0,
                f"The offsets of {missed:,} of {total:,} tokens miss their form.",
                "The pipeline's tokeniser changes the text; use another.",
            ),
            _check_own_annotation(faulty, len(documents)),
        ],
    )


def _check_own_annotation(faulty: pl.DataFrame, documents: int) -> Check:
    example = f" In {faulty['name'][0]}: {faulty['annotation_fault'][0]}." if len(faulty) else ""
    return check(
        "source_annotation_is_usable",
        len(faulty) <= _MAX_UNUSABLE_SHARE * documents,
        f"The source's lemmas or tags cannot be used in {len(faulty):,} of {documents:,} documents.{example}",
        "documents.csv gives each reason. Mend the files, or name a spaCy pipeline as the annotator.",
    )


def _require_lemmas(documents: pl.DataFrame, stretches: Stretches, language: str) -> None:
    for document, spans in stretches.items():
        share = sum(end - start for start, end in spans) / documents["characters"][document]
        if share > _MAX_BARE_SHARE:
            cause = f" ({fault})" if (fault := documents["annotation_fault"][document]) else ""
            raise UserError(
                f"{documents['name'][document]}: {share:.0%} of its text has no lemmas of its own{cause}. In "
                f'[languages.{language}], set fallback_annotator (or annotator) to a spaCy pipeline or "lookup".'
            )


def _annotate(job: Job, annotator: str, shards: list[Path], keys: list[dict[int, str]]) -> tuple[CacheIndex, int]:
    """Annotate the documents whose text is new. Each shard is stored as it ends, so a killed run resumes."""
    from lsc_platform.corpus.annotation import annotate_into

    code, name = base_code(job.language), job.folder.resolve_model(annotator)
    cache = Cache.of(job.folder, "tokens", module_version("lsc_platform.corpus.annotation"), job.watched, code)
    index = cache.index()
    new = [{document: key for document, key in each.items() if key not in index} for each in keys]
    work = [(shard, wanted) for shard, wanted in zip(shards, new, strict=True) if wanted]
    sizes = job.inputs.one("corpus").table()["characters"]
    job.map(
        "annotating",
        [partial(annotate_into, cache, shard, wanted, name, code) for shard, wanted in work],
        [int(sizes[list(wanted)].sum()) for _, wanted in work],
    )
    index = cache.index()
    job.keep(index.packs_of(key for each in keys for key in each.values()))
    return index, sum(map(len, new))
