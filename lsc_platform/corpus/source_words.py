"""The words behind a source's lemma and tag, whichever format they come in."""

import re
from functools import lru_cache

_NO_LEMMA = re.compile(r"(?i:[<\[](unknown|unk|nolem|none)[>\]]|_*undef_*|@card@|@ord@)|UNK|NA|N/A")
_NO_LEMMA_UNLESS_FORM = ("unknown", "null", "none")
_NO_TAG = ("", "_", "-", "--", "|", "\0", "__UNDEF__")
# What annotators add to a lemma: a mark between a compound's parts (Finnish, Estonian), a homonym's number
# (Morfeusz, Språkbanken, Prague), a comment (Prague), or the word class (Sketch Engine).
_LEMMA_MARKS = re.compile(r"(-\d+)?_[;:^,].*|(?<=[^\W\d])(?:[#_=](?=[^\W\d])|:[a-zA-Z]{0,2}\d*(?<!:)$|-[a-z]$|-\d$)")


@lru_cache(maxsize=200_000)
def source_words(form: str, lemma: str, tag: str) -> tuple[tuple[str, str | None], ...]:
    """A token's words as lemma and tag: one, or several for a contraction. The form stands in for a missing lemma."""
    for joint in "+|":
        lemmas, tags = lemma.split(joint), tag.split(joint)
        is_joined = len(lemmas) > 1 and all(map(_has_letter, lemmas)) and joint not in form
        # Without a tag for each, a bar separates alternatives.
        if is_joined and (joint == "+" or len(tags) == len(lemmas)):
            tags += [""] * len(lemmas)
            return tuple((_lemma(form, each), _tag(own)) for each, own in zip(lemmas, tags, strict=False))
    return ((_lemma(form, lemma), _tag(tag)),)


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _first_of_set(text: str) -> str:
    return text.strip("|").partition("|")[0].strip()


def _lemma(form: str, lemma: str) -> str:
    if lemma == form:
        return form
    is_mark = _NO_LEMMA.fullmatch(lemma) or (
        lemma.lower() in _NO_LEMMA_UNLESS_FORM and not form.lower().startswith(lemma.lower())
    )
    lemma = lemma.replace("|", "") if _is_compound(form, lemma) else _first_of_set(lemma)
    if form.isalpha():  # else the marks may be the word's own, as in "Jay-Z"
        lemma = _LEMMA_MARKS.sub("", lemma)
    return form if is_mark or not any(map(str.isalnum, lemma)) else lemma


def _is_compound(form: str, lemma: str) -> bool:
    """Kielipankki's `kirja|kauppa` is one word, and no choice of two."""
    first, _, rest = lemma.lower().partition("|")
    return bool(first and rest) and form.lower().startswith(first) and rest[:2] in form.lower()[len(first) :]


def _tag(tag: str) -> str | None:
    if tag in _NO_TAG:
        return None
    return _first_of_set(tag).partition("+")[0] or None
