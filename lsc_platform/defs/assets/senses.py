"""Each target's senses, their names, and how their shares changed."""

from functools import partial

import polars as pl

from lsc_platform.defs.assets.contextual import usage_matrices, usages
from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.flags import noise_flags
from lsc_platform.defs.assets.lexicon import frequencies, lemma_lists
from lsc_platform.defs.assets.screening import has_contextual
from lsc_platform.defs.checks.results import whole_documents_are_shuffled
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.store.sealing import Output


def _substitutes(step: Step, centres: pl.DataFrame) -> pl.DataFrame | None:
    from lsc_platform.contextual.naming import substitutes

    known = [item.table("lexicon") for item in step.inputs.all("usage_matrices") if item.table_path("lexicon").exists()]
    if not known:
        return None
    lexicon, words = pl.concat(known), step.inputs.table("lemma_lists")
    sound = lexicon.join(step.inputs.table("noise_flags"), on="word", how="anti", maintain_order="left")
    return step.map("naming", [partial(substitutes, centres, sound, words.select("word", "lemma", "pos"))])[0]


@study_asset(
    by="language",
    group="contextual",
    kinds={"scipy", "polars"},
    ins=[corpus, frequencies, lemma_lists, noise_flags, usages, usage_matrices],
    settings=["seed", "controls.shuffle_by"],
    when=has_contextual,
    checks=[whole_documents_are_shuffled],
)
def senses(step: Step) -> Output:
    """Each target's named senses with their share in each period, and whether one was gained, lost or shifted."""
    from lsc_platform.contextual.naming import collocates, describe
    from lsc_platform.contextual.senses import Senses
    from lsc_platform.controls.sense_change import compare_senses, name_changes
    from lsc_platform.controls.shuffling import Units

    units = Units.of(step.inputs, step.study.controls.shuffle_by)
    matrices = units.open_matrices(step.inputs)
    parts = matrices.map(step, "clustering", partial(compare_senses, seed=step.study.seed), "unit")
    found, changes = Senses.joined([part[0] for part in parts]), name_changes(pl.concat(part[1] for part in parts))
    tagged = matrices.usages.join(found.assigned, on=["word", "period", "row"], maintain_order="left")
    sound = step.inputs.table("frequencies").join(step.inputs.table("noise_flags"), on="word", how="anti")
    near = collocates(tagged, step.inputs.table("usages", "company"), sound)
    described = describe(found, tagged, near, _substitutes(step, found.centres))
    in_stored_order = tagged.sort(pl.col("period").cast(pl.Enum(list(matrices.files))), "row")
    return Output(
        results={
            "senses": step.labelled(described),
            "sense_change": step.labelled(changes),
            "usages": in_stored_order.drop("row", "unit", "typicality"),
        },
        tables={"usage_senses": step.labelled(found.assigned)},
        metadata=dict(changes["change"].value_counts().sort("change").iter_rows()),
        checks=[whole_documents_are_shuffled(units.name, step.study.controls.shuffle_by)],
    )
