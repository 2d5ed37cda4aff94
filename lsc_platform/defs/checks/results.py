"""Checks on the controls, the ranking, the experiments and gold data."""

import polars as pl

from lsc_platform.defs.checks import Finding, warning_check
from lsc_platform.study.periods import PAIR


@warning_check
def whole_documents_are_shuffled(units: str, column: str | None) -> Finding:
    """The null deals out whole documents, or whole groups of them by shuffle_by, and not single sentences."""
    wanted = f"documents by {column}" if column else "documents"
    return Finding(
        units == wanted,
        f"The null shuffles {units}.",
        f"A period has too few {wanted}, so one author's or document's habits can pass for change.",
    )


@warning_check
def usual_drift_is_known(tested: pl.DataFrame, usual: pl.DataFrame) -> Finding:
    """Enough words are frequent to show how far words usually drift."""
    unknown = tested.join(usual, on=["word", *PAIR], how="anti")["word"].n_unique()
    return Finding(
        not unknown,
        f"The usual drift is unknown for {unknown:,} of {tested['word'].n_unique():,} words.",
        "They are tested against chance alone, so a slight change may pass; add text.",
    )


@warning_check
def verdicts_name_words(unknown: list[str], language: str) -> Finding:
    """Each of your verdicts is on a word of the corpus."""
    return Finding(
        not unknown,
        f"Verdicts on words that {language} lacks: {', '.join(unknown) or 'none'}.",
        "Mend their spelling, or give the table a language column.",
    )


@warning_check
def labels_name_words(unknown: list[str], language: str) -> Finding:
    """Each sentence that you have labelled is one of a word of the corpus."""
    return Finding(
        not unknown,
        f"Senses for words that {language} lacks: {', '.join(unknown) or 'none'}.",
        "Mend their spelling, list them as phrases, or give the table a language column.",
    )


@warning_check
def timeline_words_occur(absent: list[str], language: str) -> Finding:
    """Each word whose timeline you ask for occurs in a dated document."""
    return Finding(not absent, f"Words that {language} lacks: {', '.join(absent) or 'none'}.", "Mend their spelling.")


@warning_check
def groups_are_compared(left_out: list[str]) -> Finding:
    """Each group has enough documents, at times when the others have some too."""
    return Finding(
        not left_out,
        f"{len(left_out)} groups are not compared: {', '.join(left_out[:20]) or 'none'}.",
        "They are too small, alone in their time, or past the limit. Choose with values in [groups].",
    )


@warning_check
def words_are_ranked(words: int, min_count: int) -> Finding:
    """At least one word has enough uses to be ranked."""
    return Finding(
        words,
        f"{words:,} words are ranked.",
        f"Too few occur {min_count} times in two periods; add text, or lower min_count in [controls].",
    )


@warning_check
def words_have_etymologies(top: pl.DataFrame) -> Finding:
    """The table of etymologies knows three quarters of the top content words."""
    unknown = top["has_origin"].null_count()
    return Finding(
        unknown <= len(top) / 4,
        f"The table lacks {unknown} of the {len(top)} top content words.",
        "Experiments leave them out; name a fuller table in [etymology].",
    )


@warning_check
def effect_is_measured(effects: pl.DataFrame, remedy: str) -> Finding:
    """At least one comparison has enough words for a test."""
    measured = len(effects.drop_nulls("effect"))
    return Finding(measured, f"Comparisons with enough words for a test: {measured}.", remedy)


@warning_check
def targets_are_scored(evaluation: pl.DataFrame) -> Finding:
    """Each gold word has a score in the study."""
    targets, scored, missing = evaluation.select("targets", "scored", "without_score").row(0)
    return Finding(
        not missing, f"{scored} of {targets} targets have a score.", f"These are too rare or absent: {missing}"
    )
