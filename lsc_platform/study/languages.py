"""Language codes, and the few facts about languages that several packages need."""

CHINESE = ("zh", "zho", "cmn", "yue", "wuu")
SPACELESS = (*CHINESE, "ja")
# Closely related standards, which share a dictionary and which a language identifier confuses.
_KINDRED = (("nb", "no", "nn"), ("hbs", "hr", "sr", "bs", "sh", "cnr"), CHINESE, ("ms", "id"))
DOTLESS_I = ("tr", "az", "crh")
# Every noun has a capital in these, so a capital is no sign of a name.
CAPITALISES_NOUNS = ("de", "lb")
# Articles, demonstratives and possessives. What follows them is a noun or an adjective, and seldom a name.
_DETERMINERS = {
    "en": "the a an this these those my your his her its our their thy every each any no some such",
    "fr": "le la les l' un une des du au aux ce cet cette ces mon ma mes ton ta tes son sa ses notre nos votre vos "
    "leur leurs chaque",
    "es": "el la los las un una del al este esta estos estas ese esa mi mis tu tus su sus nuestro nuestra",
    "it": "il lo la i gli le l' un uno una un' del della dell' al alla all' questo questa suo sua nostro nostra",
    "pt": "o a os as um uma do da dos das no na ao este esta seu sua nosso nossa",
    "ca": "el la els les l' un una del al aquest aquesta seu seva",
    "nl": "de het een den der des deze dit die zijn haar onze hun",
    "da": "en et den det de denne dette hans hendes min sin vor deres",
    "nb": "en et ei den det de denne dette hans hennes min sin vår deres",
    "sv": "en ett den det de denna detta hans hennes min sin vår deras",
}


def base_code(language: str) -> str:
    """The ISO 639 code of a study's language, which may have a suffix, as in `en_us`."""
    return language.partition("_")[0]


def kindred(code: str) -> tuple[str, ...]:
    """The code itself, then those of nearly the same language."""
    others = next((group for group in _KINDRED if code in group), ())
    return tuple(dict.fromkeys((code, *others)))


def determiners(code: str) -> frozenset[str]:
    """Empty for a language that we have no list for."""
    return frozenset(next((_DETERMINERS[each] for each in kindred(code) if each in _DETERMINERS), "").split())


def lower_case(text: str, code: str) -> str:
    """Turkish pairs I with ı and İ with i. Elsewhere İ must not leave its dot behind as a mark."""
    dotted = text.replace("İ", "i")
    return (dotted.replace("I", "ı") if code in DOTLESS_I else dotted).lower()
