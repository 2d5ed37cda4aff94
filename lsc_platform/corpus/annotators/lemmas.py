"""Choose a form's lemma among those that dictionaries list. A form that none explains stays as it is.

simplemma lists one lemma a form, for 50-odd languages. For English (LemmInflect) and French (spaCy's tables) a second
lexicon lists every reading by word class, so that the word before, or else frequency, can choose.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import simplemma

from lsc_platform.corpus.annotators.readings import english_readings, french_readings
from lsc_platform.corpus.dictionary import dictionary_code, frequency, is_listed, listed_lemma
from lsc_platform.study.languages import CAPITALISES_NOUNS, lower_case

# Subject pronouns, auxiliaries and negations: what follows them is most likely a verb.
_VERB_CUES = {
    "en": "i you he she it we they who that there what let have has had having 've 'd am is are was were be been "
    "being 'm 're 's not n't never",
    "de": "wir sie ich zu",
    "fr": "je j' tu il elle on nous vous ils elles qui ne n' se s' me m' te t' y ai as a avons avez ont avais avait "
    "avaient aura aurait eut avoir ayant été suis est sont était étaient fut furent sera être pas",
}
_HAS_WORD_CLASSES = ("en", "fr")
_ENGLISH_CLITICS = {"n't": "not", "nt": "not", "'ll": "will", "'re": "be", "'m": "be", "'ve": "have", "'d": "would"}
_BEFORE_NEGATION = {"ca": "can", "wo": "will", "sha": "shall", "ai": "be"}
_ADJECTIVE_ENDINGS = ("e", "em", "en", "er", "es")
_SHORTEST_HEAD, _LONGEST_HEAD = 4, 30
_MUCH = 3
_VERY_COMMON = 1e-4
# A lemma this many times rarer than its own inflected form is a relic, such as "thinke" for "thinking".
_RELIC = 50


class Setting(NamedTuple):
    """What stands around a token."""

    after_determiner: bool = False
    after_verb_cue: bool = False
    opens: bool = False  # it has a capital, and starts a sentence or a quotation
    before_capital: bool = False
    before_negation: bool = False


def verb_cues(language: str) -> frozenset[str]:
    return frozenset(_VERB_CUES.get(language, "").split())


@lru_cache(maxsize=500_000)
def lemma_of(form: str, setting: Setting, language: str) -> str:
    lower = lower_case(form, language)
    if language == "en" and (lemma := _english_contraction(lower, setting)):
        return lemma
    if _is_acronym(form, language) or not form[0].isalpha():
        return "-" if lower == "-t-" else form  # the t of "a-t-il" is only a sound
    if language == "de" and setting.after_verb_cue and listed_lemma(f"{form.removesuffix('en')}t", language) == form:
        return form  # "wir lieben" is no form of "lieb"
    if language == "en" and lower.endswith("'d") and is_listed(spelt_out := f"{lower[:-2]}ed", language):
        form = lower = spelt_out
    if language in _HAS_WORD_CLASSES:
        return _by_word_class(form, lower, setting, language)
    spelling = lower if _capital_is_incidental(form, lower, setting, language) else form
    return _listed(spelling, language) or _listed(lower, language) or _derived(spelling, language) or form


def _is_acronym(form: str, language: str) -> bool:
    """US is no form of "we", nor NA of "to". WAS is too common a word to be one."""
    is_short = len(form) == 2 or (len(form) == 3 and frequency(form, language) < _VERY_COMMON)
    return form.isupper() and form.isalpha() and is_short


def _english_contraction(lower: str, setting: Setting) -> str | None:
    if lower == "'s":  # after a noun it is mostly the possessive, which is no word
        return "be" if setting.after_verb_cue else "'"
    return (_BEFORE_NEGATION if setting.before_negation else _ENGLISH_CLITICS).get(lower)


def _capital_is_incidental(form: str, lower: str, setting: Setting, language: str) -> bool:
    """Whether to read the form in lower case: the capital comes from its place, not from its being a noun or name."""
    as_lower = listed_lemma(lower, language) if form != lower else None
    if as_lower is None:
        return False
    if form.isupper():
        return True
    if language not in CAPITALISES_NOUNS:
        return setting.opens
    is_declined_adjective = as_lower.islower() and lower.removeprefix(as_lower) in _ADJECTIVE_ENDINGS
    is_own_noun = listed_lemma(form, language) == form and lower.endswith("er")  # "der Dichter Goethe"
    if is_own_noun and not setting.opens and _MUCH * frequency(form, language) > frequency(as_lower, language):
        return False
    if setting.before_capital and (setting.opens or is_declined_adjective):
        return is_declined_adjective or not as_lower.endswith("n")  # an infinitive: "Essen Sie" is rarer than a noun
    as_noun = listed_lemma(form, language) or form
    return setting.opens and as_lower != lower and _is_relic(as_noun, as_lower, language)


def _listed(form: str, language: str) -> str | None:
    lemma = listed_lemma(form, language) or listed_lemma(form.capitalize(), language)
    return None if lemma and language in _HAS_WORD_CLASSES and _is_relic(lemma, form, language) else lemma


def _is_relic(lemma: str, form: str, language: str) -> bool:
    return frequency(form, language) > _RELIC * frequency(lemma, language)


def _derived(form: str, language: str) -> str | None:
    """A lemma by rule, for a form that is not listed. The dictionary or the frequency list must bear it out."""
    is_german = language in CAPITALISES_NOUNS
    guesses = [form.removesuffix(ending) for ending in _ADJECTIVE_ENDINGS] if is_german and form.islower() else []
    by_rule = simplemma.lemmatize(form, dictionary_code(language) or language)
    for modifier, lemma in _as_compound(form, language):
        is_noun_compound = is_german and form[0].isupper() and is_listed(modifier.rstrip("-s") or modifier, language)
        if is_noun_compound or lemma.casefold() == by_rule.casefold():
            return lemma
    others = (guess for guess in [by_rule, *guesses] if guess.casefold() != form.casefold())
    return next((guess for guess in others if is_listed(guess, language) or frequency(guess, language)), None)


def _as_compound(form: str, language: str) -> Iterator[tuple[str, str]]:
    """Each way to read the form's end as a listed word, longest first: what precedes it, and the whole's lemma."""
    is_noun = language in CAPITALISES_NOUNS and form[0].isupper()
    for cut in range(max(2, len(form) - _LONGEST_HEAD), len(form) - _SHORTEST_HEAD + 1):
        modifier, head = form[:cut], form[cut:]
        lemma = listed_lemma(head.capitalize() if is_noun else head, language)
        if lemma and (not is_noun or (lemma[0].isupper() and cut >= _SHORTEST_HEAD)):
            yield modifier, modifier + (lemma if head[0].isupper() else lemma.lower())


def _by_word_class(form: str, lower: str, setting: Setting, language: str) -> str:
    readings = english_readings(lower) if language == "en" else french_readings(lower)
    listed = _listed(lower, language)
    if not readings:
        if language == "en" and "-" in form and lower.endswith(("ed", "ing")):  # there is no verb "to far-reach"
            return form
        return listed or _listed(form, language) or _derived(form, language) or form
    is_title = form != lower and not setting.opens
    if language == "fr" and is_title and listed != lower and listed_lemma(form, language) == form:
        return form  # Paris is no plural of "pari"
    if language == "en" and _is_former_participle(lower, readings):
        return lower
    if language == "fr" and listed and "verb" in readings and listed.endswith(("er", "ir", "re")):
        readings = readings | {"verb": readings["verb"] | {listed}}  # the tables lack "suis" for "être"
    nouns, adjectives, verbs = (readings.get(tag, set()) for tag in ("noun", "adj", "verb"))
    possible = {lemma for lemmas in readings.values() for lemma in lemmas}

    def commonness(lemma: str) -> float:
        return frequency(lemma, language)

    def best(lemmas: set[str]) -> str:
        """The listed lemma if it is among them, unless another is far commoner, as "sing" is than "singe"."""
        commonest = max(sorted(lemmas - {lower} or lemmas), key=commonness)
        is_plausible = listed in lemmas and _MUCH * commonness(listed) >= commonness(commonest)
        chosen = listed if listed and is_plausible else commonest
        return (listed or lower) if _is_relic(chosen, lower, language) else chosen

    # English participles stay with their verbs, except in a name such as "United States".
    nominals = nouns | adjectives if language == "fr" or (is_title and not nouns) else nouns
    if language == "fr" and setting.after_determiner and lower in nouns and listed in verbs:
        return lower
    if nominals and (setting.after_determiner or is_title):
        return lower if lower in nominals and listed not in nominals else best(nominals)
    if verbs and setting.after_verb_cue and not _is_relic(max(verbs, key=commonness), lower, language):
        return best(verbs)
    if listed == lower:  # but a plain participle or a feminine adjective is no lemma
        inflected = (verbs if lower.endswith(("é", "ed", "ing")) else adjectives) - {lower}
        is_inflected = inflected and lower not in nouns and (language == "fr" or lower not in possible)
        return best(inflected) if is_inflected else lower
    if listed in verbs:  # the noun behind "thieves" is commoner than the verb
        return best(verbs | nouns - {lower})
    return listed if listed and (listed in possible or lower in possible) else best(possible | {listed or lower})


def _is_former_participle(form: str, readings: dict[str, set[str]]) -> bool:
    """As "wicked" and "evening" are: words of their own, whose verb's other participle is hardly used."""
    stem = form.removesuffix("ed") if form.endswith("ed") else form.removesuffix("ing")
    is_own_word = form in readings.get("noun", set()) | readings.get("adj", set())
    if stem == form or not is_own_word or not is_listed(other := stem + ("ing" if form.endswith("ed") else "ed"), "en"):
        return False
    return _is_relic(other, form, "en")


@lru_cache(maxsize=100_000)
def may_be_adjective(form: str, language: str) -> bool:
    return language == "en" and "adj" in english_readings(form) and not form.endswith(("ed", "ing"))
