"""The user's phrases and variants: what counts as one word, and what as a word of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.corpus.dictionary import frequency
from lsc_platform.corpus.token_shards import respelt
from lsc_platform.corpus.typography import plain_word
from lsc_platform.errors import UserError
from lsc_platform.files.tables import read_rows
from lsc_platform.lexicon.phrases import CONTINUES_A_FORM, MOST_WORDS, as_counted, cuts, step_to_part, tokenisations
from lsc_platform.study.languages import base_code

_SPELLING_EDITS = 2  # a variant further from its word is another form of it, and no other spelling


class Merge(NamedTuple):
    """Tokens whose forms or lemmas are the words of `written` count as one, with this `lemma`."""

    written: str
    lemma: str


def phrase_merges(phrases: Sequence[str], language: str) -> list[Merge]:
    written = (as_counted(phrase.replace("_", " "), base_code(language)) for phrase in phrases)
    return [_checked(Merge(phrase, phrase), "phrases") for phrase in dict.fromkeys(written) if phrase]


def _checked(merge: Merge, where: str) -> Merge:
    if len(merge.written.split()) > MOST_WORDS:
        raise UserError(f'{where}: "{merge.written[:40]}…" has more than {MOST_WORDS} words. Shorten it.')
    return merge


def read_variants(path: Path, language: str) -> list[Merge]:
    """Each `variant` counts as its `word`. A form that is its own word, or has none, is kept apart from its lemma."""
    lemmas: dict[str, str] = {}
    columns = {"variant": ["variant", "form", "spelling"], "word": ["word", "lemma", "counts as"]}
    for line, cells in read_rows(path, columns):
        variant, word = (as_counted(cells[name], base_code(language)) for name in columns)
        if cells.get("language", "").lower() not in ("", language):
            continue
        if not variant:
            raise UserError(f'{path}, line {line}: the variant is missing. Write the spelling that counts as "{word}".')
        merge = _checked(Merge(variant, word or variant), f"{path}, line {line}")
        if lemmas.setdefault(variant, merge.lemma) != merge.lemma:
            raise UserError(f'{path}, line {line}: "{variant}" counts as two different words. Keep one.')
    return [Merge(variant, _last_in_chain(variant, lemmas, path)) for variant in sorted(lemmas)]


def _last_in_chain(variant: str, lemmas: dict[str, str], path: Path) -> str:
    seen = [variant]
    while (following := lemmas.get(seen[-1], seen[-1])) != seen[-1]:
        if following in seen:
            raise UserError(
                f"{path}: {' and '.join(seen)} count as each other. Keep the rows that lead to one of them."
            )
        seen.append(following)
    return seen[-1]


def apply_merges(tokens: pl.DataFrame, merges: Sequence[Merge], language: str) -> pl.DataFrame:
    """Give tokens their merged `lemma`. A phrase's first token stands for all of its `extent`; the rest are no words.

    `read_as` is a variant in its word's spelling. The encoder reads that, or the spelling would count as change.
    """
    tokens = tokens.with_columns(extent=pl.lit(1, pl.Int32), read_as=pl.lit(None, pl.String))
    if not merges:
        return tokens
    forms = respelt(tokens["form"], plain_word, language)
    return _with_phrases(_with_variants(tokens, forms, dict(merges), language), forms, merges)


def _with_variants(tokens: pl.DataFrame, forms: pl.Series, lemmas: dict[str, str], language: str) -> pl.DataFrame:
    by_form, by_lemma = (
        each.replace_strict(lemmas, default=None, return_dtype=pl.String) for each in (forms, tokens["lemma"])
    )
    tokens = tokens.with_columns(merged=by_form.fill_null(by_lemma))
    changed = tokens.filter(pl.col("merged") != pl.col("lemma")).select("form", "lemma", "merged").unique()
    respellings = [_respelt(form, variant, word, language) for form, variant, word in changed.iter_rows()]
    changed = changed.with_columns(read_as=pl.Series(respellings, dtype=pl.String))
    tokens = tokens.drop("read_as").join(changed, on=["form", "lemma", "merged"], how="left", maintain_order="left")
    return tokens.with_columns(lemma=pl.coalesce("merged", "lemma")).drop("merged")


def _respelt(form: str, variant: str, word: str, language: str) -> str | None:
    """Turn "intrusted" into "entrusted" and "centred" into "centered", if that is a form that the language has."""
    from rapidfuzz.distance import Levenshtein

    lower = form.lower()
    if lower == word or Levenshtein.distance(variant, word) > _SPELLING_EDITS:
        return None
    guesses = [
        stem + lower[first:]
        for stem in (word, word[:-1])
        for first in range(max(len(variant) - 2, 0), len(variant) + 1)
    ]
    known = [guess for guess in guesses if len(guess) > len(word) and frequency(guess, language)]
    # The ending must stay, and the commonest spelling with it is the standard one.
    alike = [guess for guess in known if guess.endswith(lower[len(variant) :][-3:]) and guess[-1] == lower[-1]]
    best = word if lower == variant else max(alike, key=lambda guess: frequency(guess, language), default=lower)
    return None if best == lower else best.capitalize() if form.istitle() else best


class _Phrase(NamedTuple):
    parts: tuple[str, ...]
    merge: Merge
    is_cut: bool  # within a word, so its parts must touch: "cannot" is not "can not"


def _phrases(merges: Sequence[Merge], forms: pl.Series, touches: Array) -> list[_Phrase]:
    """`touches` tells for each token whether it follows the one before without a space."""
    is_letters = forms.str.contains(r"^\w").to_numpy()
    is_word_part = np.flatnonzero(touches[1:] & is_letters[1:] & is_letters[:-1])
    parts_of_words = {*forms.gather(is_word_part), *forms.gather(is_word_part + 1)}
    phrases = [_Phrase(parts, merge, False) for merge in merges for parts in tokenisations(merge.written)]
    if parts_of_words:
        phrases += [_Phrase(parts, merge, True) for merge in merges for parts in cuts(merge.written, parts_of_words)]
    return [phrase for phrase in phrases if len(phrase.parts) > 1]


def _with_phrases(tokens: pl.DataFrame, forms: pl.Series, merges: Sequence[Merge]) -> pl.DataFrame:
    touches = (tokens["start"] == tokens["end"].shift()).fill_null(False).to_numpy()
    phrases = _phrases(merges, forms, touches)
    numbers = {part: number for number, part in enumerate({part for phrase in phrases for part in phrase.parts})}
    continues = tokens.select(CONTINUES_A_FORM).to_series().to_numpy()
    as_form, as_lemma = (
        each.replace_strict(numbers, default=-1, return_dtype=pl.Int32).to_numpy() for each in (forms, tokens["lemma"])
    )
    sentences = tokens.select(pl.struct("document", "sentence").rle_id()).to_series().to_numpy()
    coded = _Coded(np.where(continues, -1, as_form), as_lemma, continues, sentences)
    # A slice of the frame for each match would cost a millisecond.
    written, read_as = tokens["form"].to_numpy(), tokens["read_as"].to_numpy()
    is_taken, found = np.zeros(len(tokens), bool), []
    for parts, merge, is_cut in sorted(phrases, key=lambda phrase: -len(phrase.parts)):  # the longest wins
        for span in coded.spans([numbers[part] for part in parts]):
            words = len(parts) - touches[span][1:].sum()
            if not is_taken[span].any() and (not is_cut or words == len(merge.written.split())):
                is_taken[span] = True
                own = span.start + np.flatnonzero(~continues[span])
                form = merge.written if is_cut else " ".join(written[own])
                reading = _phrase_read_as(merge, written[own], read_as[own])
                found.append((span.start, form, merge.lemma, span.stop - span.start, reading))
    schema = {"row": pl.UInt32(), **{name: tokens.schema[name] for name in ("form", "lemma", "extent", "read_as")}}
    emptied = tokens.with_columns(
        lemma=pl.when(~pl.Series(is_taken)).then("lemma").otherwise(pl.lit("")),
        pos=pl.when(~pl.Series(is_taken) | (pl.col("pos") == "PUNCT")).then("pos"),
    )
    merged = pl.DataFrame(found, schema, orient="row")
    return emptied.with_row_index("row").update(merged, on="row", include_nulls=True).drop("row")


def _phrase_read_as(merge: Merge, forms: Array, variants: Array) -> str | None:
    """`variants` has each part's `read_as`."""
    if merge.lemma != merge.written:
        return merge.lemma
    if not any(variants):
        return None
    return " ".join(variant or form for form, variant in zip(forms, variants, strict=True))


@dataclass(frozen=True)
class _Coded:
    """For each token, the numbers of the phrases' parts that its form and its lemma are, or -1."""

    forms: Array
    lemmas: Array
    continues_a_form: Array
    sentences: Array

    @cached_property
    def _candidates(self) -> Array:
        return np.flatnonzero((self.forms >= 0) | (self.lemmas >= 0))

    def _is_part(self, part: int, rows: Array) -> Array:
        return np.asarray((self.forms[rows] == part) | (self.lemmas[rows] == part))

    def spans(self, parts: list[int]) -> list[slice]:
        """Where a sentence has these parts, each as a form or as a lemma."""
        first = last = self._candidates[self._is_part(parts[0], self._candidates)]
        for part in parts[1:]:
            is_part = partial(self._is_part, part)
            last, fits = step_to_part(last, 1, is_part, self.continues_a_form.__getitem__, len(self.forms))
            fits &= self.sentences[first] == self.sentences[last]
            first, last = first[fits], last[fits]
        return list(map(slice, first.tolist(), (last + 1).tolist(), strict=True))
