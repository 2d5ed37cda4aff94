"""How alike two words are, allowing for the sound changes and spelling habits that hide cognates."""

import re
from functools import cache

from lsc_platform.lexicon.words import without_accents

_VOWELS = "aeiou"
# Letters that regularly stand for one another, as in recipere, recibir and recevoir.
_AKIN = ("pbvf", "td", "cg", "csz", "tc", "tz", "lr", "nm", "gj", "uv", "fh")
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[^a-z\u0250-\U0010ffff]", ""),
        (r"^e(?=s[^aeiou])", ""),  # esprit, estado
        (r"ph", "f"),
        (r"au|al(?=[^aeioul])", "o"),  # pauper, pobre; salvare, sauver
        (r"(?<=[ao])ct", "it"),  # factum, fait
        (r"qu|k|ch", "c"),
        (r"(?<=.)h", ""),
        (r"x", "s"),
        (r"y", "i"),
        (r"(.)\1", r"\1"),
    )
]
_INFLECTION = re.compile(r"(?<=...)([aei]re?|oir|[ueia]m|[uie]s|[aeo])$")
_VOWEL_COST, _AKIN_COST, _VOWEL_GAP, _INITIAL_WEIGHT = 0.3, 0.45, 0.35, 1.6


@cache
def _stem(word: str) -> str:
    # French marks a lost s: être, état.
    word = without_accents(re.sub(r"[âêîô]|^é(?=[ptc])", r"\g<0>s", word))
    for pattern, replacement in _SPELLINGS:
        word = pattern.sub(replacement, word)
    return _INFLECTION.sub("", word)


@cache
def _swap_cost(first: str, second: str) -> float:
    if first == second:
        return 0
    if first in _VOWELS and second in _VOWELS:
        return _VOWEL_COST
    return _AKIN_COST if any(first in group and second in group for group in _AKIN) else 1.3


def _gap_costs(stem: str) -> list[float]:
    return [
        (_VOWEL_GAP if letter in _VOWELS else 0.8) * (1 if place else _INITIAL_WEIGHT)
        for place, letter in enumerate(stem)
    ]


def kinship(first: str, second: str) -> float:
    """1 less a weighted edit distance between the stems, as a share of deleting both. First letters weigh more."""
    first, second = _stem(first), _stem(second)
    dropped, added = _gap_costs(first), _gap_costs(second)
    row = [sum(added[:end]) for end in range(len(second) + 1)]
    for place, letter in enumerate(first):
        above, row = row, [row[0] + dropped[place]]
        for column, other in enumerate(second):
            swap = _swap_cost(letter, other) * (1 if place and column else _INITIAL_WEIGHT)
            row.append(min(above[column] + swap, above[column + 1] + dropped[place], row[column] + added[column]))
    return 1 - row[-1] / max(sum(dropped) + sum(added), 1)
