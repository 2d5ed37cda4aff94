"""The words behind a source's lemma and tag, whichever format they come in."""

import re
from functools import lru_cache

_NO_LEMMA = ("<unknown>", "<unk>", "<nolem>", "<none>", "__undef__", "@card@", "@ord@")
_NO_LEMMA_UNLESS_FORM = ("UNKNOWN", "unknown", "UNK", "NULL", "None", "NA", "N/A")
_NO_TAG = ("", "_", "-", "--", "|", "\0", "__UNDEF__")
# Finnish and German treebanks mark a compound's parts; Morfeusz and Språkbanken number homonyms.
_LEMMA_MARKS = re.compile(r"(?<=[^\W\d])#(?=[^\W\d])|(?<=[^\W\d]):[a-zA-Z]{0,2}\d+$")


@lru_cache(maxsize=200_000)
def source_words(form: str, lemma: str, tag: str) -> tuple[tuple[str, str | None], ...]:
    """A token's words as lemma and tag: one, or several for a contraction. The form stands in for a missing lemma."""
    for joint in "+|":
        lemmas, tags = lemma.split(joint), tag.split(joint)
        is_joined = len(lemmas) > 1 and all(map(_has_letter, lemmas)) and joint not in form
        # Without a tag for each, a bar separates alternatives.
        if is_joined and (joint == "+" or len(tags) == len(lemmas)):
            tags += [""] * len(lemmas)
            return tuple((_lemma(form, each), _tag(form, own)) for each, own in zip(lemmas, tags, strict=False))
    return ((_lemma(form, lemma), _tag(form, tag)),)


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _first_of_set(text: str) -> str:
    return text.strip("|").partition("|")[0].strip()


def _lemma(form: str, lemma: str) -> str:
    if lemma == form:
        return form
    lemma = _LEMMA_MARKS.sub("", _first_of_set(lemma))
    is_mark = lemma.lower() in _NO_LEMMA or (lemma in _NO_LEMMA_UNLESS_FORM and lemma[:2].lower() != form[:2].lower())
    return form if is_mark or not any(map(str.isalnum, lemma)) else lemma


def _tag(form: str, tag: str) -> str | None:
    if tag in _NO_TAG:
        return None
    return _first_of_set(tag).partition("+")[0] or None
