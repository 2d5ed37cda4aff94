"""Stages of the SGNS route."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.errors import UserError
from lsc_platform.pipeline.stage import Job, Output, check, stage
from lsc_platform.runtime.artefacts import Artefacts
from lsc_platform.runtime.files import derive_seed
from lsc_platform.sgns.model import Model
from lsc_platform.study.periods import compared_pairs
from lsc_platform.study.schema import Sgns, Study

# A rotation has about dimensions²/2 free values; with too few words it fits noise and hides change.
_SHARED_WORDS_PER_DIMENSION = 3


def has_sgns(study: Study) -> bool:
    return study.sgns is not None


def load_models(inputs: Artefacts, asset: str) -> dict[str, Model]:
    return {period: Model.load(item.path) for period, item in inputs.by_period(asset).items()}


def _train_and_save(source: Path, settings: Sgns, seed: int, target: Path) -> tuple[int, int]:
    from lsc_platform.lexicon.word_ids import WordIds
    from lsc_platform.sgns.text import Selection
    from lsc_platform.sgns.training import train

    model = train([Selection(WordIds(source))], settings, seed)
    model.save(target)
    return len(model.vectors), int((~np.isfinite(model.vectors).all(axis=1)).sum())


@stage("period", needs=["word_ids"], reads=["sgns", "seed"], when=has_sgns, checks=["vectors_are_finite"])
def sgns_model(job: Job) -> Output:
    """A skip-gram model with negative sampling, trained on one period's shuffled sentences."""
    assert job.study.sgns
    seed = derive_seed(job.study.seed, job.language, job.period)
    training = partial(_train_and_save, job.inputs.one("word_ids").path, job.study.sgns, seed, job.out)
    ((words, broken),) = job.map("training", [training])
    return Output(
        metadata={"words": words, "dimensions": job.study.sgns.dimensions, "trainer": job.study.sgns.trainer},
        checks=[
            check(
                "vectors_are_finite",
                broken == 0,
                f"{broken:,} of {words:,} vectors hold NaN or infinity.",
                'Training diverged; try trainer = "gensim".',
            )
        ],
    )


@stage(
    "language",
    needs=["sgns_model"],
    when=has_sgns,
    checks=["enough_shared_words", "rotations_are_orthogonal"],
)
def alignment(job: Job) -> Output:
    """The orthogonal Procrustes rotations that bring all periods into one space."""
    from lsc_platform.sgns.alignment import orthogonality_error, rotations

    models = load_models(job.inputs, "sgns_model")
    if not all(np.isfinite(model.vectors).all() for model in models.values()):
        raise UserError(f"A model of {job.language} has vectors that are not finite; see the check on sgns_model.")
    found = rotations(list(models.values()))
    for period, rotation in zip(models, found, strict=True):
        np.save(job.out / f"{period}.npy", rotation)
    shared = min(len(models[first].shared_with(models[second])[0]) for first, second in compared_pairs(list(models)))
    needed, error = _SHARED_WORDS_PER_DIMENSION * len(found[0]), max(map(orthogonality_error, found))
    return Output(
        metadata={"shared words": shared},
        checks=[
            check(
                "enough_shared_words",
                shared >= needed,
                f"Words shared by two compared periods: {shared:,}. The rotation needs {needed:,}.",
                "Add text, or lower dimensions in [sgns].",
            ),
            check("rotations_are_orthogonal", error < 1e-6, f"The largest entry of R'R - I is {error:.0e}."),
        ],
    )


@stage("period", needs=["sgns_model", "alignment"], when=has_sgns)
def aligned_sgns(job: Job) -> Output:
    """A period's vectors in the shared space, also in the word2vec format that gensim loads."""
    rotation = np.load(job.inputs.one("alignment").path / f"{job.period}.npy")
    model = Model.load(job.inputs.one("sgns_model").path).rotated(rotation)
    model.save(job.out)
    target = job.result_file(f"aligned_sgns/{job.language}/{job.period}.bin")
    model.keyed_vectors().save_word2vec_format(str(target), binary=True)
    return Output(metadata={"words": len(model.vectors)})


@stage("language", needs=["aligned_sgns"], when=has_sgns)
def sgns_change(job: Job) -> Output:
    """Each word's cosine similarity with itself, between consecutive periods and from first to last."""
    from lsc_platform.report.charts import cosine_histogram
    from lsc_platform.sgns.change import cosine_change

    change = job.labelled(cosine_change(load_models(job.inputs, "aligned_sgns")))
    mean = change.select(pl.mean("cosine_similarity").round(4)).item()
    return Output(results={"sgns_change": change}, metadata={"mean cosine": mean}, chart=cosine_histogram(change))


@stage("language", needs=["aligned_sgns", "frequencies"], reads=["neighbours"], when=has_sgns)
def neighbours(job: Job) -> Output:
    """The nearest words to each word, in each period."""
    from lsc_platform.sgns.neighbours import nearest_neighbours

    counted = job.inputs.by_period("frequencies")
    tables = [
        nearest_neighbours(model, counted[period].table(), job.study.neighbours).insert_column(
            0, pl.lit(period).alias("period")
        )
        for period, model in load_models(job.inputs, "aligned_sgns").items()
    ]
    return Output(results={"neighbours": job.labelled(pl.concat(tables))})
