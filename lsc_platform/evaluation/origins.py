"""Score the detection of a word's origin against a labelled list."""

from pathlib import Path

import polars as pl

from lsc_platform.corpus.tagsets import CLOSED_CLASSES, OPEN_CLASSES
from lsc_platform.evaluation.scores import classification
from lsc_platform.lexicon.etymology import classify, read_ancestors, read_decisions
from lsc_platform.study.schema import Etymology


def _lemma(word: str) -> str:
    lemma, _, tag = word.rpartition("_")
    return lemma if tag.upper() in OPEN_CLASSES + CLOSED_CLASSES else word


def score_detection(labelled: Path, table: Path, settings: Etymology) -> tuple[dict[str, float | None], pl.DataFrame]:
    """The scores, and the words that were got wrong. A word that the table lacks counts as not detected."""
    labels = read_decisions(labelled, settings, "label")
    words = [(word, _lemma(word)) for word in labels]
    found = classify(words, read_ancestors(table, {lemma for _, lemma in words}), {}, settings).select(
        "word",
        "etymon",
        detected=pl.col("has_origin").fill_null(False),
        label=pl.Series([label.has_origin for label in labels.values()], dtype=pl.Boolean),
    )
    return classification(found["label"], found["detected"]), found.filter(pl.col("detected") != pl.col("label"))
