"""The SGNS route: a model for each period, aligned and compared."""

import numpy as np
import polars as pl

from lsc_platform.defs.assets.lexicon import frequencies, word_ids
from lsc_platform.defs.checks.sgns import enough_shared_words, rotations_are_orthogonal, vectors_are_finite
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.files.digests import derive_seed
from lsc_platform.sgns.model import Model, load_models
from lsc_platform.store.sealing import Output
from lsc_platform.study.periods import compared_pairs
from lsc_platform.study.schema import Study


def has_sgns(study: Study) -> bool:
    return study.sgns is not None


@study_asset(
    by="period",
    group="sgns",
    kinds={"numpy"},
    ins=[word_ids],
    settings=["sgns", "seed"],
    when=has_sgns,
    checks=[vectors_are_finite],
)
def sgns_model(step: Step) -> Output:
    """A skip-gram model with negative sampling, trained on one period's shuffled sentences."""
    from lsc_platform.sgns.replicas import train_period

    settings, seed = step.study.sgns, derive_seed(step.study.seed, step.language, step.period)
    assert settings
    model = train_period(step, step.inputs.one("word_ids"), settings, seed)
    model.save(step.out)
    return Output(
        metadata={"words": len(model.vectors), "dimensions": settings.dimensions, "trainer": settings.trainer},
        checks=[vectors_are_finite(model.vectors)],
    )


@study_asset(
    by="language",
    group="sgns",
    kinds={"numpy"},
    ins=[sgns_model],
    when=has_sgns,
    checks=[enough_shared_words, rotations_are_orthogonal],
)
def alignment(step: Step) -> Output:
    """The orthogonal Procrustes rotations that bring all periods into one space."""
    from lsc_platform.sgns.alignment import orthogonality_error, rotations

    models = load_models(step.inputs, "sgns_model")
    found = rotations(list(models.values()))
    for period, rotation in zip(models, found, strict=True):
        np.save(step.out / f"{period}.npy", rotation)
    shared = min(len(models[first].shared_with(models[second])[0]) for first, second in compared_pairs(list(models)))
    error = max(map(orthogonality_error, found))
    return Output(
        metadata={"shared words": shared},
        checks=[enough_shared_words(shared, len(found[0])), rotations_are_orthogonal(error)],
    )


@study_asset(by="period", group="sgns", kinds={"numpy"}, ins=[sgns_model, alignment], when=has_sgns)
def aligned_sgns(step: Step) -> Output:
    """A period's vectors in the shared space, also in the word2vec format that gensim loads."""
    rotation = np.load(step.inputs.one("alignment").path / f"{step.period}.npy")
    model = Model.load(step.inputs.one("sgns_model").path).rotated(rotation)
    model.save(step.out)
    model.save_word2vec(step.result_file(f"aligned_sgns/{step.language}/{step.period}.bin"))
    return Output(metadata={"words": len(model.vectors)})


@study_asset(by="language", group="sgns", kinds={"numpy", "polars"}, ins=[aligned_sgns], when=has_sgns)
def sgns_change(step: Step) -> Output:
    """Each word's cosine similarity with itself, between consecutive periods and from first to last."""
    from lsc_platform.report.charts import cosine_histogram
    from lsc_platform.sgns.change import cosine_change

    change = step.labelled(cosine_change(load_models(step.inputs, "aligned_sgns")))
    mean = change.select(pl.mean("cosine_similarity").round(4)).item()
    return Output(results={"sgns_change": change}, metadata={"mean cosine": mean}, chart=cosine_histogram(change))


@study_asset(
    by="language",
    group="sgns",
    kinds={"numpy", "polars"},
    ins=[aligned_sgns, frequencies],
    settings=["neighbours"],
    when=has_sgns,
)
def neighbours(step: Step) -> Output:
    """The nearest words to each word, in each period."""
    from lsc_platform.sgns.neighbours import nearest_neighbours

    counted, tables = step.inputs.by_period("frequencies"), []
    for period, model in load_models(step.inputs, "aligned_sgns").items():
        nearest = nearest_neighbours(model, counted[period].table(), step.study.neighbours)
        tables.append(nearest.insert_column(0, pl.lit(period).alias("period")))
    return Output(results={"neighbours": step.labelled(pl.concat(tables))})
