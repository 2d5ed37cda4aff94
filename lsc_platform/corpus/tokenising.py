"""Make a period's token table, from the source's own tokens or an annotator's."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from lsc_platform.compute.work import Work
from lsc_platform.corpus.annotation import annotate_into
from lsc_platform.corpus.catalogue import OTHER_YEARS, no_documents_message
from lsc_platform.corpus.collecting import collect
from lsc_platform.corpus.token_shards import find_bare, write_tokens
from lsc_platform.corpus.token_table import Stretches, shard_path, shard_paths
from lsc_platform.errors import UserError
from lsc_platform.store.cache import Cache, CacheIndex
from lsc_platform.store.watching import FileStates
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Language, Study

# Headings and the like, which annotated editions often leave bare.
_MAX_BARE_SHARE = 0.02


@dataclass(frozen=True)
class TokenCounts:
    tokens: int
    from_annotator: int
    missed: int  # whose offsets miss their form
    documents_annotated_now: int
    documents_without_annotator: int


def write_token_table(
    work: Work, corpus: Path, language: str, settings: Language, cache: Cache, out: Path
) -> TokenCounts:
    """`corpus` has a collection's texts and tables. `cache` holds this annotator's work on this language."""
    if empty := _table(corpus, "empty_periods")["period"].to_list():  # stop before the other periods' long work
        raise UserError(no_documents_message(language, empty, _table(corpus, "left_out")))
    documents, shards = _table(corpus, "corpus"), shard_paths(corpus)
    bare: list[Stretches | None] = [None] * len(shards)
    annotator, to_annotate = settings.annotator_in_use, documents
    if settings.annotator == "source":
        found = work.map("checking the source's tokens", [partial(find_bare, shard) for shard in shards])
        bare, stretches = list(found), {document: spans for each in found for document, spans in each.items()}
        if annotator is None:
            _require_lemmas(documents, stretches, language)
        to_annotate = documents.filter(pl.col("document").is_in(list(stretches) if annotator else []))
    keys: list[dict[int, str]] = [{} for _ in shards]
    for document, shard, content in to_annotate.select("document", "shard", "content").iter_rows():
        keys[shard][document] = content
    index, annotated = _annotate(work, corpus, keys, annotator, language, cache) if annotator else (CacheIndex({}), 0)
    repeats = _table(corpus, "repeats").join(documents.select("document", "shard"), on="document")
    calls = [
        partial(
            write_tokens,
            shard,
            shard_path(out, number),
            index.only(keys[number].values()),
            keys[number],
            bare[number],
            repeats.filter(shard=number).drop("shard"),
            base_code(language),
        )
        for number, shard in enumerate(shards)
    ]
    tokens, from_annotator, missed = map(sum, zip(*work.map("collecting tokens", calls), strict=True))
    return TokenCounts(tokens, from_annotator, missed, annotated, len(documents) - len(to_annotate))


def write_other_years(work: Work, study: Study, language: str, states: FileStates, cache: Cache, out: Path) -> int:
    """Write them as a period's are, to the folders `corpus` and `tokens`, and tell how many documents they are."""
    corpus, tokens = out / "corpus", out / "tokens"
    corpus.mkdir()
    tokens.mkdir()
    found = collect(work, study, language, OTHER_YEARS, states, corpus)
    for name, table in found.tables.items():
        table.rechunk().write_parquet(corpus / f"{name}.parquet")
    if len(found.documents):
        write_token_table(work, corpus, language, study.languages[language], cache, tokens)
    return found.documents["whole"].n_unique()


def _table(corpus: Path, name: str) -> pl.DataFrame:
    return pl.read_parquet(corpus / f"{name}.parquet", glob=False)


def _require_lemmas(documents: pl.DataFrame, stretches: Stretches, language: str) -> None:
    for document, spans in stretches.items():
        share = sum(end - start for start, end in spans) / documents["characters"][document]
        if share > _MAX_BARE_SHARE:
            cause = f" ({fault})" if (fault := documents["annotation_fault"][document]) else ""
            raise UserError(
                f"{documents['name'][document]}: {share:.0%} of its text has no lemmas of its own{cause}. In "
                f'[languages.{language}], set fallback_annotator (or annotator) to a spaCy pipeline or "lookup".'
            )


def _annotate(
    work: Work, corpus: Path, keys: list[dict[int, str]], annotator: str, language: str, cache: Cache
) -> tuple[CacheIndex, int]:
    """Annotate the documents whose text is new. Each shard is stored as it ends, so a killed run resumes."""
    name, index, sizes = work.folder.resolve_model(annotator), cache.index(), _table(corpus, "corpus")["characters"]
    new = [{document: key for document, key in each.items() if key not in index} for each in keys]
    tasks = [(shard, wanted) for shard, wanted in zip(shard_paths(corpus), new, strict=True) if wanted]
    work.map(
        "annotating",
        [partial(annotate_into, cache, shard, wanted, name, base_code(language)) for shard, wanted in tasks],
        [int(sizes[list(wanted)].sum()) for _, wanted in tasks],
    )
    return work.use(cache, (key for each in keys for key in each.values())), sum(map(len, new))
