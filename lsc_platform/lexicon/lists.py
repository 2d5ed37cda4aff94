"""The word lists of both theses, as flags on one table."""

import polars as pl

from lsc_platform.corpus.tagsets import OPEN_CLASSES
from lsc_platform.errors import UserError
from lsc_platform.lexicon.words import match_words
from lsc_platform.study.periods import compared_pairs
from lsc_platform.study.schema import Contextual, Lists

BACKGROUND_WORDS = 80


def word_lists(frequencies: pl.DataFrame, documents: dict[str, int], settings: Lists) -> pl.DataFrame:
    """Every word of two or more periods, most frequent first. A flag holds if it does in every period.

    `frequencies` has each period's words in order of frequency. Without POS tags, all count as content.
    """
    is_content = pl.col("pos").is_in(OPEN_CLASSES).fill_null(True)
    share = pl.col("documents") / pl.col("period").replace_strict(documents, return_dtype=pl.Int64)
    flags = {
        "top_content": is_content & (is_content.cum_sum().over("period") <= settings.content_words),
        "top_all": pl.int_range(pl.len()).over("period") < settings.all_words,
        "widespread": share >= settings.document_share,
    }
    everywhere = pl.len() == len(documents)
    return (
        frequencies.with_columns(**flags)
        .filter(pl.len().over("word") >= 2)
        .group_by("word")
        .agg(
            pl.col("lemma").min(),
            pl.col("pos").sort_by("count", "pos").last(),
            *(pl.col(flag).all() & everywhere for flag in flags),
            mean_count=pl.sum("count") / len(documents),
            min_count=pl.when(everywhere).then(pl.min("count")).otherwise(0),
        )
        .sort("mean_count", "word", descending=[True, False])
    )


def frequent_in_a_pair(words: pl.DataFrame, frequencies: pl.DataFrame, min_count: int) -> pl.Series:
    """Those of `words`, in their order, that are frequent enough in two periods that are compared."""
    frequent = frequencies.filter(pl.col("count") >= min_count)
    comparable = set()
    for earlier, later in compared_pairs(frequencies["period"].unique(maintain_order=True).to_list()):
        comparable |= set(frequent.filter(period=earlier)["word"]) & set(frequent.filter(period=later)["word"])
    return words["word"].filter(words["word"].is_in(list(comparable)))


def background_words(by_frequency: pl.Series) -> list[str]:
    """Words spread evenly over the frequencies, which show how far words drift whatever the targets are."""
    return by_frequency.gather_every(max(1, len(by_frequency) // BACKGROUND_WORDS)).to_list()


def contextual_targets(
    words: pl.DataFrame, comparable: pl.Series, settings: Contextual, asked: list[str] | None, language: str
) -> tuple[list[str], list[str]]:
    """The words to encode, and the entries of the user's list that no two periods have.

    Without a list, a screen takes the `comparable` words. Other models take those that are frequent enough in every
    period (Słowińska 2024, section 3.2.3).
    """
    is_frequent = pl.col("min_count") >= settings.min_count
    if asked is None:
        candidates = comparable if settings.screens else words.filter(is_frequent)["word"]
        chosen = candidates[settings.skip_most_frequent :].to_list()
        if not chosen:
            cause = (
                f"every frequent word of {language} is skipped. Lower skip_most_frequent or min_count"
                if len(candidates)
                else f"no word of {language} occurs {settings.min_count} times a period. Add text, lower min_count"
            )
            raise UserError(f"contextual: {cause}, list targets, or remove [contextual].")
        return chosen[: settings.max_words], []
    matches, frequent = match_words(asked, words), set(words.filter(is_frequent)["word"])
    # "bank" means bank_noun and bank_verb, but not a tagger's stray bank_adj.
    meant = ([word for word in found if word in frequent] or found[:1] for found in matches.values())
    chosen = list(dict.fromkeys(word for found in meant for word in found))
    if not chosen:
        raise UserError(
            f"contextual.targets: no two periods of {language} have any of these words. List words of the corpus."
        )
    return chosen[: settings.max_words], [entry for entry, found in matches.items() if not found]
