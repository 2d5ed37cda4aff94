"""Map the common tagsets to Universal POS tags, so that `dog_noun` is one word in every source."""

from functools import cache

OPEN_CLASSES = ("ADJ", "ADV", "INTJ", "NOUN", "PROPN", "VERB")
CLOSED_CLASSES = ("ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ")
_UPOS = {*OPEN_CLASSES, *CLOSED_CLASSES, "PUNCT", "SYM", "X"}

# Whole tags of NKJP (Polish), and those of Penn, CLAWS and STTS that a prefix would mislead.
_TAGS = {
    "NOUN": "subst depr ger n",
    "PROPN": "ne name",
    "ADJ": "adja adjp adjc adjd pact ppas",
    "ADV": "wrb",
    "VERB": "fin praet impt imps inf pcon pant winien pred",
    "AUX": "bedzie aglt md vm vmk vafin vainf vapp vmfin",
    "ADP": "prep in if io iw ii appr apprart",
    "CCONJ": "conj kon",
    "SCONJ": "comp kous koui",
    "PRON": "siebie ex wp wp$ appge",
    "DET": "art wdt pdt",
    "PART": "qub to pos ge xx rp",
    "NUM": "numcol dig romandig cd card",
    "INTJ": "interj uh itj",
    "PUNCT": "interp sent y",
    "X": "burk frag",
}
_BY_TAG = {tag: upos for upos, tags in _TAGS.items() for tag in tags.split()}
_BY_PREFIX = {
    **dict.fromkeys(("nnp", "np"), "PROPN"),
    **dict.fromkeys(("nn", "nd"), "NOUN"),
    **dict.fromkeys(("pp", "pn", "prp"), "PRON"),
    **dict.fromkeys(("at", "d"), "DET"),
    **{"v": "VERB", "j": "ADJ", "r": "ADV", "cc": "CCONJ", "cs": "SCONJ", "ii": "ADP", "mc": "NUM"},
}


@cache
def to_upos(tag: str) -> str | None:
    """The UPOS tag for a UPOS, NKJP, Penn, CLAWS or STTS tag; X for any other; None for no tag."""
    if tag in ("", "_"):
        return None
    if tag.upper() in _UPOS:
        return tag.upper()
    name = tag.lower().split(":")[0].split("_")[0]
    if not any(character.isalpha() for character in name):
        return "PUNCT"
    return _BY_TAG.get(name) or next((upos for start, upos in _BY_PREFIX.items() if name.startswith(start)), "X")
