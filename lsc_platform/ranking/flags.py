"""Reasons why a word may score high without a change of meaning (cf. Słowińska 2024, section 4.4)."""

import polars as pl

from lsc_platform.corpus.dictionary import dictionary_code, frequency, listed_lemma
from lsc_platform.corpus.tagsets import OPEN_CLASSES
from lsc_platform.lexicon.frequencies import TOP_DOCUMENTS
from lsc_platform.lexicon.names import is_ordinary
from lsc_platform.study.languages import CAPITALISES_NOUNS

_FEW_DOCUMENTS = "few documents"
_CAPITALISED_SHARE = 0.5
_BEFORE_STOP_SHARE = 0.8
_CONCENTRATION, _GREAT_CONCENTRATION = 0.6, 0.8
_MIN_DOCUMENTS = 10
_MIN_OCCURRENCES = 10
# The share of a word's occurrences in one period that have forms the other period (almost) never has.
_OWN_FORMS_SHARE = 0.5
_ROMAN_NUMERAL = r"^(x{0,3}(ii|iii|iv|vi|vii|viii|ix)|x{1,3}[iv]?)$"
_VOWELS = r"[aeiouyàáâãäåæąăāèéêëęěēėìíîïīıòóôõöøőōœùúûüůűūýÿаеёиоуыэюяіїєъαεηιουωάέήίόύώ]"
# A common noun may always have a capital, as "God" and "President" do. Unlike a name, it has a plural in real use.
_PLURAL_ENDINGS, _LEAST_PLURAL_SHARE = ("s", "es", "x", "er", "en", "owie"), 0.05
_WIDESPREAD = 0.2
_FAR_COMMONER = 10


def _percent(share: pl.Expr) -> pl.Expr:
    return (100 * share).round().cast(pl.Int64)


def _worst(words: pl.DataFrame, flag: str, share: pl.Expr, threshold: float, wording: str) -> pl.DataFrame:
    """One row for each word whose share passes the threshold in some period."""
    return (
        words.with_columns(share=share)
        .filter(pl.col("share") >= threshold, pl.col("count") >= _MIN_OCCURRENCES)
        .sort("share", "period", descending=True)
        .unique("word", keep="first")
        .select("word", flag=pl.lit(flag), evidence=pl.format(wording, _percent(pl.col("share")), "period"))
    )


def _where(words: pl.DataFrame, flag: str, condition: pl.Expr, evidence: str) -> pl.DataFrame:
    return words.filter(condition).select("word", flag=pl.lit(flag), evidence=pl.lit(evidence)).unique()


