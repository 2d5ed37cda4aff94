"""Draw what one step of training sees: a few usages of a few words, and how related each two of them are."""

import random
from dataclasses import dataclass, field
from itertools import accumulate, combinations
from typing import NamedTuple

from lsc_platform.contextual.sense.training.examples import Example, Lemma, Sense, TrainingData
from lsc_platform.contextual.tokenising import Tokenised, Tokeniser

GROUPS = 10  # words in a lesson
SHARES = {"noad": 0.45, "semcor": 0.25, "oewn": 0.2, "am2ico": 0.1}
SAME = 3
# The relatedness of two senses within one family, and across families. WordNet's senses are much finer than Oxford's.
RELATEDNESS = {"noad": (1, 0), "semcor": (2, 1), "oewn": (2, 1)}
_MOST_SENSES, _USAGES = 3, 6  # of one word
_TRANSLATIONS = 3  # in the place of one word
_CONTEXT = (7, 18)  # sub-words on each side
# A hidden target leaves only the context to go by, as a word does in a sense that the base model never saw.
_HIDDEN_SHARE = 0.15


class Pair(NamedTuple):
    first: int
    second: int
    relatedness: int
    is_translation: bool = False


@dataclass
class Lesson:
    usages: list[Tokenised] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)


def _richness(lemma: Lemma) -> float:
    """A word with many attested senses has more to teach, but a sense's hundredth usage has not."""
    return float(sum(min(len(examples), 4) for examples in lemma.values()) ** 0.8)


def _relatedness(first: Sense, second: Sense, inventory: str) -> int:
    within_family, across_families = RELATEDNESS[inventory]
    if first == second:
        return SAME
    return within_family if first.family == second.family else across_families


class Teacher:
    def __init__(self, data: TrainingData, tokeniser: Tokeniser, seed: int) -> None:
        self._data, self._tokeniser, self._random = data, tokeniser, random.Random(seed)
        self._weights = {name: list(accumulate(map(_richness, lemmas))) for name, lemmas in data.lemmas.items()}

    def lesson(self) -> Lesson:
        lesson, context = Lesson(), self._random.randint(*_CONTEXT)
        for source in self._random.choices(list(SHARES), list(SHARES.values()), k=GROUPS):
            if source in self._data.lemmas:
                self._add_word(lesson, source, context)
            else:
                self._add_translations(lesson, context)
        return lesson

    def window(self, example: Example, context: int) -> Tokenised:
        return self._tokeniser.wrap(example.left[-context:], example.target, example.right[:context])

    def _add_word(self, lesson: Lesson, inventory: str, context: int) -> None:
        (lemma,) = self._random.choices(self._data.lemmas[inventory], cum_weights=self._weights[inventory])
        # Weighted sampling without replacement, which favours well-attested senses.
        lots = {sense: self._random.random() ** (1 / min(len(examples), _USAGES)) for sense, examples in lemma.items()}
        senses, placed = sorted(lots, key=lots.__getitem__)[-_MOST_SENSES:], {}
        for sense in senses:
            for example in self._random.sample(lemma[sense], min(_USAGES // len(senses), len(lemma[sense]))):
                placed[len(lesson.usages)] = sense
                lesson.usages.append(self.window(self._perhaps_hidden(example), context))
        for first, second in combinations(placed, 2):
            lesson.pairs.append(Pair(first, second, _relatedness(placed[first], placed[second], inventory)))

    def _perhaps_hidden(self, example: Example) -> Example:
        return example._replace(target=[self._tokeniser.mask]) if self._random.random() < _HIDDEN_SHARE else example

    def _add_translations(self, lesson: Lesson, context: int) -> None:
        for foreign, english, means_the_same in self._random.choices(self._data.translations, k=_TRANSLATIONS):
            first = len(lesson.usages)
            lesson.usages += [self.window(foreign, context), self.window(english, context)]
            lesson.pairs.append(Pair(first, first + 1, SAME if means_the_same else 1, is_translation=True))
