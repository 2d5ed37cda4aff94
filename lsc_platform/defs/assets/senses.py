"""Each target's senses, their names, and how their shares changed."""

from functools import partial

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.contextual import usage_matrices, usages
from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.flags import noise_flags
from lsc_platform.defs.assets.lexicon import frequencies, lemma_lists
from lsc_platform.defs.assets.screening import ENCODER_SETTINGS, checkpoint_of, has_contextual
from lsc_platform.defs.checks.results import labels_name_words, whole_documents_are_shuffled
from lsc_platform.defs.recipes import GPU_POOL, Step, study_asset
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code


@study_asset(
    by="language",
    group="contextual",
    kinds={"pytorch", "csv"},
    ins=[frequencies],
    deps=[sources.sense_labels, sources.encoder],
    settings=ENCODER_SETTINGS,
    when=has_contextual,
    checks=[labels_name_words],
    pool=GPU_POOL,
)
def labelled_usages(step: Step) -> Output:
    """The sentences that you have labelled with senses, and their vectors."""
    from lsc_platform.contextual.embedding import write_vectors
    from lsc_platform.contextual.labels import LABELS_SCHEMA, forms_of, read_labels

    labels, unknown = LABELS_SCHEMA.to_frame(), list[str]()
    if path := step.file_of(sources.sense_labels):
        labels, unknown = read_labels(path, step.language, forms_of(step.inputs))
    if len(labels):
        write_vectors(step, labels, checkpoint_of(step), base_code(step.language), step.out)
    return Output(
        tables={"labelled_usages": step.labelled(labels)},
        metadata={"sentences": len(labels), "words": labels["word"].n_unique()},
        checks=[labels_name_words(unknown, step.language)],
    )


@study_asset(
    by="language",
    group="contextual",
    kinds={"scipy", "polars"},
    ins=[corpus, frequencies, lemma_lists, noise_flags, usages, usage_matrices, labelled_usages],
    settings=["seed", "controls.shuffle_by", "controls.within"],
    when=has_contextual,
    checks=[whole_documents_are_shuffled],
)
def senses(step: Step) -> Output:
    """Each target's named senses with their share in each period, and whether one was gained, lost or shifted."""
    from lsc_platform.contextual.labelled import Labelled
    from lsc_platform.contextual.naming import name_senses
    from lsc_platform.contextual.senses import Senses
    from lsc_platform.controls.sense_change import compare_senses, name_changes
    from lsc_platform.controls.shuffling import Units

    units = Units.of(step.inputs, step.study.controls.shuffle_by, step.study.controls.within)
    matrices = units.open_matrices(step.inputs)
    labelled = Labelled.stored(step.inputs, matrices.scaling)
    parts = matrices.map(step, "clustering", partial(compare_senses, seed=step.study.seed, labelled=labelled))
    found, changes = Senses.joined([part[0] for part in parts]), name_changes(pl.concat(part[1] for part in parts))
    tagged = matrices.usages.join(found.assigned, on=["word", "period", "row"], maintain_order="left")
    described = name_senses(step.inputs, found, tagged, step.inputs.table("usages", "company"), labelled)
    in_stored_order = tagged.sort(pl.col("period").cast(pl.Enum(list(matrices.files))), "row")
    return Output(
        results={
            "senses": step.labelled(described),
            "sense_change": step.labelled(changes),
            "usages": in_stored_order.drop("row", "unit", "stratum", "typicality", "read_as"),
        },
        tables={"usage_senses": step.labelled(found.assigned), "inventories": found.inventories},
        metadata=dict(changes["change"].value_counts().sort("change").iter_rows()),
        checks=[whole_documents_are_shuffled(units.name, step.study.controls.shuffle_by)],
    )
