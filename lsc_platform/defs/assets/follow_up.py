"""What follows the ranking: when words changed, whether it is only genre, among whom, and which are new or lost."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from lsc_platform.defs import sources
from lsc_platform.defs.assets.concordance import concordance, index_of
from lsc_platform.defs.assets.contextual import usage_matrices, usages
from lsc_platform.defs.assets.corpus import corpus
from lsc_platform.defs.assets.flags import noise_flags
from lsc_platform.defs.assets.lexicon import frequencies, lemma_lists, word_ids
from lsc_platform.defs.assets.ranking import ranked_change
from lsc_platform.defs.assets.screening import target_words
from lsc_platform.defs.assets.senses import labelled_usages, senses
from lsc_platform.defs.assets.sgns import aligned_sgns
from lsc_platform.defs.checks.results import groups_are_compared, timeline_words_occur
from lsc_platform.defs.recipes import GPU_POOL, Step, study_asset
from lsc_platform.store.sealing import Output

if TYPE_CHECKING:
    from lsc_platform.follow_up.reading import Reading

# What it takes to read any word's uses and name its senses.
_FOR_READING = [
    frequencies,
    lemma_lists,
    noise_flags,
    concordance,
    aligned_sgns,
    target_words,
    usage_matrices,
    labelled_usages,
    senses,
]


def _reading(step: Step) -> Reading:
    from lsc_platform.follow_up.reading import Reading

    return Reading(step, step.study, step.language, step.inputs)


@study_asset(
    by="language",
    group="follow_up",
    kinds={"polars", "scipy"},
    ins=[corpus, word_ids],
    settings=["controls.shuffle_by", "controls.min_count"],
    can_wait=True,
)
def vocabulary_change(step: Step) -> Output:
    """The words that appear, vanish, rise or fall, tested by document."""
    from lsc_platform.controls.shuffling import Units
    from lsc_platform.lexicon.word_ids import WordIds
    from lsc_platform.ranking import vocabulary

    units, numbered = Units.of(step.inputs, step.study.controls.shuffle_by).documents, step.inputs.by_period("word_ids")
    calls = [
        partial(vocabulary.unit_sums, WordIds(item.path), units.filter(period=period)["unit"])
        for period, item in numbered.items()
    ]
    sums = dict(zip(numbered, step.map("counting by document", calls), strict=True))
    table = vocabulary.vocabulary_change(sums, step.study.controls.min_count)
    return Output(
        results={"vocabulary_change": step.labelled(table)},
        metadata=dict(table["change"].value_counts().sort("change").iter_rows()),
    )


@study_asset(
    by="language",
    group="follow_up",
    kinds={"polars"},
    ins=[frequencies, noise_flags, concordance, senses, ranked_change],
    settings=["seed", "contextual.model"],
    when=sources.has_scores,
)
def meanings(step: Step) -> Output:
    """The earlier and the later meaning of each leading word, in a few words."""
    from lsc_platform.follow_up.meanings import describe_changes

    described, examples = describe_changes(_reading(step), step.inputs.table("ranked_change"))
    return Output(
        results={"meanings": step.labelled(described)},
        tables={"examples": examples},
        metadata={"words": described["word"].n_unique()},
    )


@study_asset(
    by="language",
    group="follow_up",
    kinds={"numpy", "scipy"},
    ins=[frequencies, concordance, aligned_sgns, usages, usage_matrices, ranked_change],
    settings=["seed", "controls", "contextual.model"],
    when=lambda study: sources.has_scores(study) and study.controls.shuffles,
)
def confounds(step: Step) -> Output:
    """Whether each change holds within the values of the metadata columns whose mix differs between its periods."""
    from lsc_platform.corpus.metadata_columns import column_name
    from lsc_platform.files.tables import column_key
    from lsc_platform.follow_up.confounds import shifting_columns, try_changes
    from lsc_platform.study.periods import compared_pairs

    ranked, held = step.inputs.table("ranked_change"), column_name(column_key(step.study.controls.within or ""))
    mixes = shifting_columns(index_of(step), compared_pairs(list(step.inputs.by_period("frequencies"))))
    found = try_changes(_reading(step), ranked, mixes.filter(pl.col("column") != held))
    return Output(
        results={
            "confounds": step.labelled(found),
            "shifting_columns": step.labelled(mixes),
        },
        metadata={
            "columns": mixes["column"].n_unique(),
            **dict(found["finding"].value_counts().sort("finding").iter_rows()),
        },
    )


@study_asset(
    by="language",
    group="follow_up",
    kinds={"pytorch", "scipy"},
    ins=[*_FOR_READING, ranked_change],
    deps=[sources.encoder],
    settings=["name", "seed", "contextual", "timeline", "controls.shuffle_by"],
    when=sources.has_scores,
    checks=[timeline_words_occur],
    pool=GPU_POOL,
)
def change_points(step: Step) -> Output:
    """The years in which the leaders and your words changed, with their senses and frequency by year or decade."""
    from lsc_platform.follow_up.series import default_step, frequency_series, share_series
    from lsc_platform.follow_up.timelines import follow, leading_words, usages_for

    reading, settings, contextual = _reading(step), step.study.timeline, step.study.contextual
    targets = step.inputs.table("target_words")["word"].to_list() if contextual and contextual.targets else []
    labelled = step.inputs.table("labelled_usages")["word"].to_list() if contextual else []
    leaders = leading_words(step.inputs.table("ranked_change"), settings.leaders, targets)
    uses = reading.uses([*leaders, *labelled, *settings.words])
    found = follow(reading, uses, usages_for(uses["word"].n_unique()))
    by = settings.by or default_step(reading.index.documents)
    series = {
        "frequency_timeline": frequency_series(uses, reading.index.documents, by),
        **({"sense_timeline": share_series(found.usages, found.names, by)} if contextual else {}),
    }
    return Output(
        results={
            name: step.labelled(table) for name, table in {"change_points": found.change_points, **series}.items()
        },
        tables={"usages": found.usages, "names": found.names},
        facts={"words": uses["word"].n_unique()},
        metadata={"usages": len(found.usages), "changes": len(found.change_points)},
        checks=[
            timeline_words_occur([word for word in settings.words if reading.uses([word]).is_empty()], step.language)
        ],
    )


@study_asset(
    by="language",
    group="follow_up",
    kinds={"pytorch", "numpy"},
    ins=[*_FOR_READING, usages],
    deps=[sources.encoder],
    settings=["name", "seed", "sgns", "contextual", "controls", "groups"],
    when=lambda study: study.groups,
    checks=[groups_are_compared],
    pool=GPU_POOL,
    can_wait=True,
)
def group_change(step: Step) -> Output:
    """The words that groups use differently at the same time, by each route and in one list."""
    from lsc_platform.follow_up.groups import NOTHING_COMPARED, compare
    from lsc_platform.follow_up.sides import comparisons

    assert step.study.groups
    reading = _reading(step)
    planned, left_out = comparisons(reading.index, step.study.groups, step.study.controls)
    found = [compared for each in planned if (compared := compare(reading, each, len(planned)))]
    shares = [each.senses for each in found if each.senses is not None]
    ranking = pl.concat([each.ranking for each in found] or [NOTHING_COMPARED])
    return Output(
        results={
            "group_change": step.labelled(ranking),
            **({"group_senses": step.labelled(pl.concat(shares))} if shares else {}),
        },
        metadata={"comparisons": len(found), "words": ranking["word"].n_unique()},
        checks=[groups_are_compared(left_out)],
    )
