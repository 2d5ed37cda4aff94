"""Stages of the contextual route."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from lsc_platform.contextual.checkpoints import find_checkpoint, model_folder
from lsc_platform.contextual.matrices import Block, UsageMatrices, default_metric
from lsc_platform.errors import UserError
from lsc_platform.pipeline.stage import Job, Output, Place, check, stage
from lsc_platform.pipeline.stages.corpus_checks import check_units
from lsc_platform.runtime.arrays import write_blocks
from lsc_platform.runtime.files import derive_seed
from lsc_platform.runtime.watching import watch_path
from lsc_platform.runtime.workers import Workers
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Contextual, Study

if TYPE_CHECKING:
    from lsc_platform.contextual.vectors import Encoded

T = TypeVar("T")
MATRIX_INPUTS = ("usages", "usage_matrices")
ENCODER_SETTINGS = ("contextual.model", "contextual.layer", "contextual.precision")
_BACKGROUND_USAGES = 256
_MAX_TRUNCATED_SHARE = 0.2
_NOT_FINITE_REMEDY = 'Set precision = "full" in [contextual], or use another model.'


def has_contextual(study: Study) -> bool:
    return study.contextual is not None


def _settings(place: Place | Job) -> Contextual:
    assert place.study.contextual
    return place.study.contextual


def watch_model(place: Place) -> dict[str, str]:
    return watch_path(model_folder(_settings(place), place.folder), place.folder)


def prepare_encoder(place: Place, workers: Workers) -> None:
    from lsc_platform.contextual.tokenising import load_tokeniser

    if workers.device not in ("auto", "cpu") and not workers.cluster:
        from lsc_platform.contextual.devices import choose_device

        choose_device(workers.device)
    load_tokeniser(find_checkpoint(_settings(place), place.folder))


def encode(job: Job, usages: pl.DataFrame) -> "Encoded":
    from lsc_platform.contextual.vectors import encode_usages

    encoded = encode_usages(usages, find_checkpoint(_settings(job), job.folder), job.folder, job.workers, job.report)
    job.keep(encoded.packs)
    return encoded


def open_matrices(job: Job) -> UsageMatrices:
    if not all(item.record.checks[-1].passed for item in job.inputs.all("usage_matrices")):
        raise UserError(f"Some vectors of {job.language} are not finite. {_NOT_FINITE_REMEDY}")
    return UsageMatrices.open(job.inputs)


def open_matrices_by_unit(job: Job) -> tuple[UsageMatrices, str]:
    """The matrices with each usage's `unit`, and what the units are."""
    from lsc_platform.analysis.shuffling import Units

    matrices, units = open_matrices(job), Units.of(job.inputs, job.study.controls.shuffle_by)
    return replace(matrices, usages=units.mark(matrices.usages)), units.name


def _on_loaded(function: Callable[[Block], T], chunk: UsageMatrices) -> T:
    return function(chunk.load())


def map_words(job: Job, task: str, function: Callable[[Block], T], matrices: UsageMatrices, *columns: str) -> list[T]:
    """Apply a function to the matrices, a few hundred words to a worker at a time."""
    return job.map(task, [partial(_on_loaded, function, chunk) for chunk in matrices.chunks(*columns)])


def _watch_targets(place: Place) -> dict[str, str]:
    targets = _settings(place).targets
    return watch_path(targets if isinstance(targets, str) else None, place.folder)


@stage(
    "language",
    needs=["lemma_lists"],
    reads=[f"contextual.{key}" for key in ("targets", "min_count", "skip_most_frequent", "max_words")],
    when=has_contextual,
    watches=_watch_targets,
    checks=["targets_occur"],
)
def target_words(job: Job) -> Output:
    """The words whose usages are encoded: the user's list, or the shared words less the commonest."""
    from lsc_platform.lexicon.lists import contextual_targets
    from lsc_platform.runtime.tables import read_words

    settings, lists = _settings(job), job.inputs.table("lemma_lists")
    asked = read_words(job.folder.resolve(settings.targets)) if isinstance(settings.targets, str) else settings.targets
    chosen, absent = contextual_targets(lists, settings, asked)
    if not chosen and asked is not None:
        raise UserError(
            f"contextual.targets: no two periods of {job.language} have any of these words. List words of the corpus."
        )
    if not chosen:
        frequent = len(lists.filter(pl.col("min_count") >= settings.min_count))
        raise UserError(
            f"contextual: {frequent:,} words of {job.language} occur {settings.min_count} times in every period, "
            "and the "
            f"{settings.skip_most_frequent:,} commonest are skipped. Lower skip_most_frequent or min_count, or "
            "list targets."
        )
    finding = f"{len(absent)} listed words are not in two periods" + (f": {', '.join(absent[:30])}." if absent else ".")
    return Output(
        results={
            "target_words": lists.filter(pl.col("word").is_in(chosen)).select(
                "language", "word", "mean_count", "min_count"
            )
        },
        metadata={"words": len(chosen)},
        checks=[check("targets_occur", not absent, finding, "They get no score; check their spelling.")],
    )


