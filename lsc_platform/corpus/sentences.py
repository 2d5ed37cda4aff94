"""Where a sentence may end."""

import re

# Abbreviations that stand before a name or number, which is where sentence splitters go wrong.
ABBREVIATIONS = {
    "pl": (
        "al art dr druk gen godz hr im inż kpt ks lit mec mgr min mjr m.in np nr ob ok p par pkt pl płk por "
        "pos poz pp ppłk prez prof przew pt pułk rozdz sen sprawozd str św śp t tj tow tzn tzw ul ust wg woj"
    ),
    "en": "capt col dr gen gov hon lieut lt messrs mr mrs ms prof rev sen st",
    "fr": "dr m mgr mlle mm mme st",
    "es": "d dr sr sra sres srta",
}
_LAST_WORD = re.compile(r"([\w.]+)\.$")


def abbreviations(language: str) -> frozenset[str]:
    return frozenset(ABBREVIATIONS.get(language, "").split())


def ends_sentence(text: str, short_forms: frozenset[str]) -> bool:
    """Whether the text stops at a full stop, question or exclamation mark that is no abbreviation's."""
    tail = text[-24:].rstrip(" \"'”’»˝)]*")
    if not tail.endswith((".", "!", "?", "…")):
        return False
    word = _LAST_WORD.search(tail)
    return not (word and word[1].lower() in short_forms)
