"""What simplemma's dictionaries and wordfreq's lists know of a word. Both load on first use."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lsc_platform.study.languages import kindred


@cache
def dictionary_code(language: str) -> str | None:
    """simplemma's code for the language: Norwegian is `nb`, and Croatian and Serbian are `hbs`."""
    spec = find_spec("simplemma")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "strategies" / "dictionaries" / "data"
    return next((code for code in kindred(language) if any(folder.glob(f"{code}.*"))), None)


@cache
def _lookup() -> Any:
    from simplemma.strategies import DictionaryLookupStrategy

    return DictionaryLookupStrategy()


def listed_lemma(form: str, language: str) -> str | None:
    """The lemma listed for exactly this spelling, capitals included."""
    code = dictionary_code(language)
    lemma: str | None = _lookup().exact_lemma(form, code) if code else None
    return lemma


def is_listed(form: str, language: str) -> bool:
    """Whether the dictionary has the form, with or without a capital."""
    return any(listed_lemma(each, language) for each in (form, form.lower(), form.capitalize()))


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    code = next((each for each in kindred(language) if each in wordfreq.available_languages()), None)
    return wordfreq.get_frequency_dict(code) if code else {}


def frequency(word: str, language: str) -> float:
    """The word's share of today's running text; 0 if it is too rare to be listed."""
    return _frequencies(language).get(word.casefold(), 0.0)