@stage(
    "period",
    needs=["corpus", "tokens", "word_ids", "target_words"],
    reads=["seed", "contextual.usages"],
    when=has_contextual,
    checks=["samples_are_full", "spans_hold_targets"],
)
def usages(job: Job) -> Output:
    """A seeded random sample of each target's usages: sentence, offsets, document and date."""
    from lsc_platform.contextual.usages import PeriodText, write_thesis_jsonl
    from lsc_platform.corpus.token_shards import missed_forms

    text, words = PeriodText.each(job.inputs)[job.period], job.inputs.table("target_words")["word"].to_list()
    count, seed = _settings(job).usages, derive_seed(job.study.seed, "usages")
    sample, background = job.map(
        "sampling",
        [partial(text.sample, words, count, seed), partial(text.background, _BACKGROUND_USAGES, seed + 1)],
    )
    write_thesis_jsonl(sample, job.result_file(f"usages/{job.language}/{job.period}.jsonl"))
    short = sorted(set(words) - set(sample.filter(pl.len().over("word") == count)["word"]))
    spans = sample.select(pl.col("sentence").str.slice(pl.col("start"), pl.col("end") - pl.col("start"))).to_series()
    missed = missed_forms(spans, sample["form"], base_code(job.language))
    return Output(
        results={"usages": job.labelled(sample)},
        tables={"background": background},
        metadata={"usages": len(sample), "words": sample["word"].n_unique()},
        checks=[
            check(
                "samples_are_full",
                not short,
                f"{len(short)} of {len(words)} words have fewer than {count} usages"
                + (f": {', '.join(short[:30])}." if short else "."),
                "All that there are is used, so their scores are noisier.",
            ),
            check("spans_hold_targets", not missed, f"The offsets of {missed} usages miss their word."),
        ],
    )


@stage(
    "period",
    needs=["usages"],
    reads=ENCODER_SETTINGS,
    when=has_contextual,
    watches=watch_model,
    prepares=prepare_encoder,
    checks=["few_usages_are_truncated", "vectors_are_finite"],
    uses_encoder=True,
)
def usage_matrices(job: Job) -> Output:
    """One vector for each sampled usage, from the study's encoder."""
    from lsc_platform.contextual.tokenising import load_tokeniser
    from lsc_platform.contextual.usages import plainly_spelt

    checkpoint, sampled = find_checkpoint(_settings(job), job.folder), job.inputs.one("usages")
    marks_targets = bool(load_tokeniser(checkpoint).markers)
    language = base_code(job.language)
    if not marks_targets:
        np.save(job.out / "background.npy", encode(job, plainly_spelt(sampled.table("background"), language)).matrix())
    encoded = encode(job, plainly_spelt(sampled.table(), language))
    count, faults = len(encoded.keys), {"truncated": 0, "broken": 0}

    def blocks() -> Any:
        for block in encoded.blocks():
            vectors = block["vector"].to_numpy()
            faults["truncated"] += int(block["truncated"].sum())
            faults["broken"] += int((~np.isfinite(vectors).all(axis=1)).sum())
            yield vectors

    write_blocks(job.out / "vectors.npy", (count, encoded.dimensions), np.float32, blocks())
    return Output(
        metadata={
            "usages": count,
            "usages encoded now": encoded.newly_encoded,
            "dimensions": encoded.dimensions,
            "model": checkpoint.location if checkpoint.revision else _settings(job).model,
            "revision": checkpoint.revision or checkpoint.content or "",
            "pooling": "marked target" if marks_targets else "target sub-words",
        },
        checks=[
            check(
                "few_usages_are_truncated",
                faults["truncated"] <= _MAX_TRUNCATED_SHARE * count,
                f"{faults['truncated']:,} of {count:,} usages lost context to the model's length limit.",
                "Sentences may be running together; look at usages.csv.",
            ),
            check(
                "vectors_are_finite",
                not faults["broken"],
                f"{faults['broken']:,} of {count:,} vectors hold NaN or infinity.",
                _NOT_FINITE_REMEDY,
            ),
        ],
    )


@stage("language", needs=MATRIX_INPUTS, when=has_contextual)
def contextual_change(job: Job) -> Output:
    """APD, PRT, AMD and SAMD for each target, with the top lists, their overlap and the extremes."""
    from lsc_platform.contextual import summaries
    from lsc_platform.contextual.metrics import METRICS, measure
    from lsc_platform.report.charts import metric_scatter

    matrices = open_matrices(job)
    change = pl.concat(map_words(job, "measuring", measure, matrices))
    change = change.sort("period_from", "period_to", -pl.col(default_metric(matrices.scaling)), "word")
    top = summaries.top_words(change, METRICS)
    tables = {
        "contextual_change": change,
        "contextual_top": top,
        "contextual_overlap": summaries.top_overlap(top),
        "contextual_extremes": summaries.extremes(change, METRICS),
    }
    return Output(
        results={name: job.labelled(table) for name, table in tables.items()},
        metadata={"words": change["word"].n_unique(), "default metric": default_metric(matrices.scaling)},
        chart=metric_scatter(change),
    )


@stage(
    "language",
    needs=["corpus", *MATRIX_INPUTS],
    reads=["seed", "controls.shuffle_by"],
    when=has_contextual,
    checks=["whole_documents_are_shuffled"],
)
def senses(job: Job) -> Output:
    """Each target's senses with their share in each period, and whether one was gained, lost or shifted."""
    from lsc_platform.analysis.sense_change import compare_senses, name_changes

    matrices, units = open_matrices_by_unit(job)
    comparing = partial(compare_senses, seed=job.study.seed)
    parts = map_words(job, "clustering", comparing, matrices, "sentence", "form", "unit")
    found, compared, assigned = (pl.concat(tables) for tables in zip(*parts, strict=True))
    changes = name_changes(compared)
    return Output(
        results={"senses": job.labelled(found), "sense_change": job.labelled(changes)},
        tables={"usage_senses": job.labelled(assigned)},
        metadata=dict(changes["change"].value_counts().sort("change").iter_rows()),
        checks=[check_units(units, job.study.controls.shuffle_by)],
    )