def _names(words: pl.DataFrame, documents: int, language: str) -> list[pl.DataFrame]:
    tagged = _where(words, "name", pl.col("pos") == "PROPN", "tagged as a proper noun")
    if language in CAPITALISES_NOUNS:
        return [tagged]
    inside, capitalised = (pl.sum(name).over("word") for name in ("inside", "capitalised"))
    capitals = words.filter(~is_ordinary(inside - capitalised, inside), pl.col("pos").ne_missing("ADJ"))
    widespread = capitals.filter(pl.sum("documents").over("word") >= _WIDESPREAD * documents)["lemma"].unique()
    common_nouns = [lemma for lemma in widespread if _has_plural(lemma, language)]
    common_nouns += [lemma for lemma in capitals["lemma"].unique() if _is_listed_as_no_name(lemma, language)]
    # "I" has a capital too.
    suspects = capitals.filter(~pl.col("lemma").is_in(common_nouns), pl.col("lemma").str.len_chars() > 1)
    share = pl.col("capitalised") / pl.col("inside").clip(_MIN_OCCURRENCES // 2)
    return [
        tagged,
        _worst(suspects, "name", share, _CAPITALISED_SHARE, "capitalised inside {}% of its sentences in {}"),
    ]


def _is_listed_as_no_name(lemma: str, language: str) -> bool:
    is_word = len(lemma) > 3 and listed_lemma(lemma, language) == lemma  # "San" is listed as some rare word
    return is_word and listed_lemma(lemma.capitalize(), language) in (None, lemma)


def _has_plural(lemma: str, language: str) -> bool:
    least = _LEAST_PLURAL_SHARE * frequency(lemma, language)
    plurals = (lemma + ending for ending in _PLURAL_ENDINGS)
    return any(listed_lemma(form, language) == lemma and frequency(form, language) > least for form in plurals)


def _usual_short_words(words: pl.DataFrame, language: str) -> list[str]:
    """Words such as "go" and "ox": in the dictionary, and not far commoner here than in the language."""
    short = words.filter(pl.col("lemma").str.len_chars() == 2, pl.col("lemma").str.contains(_VOWELS))
    rates = short.group_by("word", "lemma").agg(pl.min("per_million") / 1e6).iter_rows()
    return [
        word
        for word, lemma, rate in rates
        if listed_lemma(lemma, language) and rate <= _FAR_COMMONER * frequency(lemma, language)
    ]


def _fragments(words: pl.DataFrame, language: str) -> list[pl.DataFrame]:
    lemma, letters = pl.col("lemma"), pl.col("lemma").str.len_chars()
    # Real words this short are frequent, and the few that are no function words are very frequent.
    usual_per_million = pl.when(pl.col("pos").is_in(OPEN_CLASSES)).then(1_000).otherwise(300)
    is_rare = pl.col("per_million").min().over("word") < usual_per_million
    is_usual = pl.col("word").is_in(_usual_short_words(words, language))
    in_alphabet = lemma.str.contains(r"^[\p{Latin}\p{Cyrillic}\p{Greek}]+$")
    no_vowel = lemma.str.contains(r"^[a-zł]{1,4}$") & ~lemma.str.contains(_VOWELS)
    stop_share = pl.when(letters <= 4).then(pl.col("before_stop") / pl.col("count"))
    return [
        _where(words, "numeral", lemma.str.contains(r"^\W*\d") | (pl.col("pos") == "NUM"), "a number"),
        _where(words, "numeral", lemma.str.contains(_ROMAN_NUMERAL) & is_rare, "a Roman numeral"),
        _where(words, "abbreviation", lemma.str.contains(r"\p{L}\."), "written with a full stop"),
        _worst(
            words,
            "abbreviation",
            stop_share,
            _BEFORE_STOP_SHARE,
            "{}% of its uses in {} come before a full stop",
        ),
        _where(
            words,
            "fragment",
            is_rare & ~is_usual & in_alphabet & ((letters <= 2) | no_vowel),
            "very short, or without a vowel",
        ),
        _where(
            words,
            "fragment",
            lemma.str.contains(r"^[^\p{L}\p{N}]|[^\p{L}\p{N}\p{M}.]$"),
            "starts or ends with punctuation",
        ),
        _where(words, "fragment", pl.col("pos") == "X", "the tagger found no part of speech"),
    ]


def _concentrated(words: pl.DataFrame, documents: dict[str, int]) -> pl.DataFrame:
    has_many = pl.col("period").is_in([period for period, count in documents.items() if count >= _MIN_DOCUMENTS])
    share, others = pl.col("in_top_documents") / pl.col("count"), pl.col("count") - pl.col("in_top_documents")
    rests_on_them = (others < _MIN_OCCURRENCES) | (share >= _GREAT_CONCENTRATION)
    share = pl.when(has_many, pl.col("count") >= 2 * _MIN_OCCURRENCES, rests_on_them).then(share)
    return _worst(
        words,
        _FEW_DOCUMENTS,
        share,
        _CONCENTRATION,
        f"{TOP_DOCUMENTS} documents hold {{}}% of its uses in {{}}",
    )


def _is_inflection(form: str, lemma: str, language: str) -> bool:
    listed = [(listed_lemma(each, language) or "").lower() for each in (form, form.capitalize())]
    return lemma in listed or form.replace("-", "").startswith(lemma.replace("-", "")[: max(3, len(lemma) - 2)])


def _form_shifts(forms: pl.DataFrame, language: str) -> pl.DataFrame:
    """Forms that make up a word in one period and are missing in another: OCR or a wrong lemma.

    An inflection does not count: that "sanctions" took over from "sanction" is a sign of change, and no noise.
    """
    shares = forms.with_columns(total=pl.sum("count").over("word", "period")).filter(
        pl.col("total") >= _MIN_OCCURRENCES
    )
    shares = shares.with_columns(share=pl.col("count") / pl.col("total"), periods=pl.n_unique("period").over("word"))
    elsewhere = (
        pl.when(pl.len().over("word", "form") == pl.col("periods"))
        .then(pl.min("share").over("word", "form"))
        .otherwise(0)
    )
    # Rare inflections are missing by chance, so only a word's main forms count.
    own = shares.filter(pl.col("share") >= 0.15, pl.col("count") >= 5, elsewhere < pl.col("share") / 20)
    is_odd = [not _is_inflection(form, lemma, language) for form, lemma in own.select("form", "lemma").iter_rows()]
    summed = (
        own.filter(pl.Series(is_odd, dtype=pl.Boolean))
        .sort("count", "form", descending=True)
        .group_by("word", "period")
        .agg(pl.sum("share"), pl.first("total").alias("count"), pl.first("form"))
    )
    flagged = (
        summed.filter(pl.col("share") >= _OWN_FORMS_SHARE)
        .sort("share", "period", descending=True)
        .unique("word", keep="first")
    )
    wording = 'forms such as "{}" are {}% of its uses in {} and all but absent in another period'
    return flagged.select(
        "word",
        flag=pl.lit("forms differ"),
        evidence=pl.format(wording, "form", _percent(pl.col("share")), "period"),
    )


def _doubtful_lemmas(words: pl.DataFrame, forms: pl.DataFrame, language: str) -> pl.DataFrame:
    """Lemmas that a dictionary rejects: ones that the tagger made up, and verbs that it left inflected."""
    import simplemma

    by_word = forms.sort("count", "form", descending=True).group_by("word").agg("form")
    frequent = words.filter(pl.col("count") >= _MIN_OCCURRENCES).unique("word").join(by_word, on="word")
    rows = []
    for word, lemma, pos, found in frequent.select("word", "lemma", "pos", "form").iter_rows():
        listed = simplemma.lemmatize(found[0], language).lower()
        if lemma not in found and not simplemma.is_known(lemma, language):
            rows.append(
                (word, f'neither a dictionary nor the corpus has this lemma; its commonest form is "{found[0]}"')
            )
        elif pos in ("VERB", "AUX") and lemma != listed == simplemma.lemmatize(lemma, language).lower():
            rows.append((word, f'a dictionary lists it as a form of "{listed}"'))
    table = pl.DataFrame(rows, schema=dict.fromkeys(("word", "evidence"), pl.String), orient="row")
    return table.select("word", flag=pl.lit("doubtful lemma"), evidence="evidence")


def noise_flags(words: pl.DataFrame, forms: pl.DataFrame, documents: dict[str, int], language: str) -> pl.DataFrame:
    """`word`, `flag` and `evidence`, from each period's word and form counts."""
    shared = words.filter(pl.len().over("word") >= 2)
    found = [
        *_names(shared, sum(documents.values()), language),
        *_fragments(shared, language),
        _concentrated(shared, documents),
        _form_shifts(forms.join(shared.select("word", "lemma").unique("word"), on="word"), language),
    ]
    if code := dictionary_code(language):
        found.append(_doubtful_lemmas(shared, forms, code))
    return pl.concat(found).unique(["word", "flag"], keep="first", maintain_order=True).sort("word", "flag")


def sparing(lemmas: pl.Series, flags: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The user's phrases and merged words are words by their say, though they too may rest on few documents."""
    own = words.filter(pl.col("lemma").is_in(lemmas.str.replace_all(" ", "_").implode()))["word"]
    return flags.filter(~pl.col("word").is_in(own.implode()) | (pl.col("flag") == _FEW_DOCUMENTS))
