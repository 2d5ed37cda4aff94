"""The `lookup` annotator: simplemma's dictionaries. No download, many languages, no POS."""

import re
from collections.abc import Sequence

import polars as pl
import simplemma

from lsc_platform.corpus.annotators.passages import ANNOTATION_SCHEMA

# simplemma keeps "l'homme" and "war--and" as one token each.
_INNER_BREAK = {
    **dict.fromkeys(("fr", "it", "ca"), re.compile(r"(?i)\b(\w{1,4}['’])(?=[^\W\d])(?<!jourd['’])|(--+)")),
    "en": re.compile(r"(?i)(['’]s$)|(--+)"),
}
_DASHES = re.compile(r"(--+)")


def _lemma(form: str, language: str) -> str:
    is_acronym = form.isupper() and 2 <= len(form) <= 3  # US is no form of "we", nor NA of "to"
    return form if is_acronym else simplemma.lemmatize(form, language)


def annotate(texts: Sequence[str], language: str) -> pl.DataFrame:
    inner_break = _INNER_BREAK.get(language, _DASHES)
    rows = []
    for number, text in enumerate(texts):
        cursor = 0
        for sentence in simplemma.split_sentences(text, language):
            opens = True
            for token in simplemma.simple_tokenizer(sentence):
                for form in (token,) if token.isalpha() else filter(None, inner_break.split(token)):
                    start = text.index(form, cursor)
                    rows.append((number, opens, start, form))
                    cursor, opens = start + len(form), False
    tokens = pl.DataFrame(rows, schema=list(ANNOTATION_SCHEMA.items())[:4], orient="row")
    forms = tokens["form"].unique()
    lemmas = pl.Series([_lemma(form, language) for form in forms], dtype=pl.String)
    return tokens.with_columns(
        lemma=pl.col("form").replace_strict(forms, lemmas, return_dtype=pl.String),
        pos=pl.lit(None, pl.String),
    )
