"""Gold change scores for words, as SemEval-2020 Task 1 published them or as a user's table."""

import math
from pathlib import Path

import polars as pl

from lsc_platform.controls.statistics import SIGNIFICANCE, spearman
from lsc_platform.corpus.tagsets import to_upos
from lsc_platform.errors import UserError
from lsc_platform.evaluation.scores import classification
from lsc_platform.files.tables import read_rows, read_words, read_yes_no
from lsc_platform.files.text import read_lines
from lsc_platform.lexicon.words import match_words
from lsc_platform.ranking.ordering import order
from lsc_platform.store.artefacts import Artefacts

_SCHEMA = pl.Schema({"target": pl.String, "graded": pl.Float64, "binary": pl.Boolean})


def _number(text: str, where: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f'{where}: "{text}" is not a score. Write a number such as 0.25.')
    return value


def _read_table(path: Path) -> pl.DataFrame:
    rows = []
    columns = {"word": ["word", "lemma", "target"], "graded": ["graded", "score", "change_graded"]}
    for line, cells in read_rows(path, columns):
        where = f"{path}, line {line}"
        if not cells["word"]:
            raise UserError(f"{where}: the word is missing. Fill it in, or remove the row.")
        binary = read_yes_no(cells["binary"], where) if cells.get("binary") else None
        rows.append((cells["word"], _number(cells["graded"], where), binary))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def _read_truth(path: Path) -> dict[str, float]:
    scores = {}
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            word, _, value = line.partition("\t")
            scores[word] = _number(value.strip(), f"{path}, line {number}")
    return scores


def read_gold(path: Path) -> pl.DataFrame:
    """A table, or a folder as SemEval-2020 published it."""
    if not path.is_dir():
        return _read_table(path)
    graded, binary = (_read_truth(path / "truth" / name) for name in ("graded.txt", "binary.txt"))
    rows = [
        (word, graded[word], bool(binary[word]) if word in binary else None)
        for word in read_words(path / "targets.txt")
        if word in graded
    ]
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def with_study_words(gold: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.DataFrame:
    """Add the study's `word` for each target: `attack_nn` is itself, or else `attack_noun`, or else `attack`."""

    def spellings(target: str) -> list[str]:
        lemma, _, tag = target.rpartition("_")
        return [target, f"{lemma}_{to_upos(tag, 'Penn')}", lemma] if lemma else [target]

    matches = match_words((each for target in gold["target"] for each in spellings(target)), vocabulary)
    words = [next((word for each in spellings(target) for word in matches[each]), None) for target in gold["target"]]
    return gold.with_columns(word=pl.Series(words, dtype=pl.String))


def evaluate(gold: pl.DataFrame, scores: pl.DataFrame) -> dict[str, float | str | None]:
    """Spearman with the graded scores, and binary accuracy.

    A target counts as changed if its `q_value` is below 0.05 or, without one, if it scores above the targets' mean.
    """
    both = gold.join(scores, on="word", how="left", maintain_order="left")
    scored = both.drop_nulls("score")
    labelled = scored.with_columns(
        said=pl.coalesce(pl.col("q_value") < SIGNIFICANCE, pl.col("score") > pl.mean("score"))
    ).drop_nulls("binary")
    rho, p_value = spearman(scored["score"], scored["graded"])
    return {
        "targets": len(gold),
        "scored": len(scored),
        "spearman": rho,
        "p_value": p_value,
        "accuracy": classification(labelled["binary"], labelled["said"])["accuracy"],
        "without_score": " ".join(both.filter(pl.col("score").is_null())["target"]),
    }


def evaluate_study(gold: pl.DataFrame, own: Artefacts, periods: list[str]) -> pl.DataFrame:
    """A row for each raw and each controlled score of one language, from the first period to the last."""
    widest = {"period_from": periods[0], "period_to": periods[-1]}
    raw = [
        ("sgns", "sgns_change", 1 - pl.col("cosine_similarity")),
        *((name, "contextual_change", pl.col(name)) for name in ("apd", "prt")),
    ]
    scores = {
        name: own.table(asset).filter(**widest).select("word", score=score, q_value=pl.lit(None, pl.Float64))
        for name, asset, score in raw
        if asset in own
    }
    controlled = own.table("ranked_change").filter(**widest).drop_nulls("q_value")
    # The headline's order is not its scores' alone, as the words that pass come first.
    controlled = controlled.sort(order()).with_columns(score=-pl.int_range(pl.len()).cast(pl.Float64))
    scores |= {f"{method}, controlled": part for (method,), part in controlled.group_by("method", maintain_order=True)}
    return pl.DataFrame({"score": name, **evaluate(gold, part)} for name, part in scores.items())
