"""Cognate sets: those that a table lists, and proposals for the user to review."""

from collections.abc import Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from lsc_platform.errors import UserError
from lsc_platform.files.tables import read_rows, read_yes_no
from lsc_platform.lexicon.kinship import kinship
from lsc_platform.lexicon.words import match_words, without_accents
from lsc_platform.study.schema import Etymology

NO_COGNATE = "!"
PROPOSALS_PER_WORD = 3
_SHORTLIST = 30
_TOP_WORD_BONUS = 0.03
SET_SCHEMA = pl.Schema({"headword": pl.String, "etymon": pl.String, "language": pl.String, "word": pl.String})
_PROPOSAL_SCHEMA = pl.Schema([*SET_SCHEMA.items(), ("similarity", pl.Float64)])


class _Member(NamedTuple):
    headword: str
    etymon: str | None
    language: str
    word: str


def read_cognate_sets(path: Path, head: str, languages: Sequence[str], origin: str) -> pl.DataFrame:
    """A table with a column for each language code. An empty cell or "!" means: no cognate."""
    rows = [
        (
            cells[head].lower(),
            cells.get("etymon") or cells.get(origin.lower()) or None,
            language,
            cells[language].lower(),
        )
        for _, cells in read_rows(path, {language: [language] for language in languages})
        for language in languages
        if cells[head] and cells[language] not in ("", NO_COGNATE)
    ]
    sets = pl.DataFrame(rows, schema=SET_SCHEMA, orient="row").unique(maintain_order=True)
    if (twice := sets.filter(pl.len().over("headword", "language") > 1)).height:
        raise UserError(f'{path}: "{twice["headword"][0]}" has two different rows. Keep one.')
    return sets


def apply_decisions(sets: pl.DataFrame, path: Path, head: str) -> pl.DataFrame:
    """A "yes" puts the word in its set, in place of any other of that language; a "no" takes it out."""
    entries = {(each.headword, each.language): each for each in starmap(_Member, sets.iter_rows())}
    accepted: dict[tuple[str, str], str] = {}
    for line, cells in read_rows(path, {name: [name] for name in ("headword", "language", "word", "decision")}):
        if not cells["decision"]:
            continue
        headword, language, word = (cells[name].lower() for name in ("headword", "language", "word"))
        key, etymon = (headword, language), cells.get("etymon") or None
        if read_yes_no(cells["decision"], f"{path}, line {line}"):
            if accepted.setdefault(key, word) != word:
                raise UserError(f"{path}, line {line}: a second {language} cognate of {headword}. Say yes to one only.")
            entries[key] = _Member(headword, etymon, language, word)
            entries.setdefault((headword, head), _Member(headword, etymon, head, headword))
        elif key in entries and entries[key].word == word:
            del entries[key]
    return pl.DataFrame(list(entries.values()), schema=SET_SCHEMA, orient="row")


def mark_frequent(sets: pl.DataFrame, lists: pl.DataFrame) -> pl.DataFrame:
    """Spell each member as the study does, and add `frequent`: all members are top content words."""
    spelt = []
    for (language,), members in sets.group_by("language", maintain_order=True):
        matches = match_words(members["word"], lists.filter(language=language))
        spelt.append(
            members.with_columns(word=pl.Series([next(iter(matches[word]), word) for word in members["word"]]))
        )
    is_top = pl.col("top_content").fill_null(False)
    return (
        pl.concat([sets.clear(), *spelt])
        .join(lists.select("language", "word", "top_content"), on=["language", "word"], how="left")
        .with_columns(frequent=is_top.sum().over("headword") == lists["language"].n_unique())
        .drop("top_content")
        .sort("headword", "language")
    )


def _score(candidate: str, is_top: bool, clues: Sequence[str]) -> float:
    """Half the best clue's kinship and half that of all of them, with a little more for a very common word."""
    found = [kinship(clue, candidate) for clue in clues]
    return round((max(found) + sum(found) / len(found)) / 2 + _TOP_WORD_BONUS * is_top, 3)


def propose_cognates(heads: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """For each head, the candidates of its POS in each language that are most akin to it and its `ancestors`."""
    rows = []
    for (language, pos), group in candidates.group_by("language", "pos", maintain_order=True):
        same = heads if pos is None else heads.filter((pl.col("pos") == pos).fill_null(True))
        words, lemmas, is_top = (group[name].to_list() for name in ("word", "lemma", "top_content"))
        spellings = [without_accents(lemma) for lemma in lemmas]
        for word, lemma, etymon, ancestors in same.select("word", "lemma", "etymon", "ancestors").iter_rows():
            clues = list(dict.fromkeys(map(without_accents, (lemma, etymon, *ancestors))))
            # Plain spelling is quick, and good enough to choose whom to look at closely.
            rough = process.cdist(clues, spellings, scorer=JaroWinkler.normalized_similarity).max(axis=0)
            for near in np.argsort(-rough, kind="stable")[:_SHORTLIST]:
                rows.append((word, etymon, language, words[near], _score(lemmas[near], is_top[near], clues)))
    return (
        pl.DataFrame(rows, schema=_PROPOSAL_SCHEMA, orient="row")
        .sort("headword", "language", "similarity", descending=[False, False, True], maintain_order=True)
        .select(*SET_SCHEMA, pl.int_range(1, pl.len() + 1).over("headword", "language").alias("rank"), "similarity")
        .filter(pl.col("rank") <= PROPOSALS_PER_WORD)
    )


def accepted_sets(lists: pl.DataFrame, table: Path | None, decisions: Path | None, settings: Etymology) -> pl.DataFrame:
    """The sets of the study's table, with the user's decisions applied."""
    languages = lists["language"].unique(maintain_order=True).to_list()
    sets = read_cognate_sets(table, settings.language, languages, settings.origin) if table else SET_SCHEMA.to_frame()
    if decisions:
        sets = apply_decisions(sets, decisions, settings.language)
    return mark_frequent(sets, lists)


def headwords(origins: pl.DataFrame, ancestors: pl.DataFrame, sets: pl.DataFrame, language: str) -> pl.DataFrame:
    """The words to propose cognates for: top content words and listed ones that have an etymon and are no names."""
    listed = sets.filter(language=language).select("word", listed_etymon="etymon", is_listed=True)
    return (
        origins.join(listed, on="word", how="left", maintain_order="left")
        .join(ancestors, on="lemma", how="left", maintain_order="left")
        .with_columns(pl.col("ancestors").fill_null([]), etymon=pl.coalesce("etymon", "listed_etymon"))
        .filter(
            pl.col("top_content") | pl.col("is_listed"),
            pl.col("etymon").is_not_null(),
            pl.col("pos").ne_missing("PROPN"),
        )
    )
