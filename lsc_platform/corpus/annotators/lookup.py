"""The `lookup` annotator: words cut by rule, lemmas from dictionaries. No download, many languages, no POS."""

import re
from collections.abc import Sequence
from functools import lru_cache

import polars as pl
import simplemma
from simplemma.tokenizer import TOKREGEX

from lsc_platform.corpus.annotators.lemmas import Setting, lemma_of, may_be_adjective, verb_cues
from lsc_platform.corpus.annotators.passages import ANNOTATION_SCHEMA
from lsc_platform.corpus.dictionary import dictionary_code, listed_lemma
from lsc_platform.study.languages import determiners

# "U.S." is one token, and so is an elided "qu'" before a space.
_TOKEN = re.compile(rf"(?:[^\W\d_]\.){{2,}}|(?:[cdjlnsCDJLNS]|[qQ]u)'(?=\s)|{TOKREGEX.pattern}")
_ELISION = r"(?<![\w-])((?:\w{1,5}|\w+qu)')(?=[^\W\d])"
_FRENCH_PRONOUN = r"(-t-|-)(?=(?:je|tu|ils?|elles?|on|[nv]ous|ce|moi|toi|lui|leur|les?|la|en|y|ci|là)(?:$|-(?!à)))"
# Where a token holds several words. What a group matches is a token of its own.
_INNER_BREAKS = {
    "fr": re.compile(rf"(?i){_ELISION}|(?<!rendez){_FRENCH_PRONOUN}"),
    **dict.fromkeys(("it", "ca"), re.compile(rf"(?i){_ELISION}")),
    "en": re.compile(
        r"(?i)(n't|'(?:s|ll|re|ve|m))(?='|$)|(?<=^can)(not)$|^(i|you|s?he|it|we|they|who|that|there)(?='d)"
        r"|^(do|does|did|is|are|was|were|has|have|had|[cw]ould|should)(?=nt$)"
    ),
}


def annotate(texts: Sequence[str], language: str) -> pl.DataFrame:
    tokens = _tokenise(texts, language)
    placed = tokens.with_columns(_surroundings(tokens["form"], language))
    kinds = placed.select("form", *Setting._fields).unique()
    lemmas = [lemma_of(form, Setting(*setting), language) for form, *setting in kinds.iter_rows()]
    kinds = kinds.with_columns(lemma=pl.Series(lemmas, dtype=pl.String), pos=pl.lit(None, pl.String))
    return placed.join(kinds, on=["form", *Setting._fields], maintain_order="left").select(ANNOTATION_SCHEMA.names())


def _tokenise(texts: Sequence[str], language: str) -> pl.DataFrame:
    """No token spans a space, so each different stretch up to the next one is cut only once."""
    stretches = _stretches(_sentences(texts, language))
    rows = [(each, *word) for each in stretches["stretch"].unique() for word in _words_in(each, language)]
    words = pl.DataFrame(rows, {"stretch": pl.String, "offset": pl.UInt32, "form": pl.String}, orient="row")
    return stretches.join(words, on="stretch", maintain_order="left_right").select(
        "passage",
        opens_sentence=pl.col("sentence").is_first_distinct(),
        start=pl.col("start") + pl.col("offset"),
        form="form",
    )


def _sentences(texts: Sequence[str], language: str) -> pl.DataFrame:
    rows = []
    for number, text in enumerate(texts):
        cursor = 0
        for sentence in simplemma.split_sentences(text, dictionary_code(language)):
            start = text.index(sentence, cursor)
            rows.append((number, start, sentence))
            cursor = start + len(sentence)
    schema = {"passage": pl.UInt32, "start": pl.UInt32, "text": pl.String}
    return pl.DataFrame(rows, schema, orient="row").with_row_index("sentence")


def _stretches(sentences: pl.DataFrame) -> pl.DataFrame:
    """A row for each part of a sentence that ends with a space or with the sentence."""
    parts = sentences.select("passage", "sentence", "start", stretch=pl.col("text").str.split(" ", inclusive=True))
    length = pl.col("stretch").str.len_chars()
    offset = (length.cum_sum() - length).over("sentence")
    return parts.explode("stretch").drop_nulls().with_columns(start=pl.col("start") + offset)


@lru_cache(maxsize=100_000)
def _words_in(stretch: str, language: str) -> list[tuple[int, str]]:
    """Each word's offset and form."""
    words, cursor = [], 0
    for match in _TOKEN.finditer(stretch):
        for form in _words_within(match[0], language):
            start = stretch.index(form, cursor)
            words.append((start, form))
            cursor = start + len(form)
    return words


def _words_within(token: str, language: str) -> tuple[str, ...]:
    is_one_word = language != "en" and listed_lemma(token.lower(), language) == token.lower()  # as "quelqu'un" is
    if is_one_word or language not in _INNER_BREAKS:
        return (token,)
    return tuple(filter(None, _INNER_BREAKS[language].split(token)))


def _surroundings(forms: pl.Series, language: str) -> list[pl.Expr]:
    """The columns of `Setting`. They are set only where they can matter, so that few kinds of token remain."""
    form = pl.col("form")
    previous = pl.when(~pl.col("opens_sentence")).then(form.shift().str.to_lowercase())
    has_capital = form.str.contains(r"^\p{Lu}")
    after_determiner = previous.is_in(list(determiners(language)))
    candidates = forms.filter(forms.shift().str.to_lowercase().is_in(list(determiners(language)))).unique()
    adjectives = [each for each in candidates if may_be_adjective(each, language)]
    columns = {
        "after_determiner": after_determiner | (after_determiner.shift() & previous.is_in(adjectives)),
        "after_verb_cue": previous.is_in(list(verb_cues(language))),
        "opens": has_capital & ~previous.str.contains(r"[\w,;]").fill_null(False),
        "before_capital": has_capital & has_capital.shift(-1),
        "before_negation": form.shift(-1).str.to_lowercase() == "n't",
    }
    return [column.fill_null(False).alias(name) for name, column in columns.items()]
