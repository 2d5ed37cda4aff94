"""Which words the contextual route reads: its targets, a small sample of many words, and the leaders among them."""

from functools import partial

import polars as pl

from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.forecast import forecast
from lsc_platform.contextual.sampling import Drawn, draw_usages, screen_plan
from lsc_platform.contextual.settling import study_checkpoint
from lsc_platform.contextual.usages import PeriodText
from lsc_platform.defs import sources
from lsc_platform.defs.assets.corpus import corpus, tokens
from lsc_platform.defs.assets.flags import noise_flags
from lsc_platform.defs.assets.lexicon import frequencies, lemma_lists, word_ids
from lsc_platform.defs.assets.sgns_controls import sgns_controls
from lsc_platform.defs.checks import contextual as checks
from lsc_platform.defs.recipes import GPU_POOL, Step, study_asset
from lsc_platform.files.digests import derive_seed
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Contextual, Study

_CHOOSING_TARGETS = ("model", "targets", "min_count", "skip_most_frequent", "max_words")
ENCODER_SETTINGS = ("name", "contextual.model", "contextual.layer", "contextual.precision")


def has_contextual(study: Study) -> bool:
    return study.contextual is not None


def screens(study: Study) -> bool:
    return bool(study.contextual and study.contextual.screens)


def checkpoint_of(step: Step) -> Checkpoint:
    return study_checkpoint(step.study, step.folder)


def settings_of(step: Step) -> Contextual:
    assert step.study.contextual
    return step.study.contextual


def draw(step: Step, plan: pl.DataFrame, for_naming: bool = False) -> Drawn:
    text, seed = PeriodText.each(step.inputs)[step.period], derive_seed(step.study.seed, "usages")
    drawing = partial(draw_usages, text, plan, seed, settings_of(step).is_sense, for_naming)
    return step.map("sampling", [drawing])[0]


@study_asset(
    by="language",
    group="contextual",
    kinds={"polars"},
    ins=[frequencies, lemma_lists],
    deps=[sources.target_list],
    settings=["timeline.leaders", *(f"contextual.{key}" for key in _CHOOSING_TARGETS)],
    when=has_contextual,
    checks=[checks.targets_occur],
)
def target_words(step: Step) -> Output:
    """The words whose usages are encoded: the user's list, or the frequent words that the periods share."""
    from lsc_platform.files.tables import read_words
    from lsc_platform.lexicon.lists import background_words, contextual_targets, frequent_in_a_pair

    settings, lists = settings_of(step), step.inputs.table("lemma_lists")
    asked = read_words(step.folder.resolve(settings.targets)) if isinstance(settings.targets, str) else settings.targets
    comparable = frequent_in_a_pair(lists, step.inputs.table("frequencies"), settings.min_count)
    chosen, absent = contextual_targets(lists, comparable, settings, asked, step.language)
    table = lists.filter(pl.col("word").is_in(chosen)).select("language", "word", "mean_count", "min_count")
    sizes = [item.table()["count"].sum() for item in step.inputs.all("frequencies")]
    ahead = {"forecast": forecast([int(size) for size in sizes], step.workers.processes, step.study.timeline.leaders)}
    screened = sorted({*background_words(comparable), *(chosen if settings.screens else ())})
    return Output(
        results={"target_words": table},
        tables={"to_screen": pl.DataFrame({"word": screened}, {"word": pl.String})},
        metadata={"words": len(chosen), **(ahead if settings.screens else {})},
        checks=[checks.targets_occur(absent)],
    )


@study_asset(
    by="period",
    group="contextual",
    kinds={"pytorch", "numpy"},
    ins=[corpus, tokens, frequencies, word_ids, target_words],
    deps=[sources.encoder],
    settings=["seed", "contextual.min_count", *ENCODER_SETTINGS],
    when=lambda study: screens(study) or (study.contextual and study.controls.shuffles),
    checks=[checks.vectors_are_finite],
    pool=GPU_POOL,
)
def screen(step: Step) -> Output:
    """A small encoded sample of every word or, beside a list, of a background of words. It shows the usual drift."""
    from lsc_platform.contextual.embedding import write_matrices

    words = step.inputs.table("target_words", "to_screen")["word"]
    sample, background, *_ = draw(
        step, screen_plan(words, step.inputs.table("frequencies"), settings_of(step).min_count)
    )
    found = write_matrices(step, sample, background, checkpoint_of(step), base_code(step.language), step.out)
    return Output(
        tables={"screen": step.labelled(sample.select("word", "document", "sentence_start"))},
        metadata={"words": sample["word"].n_unique(), "usages": len(sample), "usages encoded now": found.newly_encoded},
        checks=[checks.vectors_are_finite(found.not_finite, found.usages)],
    )


@study_asset(
    by="language",
    group="contextual",
    kinds={"numpy", "polars"},
    ins=[corpus, noise_flags, target_words, screen, sgns_controls],
    settings=["contextual.leaders", "controls.shuffle_by", "controls.within"],
    when=screens,
)
def leaders(step: Step) -> Output:
    """Each word's shift on the screen's small sample. Those that lead, there or with SGNS, get a large one."""
    from lsc_platform.controls.drift import screened_shifts
    from lsc_platform.controls.leaders import choose_leaders
    from lsc_platform.controls.shuffling import Units

    eligible = step.inputs.table("target_words").join(step.inputs.table("noise_flags"), on="word", how="anti")["word"]
    controls = step.study.controls
    screened = screened_shifts(step, step.inputs, Units.of(step.inputs, controls.shuffle_by, controls.within))
    table = choose_leaders(screened, eligible, settings_of(step).leaders, step.inputs.table_or_none("sgns_controls"))
    return Output(
        results={"leaders": step.labelled(table)},
        metadata={"words": table["word"].n_unique(), "leaders": table.filter("is_leader")["word"].n_unique()},
    )
