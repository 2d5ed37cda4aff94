"""Tell the uses of an ordinary word within a name, as in "White House" or "Mr Bank", from its own.

Where a word includes its POS, the tagger has done that already. Elsewhere those uses are left out of the word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from lsc_platform.compute.batches import batched_by_weight
from lsc_platform.compute.work import Work
from lsc_platform.lexicon.merges import Merge, apply_merges
from lsc_platform.lexicon.words import WordKind, with_words
from lsc_platform.study.languages import CAPITALISES_NOUNS, determiners

# A word is ordinary if it is in lower case this often inside a sentence, outside names.
_LEAST_LOWER_CASE_SHARE, _LEAST_LOWER_CASE_USES = 0.1, 10
# More capitals than this inside a document's sentences, and it gives one to any noun, as the 18th century did.
_MOST_CAPITALS_SHARE = 0.2
_LEAST_BARE_USES = 3
_SHARDS_PER_TASK = 25
_TITLE = r"^(Mrs?|Messrs|Dr|St|Mme|Mlle|Sra?)\.?$"


@dataclass(frozen=True)
class Wording:
    """How a language's tokens become words."""

    kind: WordKind
    language: str
    also_names: tuple[str, ...] = ()  # ordinary words whose uses within names are left out
    merges: tuple[Merge, ...] = ()

    def apply(self, tokens: pl.DataFrame) -> pl.DataFrame:
        """Add `word`; `inside`, for a token after a word or comma; and `name`, for the word of a use left out."""
        tokens = _placed(with_words(apply_merges(tokens, self.merges, self.language), self.kind))
        is_left_out = pl.lit(False)
        if self.also_names:
            tokens = _with_name_uses(tokens, self)
            is_left_out = pl.col("in_name") & pl.col("word").is_in(self.also_names)
        return tokens.with_columns(name=pl.when(is_left_out).then("word"), word=pl.when(~is_left_out).then("word"))


def is_ordinary(lower_case: pl.Expr, inside: pl.Expr) -> pl.Expr:
    """From a word's uses inside a sentence: all of them, and those in lower case."""
    return (lower_case >= _LEAST_LOWER_CASE_USES) & (lower_case >= _LEAST_LOWER_CASE_SHARE * inside)


def are_tagged(shards: Sequence[Path]) -> bool:
    return not pl.scan_parquet(list(shards), glob=False).select(pl.col("pos").has_nulls()).collect().item()


def count_name_uses(shards: Sequence[Path], wording: Wording) -> pl.DataFrame:
    counts = []
    own = pl.col("inside") & ~pl.col("in_name")
    for shard in shards:
        tokens = _with_name_uses(wording.apply(pl.read_parquet(shard, glob=False)), wording).drop_nulls("word")
        uses = tokens.select(
            "word",
            "in_name",
            "alone",
            uses=pl.lit(1),
            inside=own,
            lower_case=own & pl.col("form").str.contains(r"^\p{Ll}"),
        )
        counts.append(uses.group_by("word").agg(pl.all().sum().cast(pl.Int64)))
    return pl.concat(counts).group_by("word").sum()


def also_names(counts: pl.DataFrame) -> pl.DataFrame:
    """The ordinary words that have uses within names, from each `period`'s counts.

    A word that is only a name keeps its uses, and is flagged. One that stands alone with a capital in every period,
    as "God" does, is just written so.
    """
    by_period = counts.group_by("word", "period").sum()
    totals = by_period.group_by("word").agg(
        pl.sum("in_name", "lower_case", "inside"),
        is_written_so=(2 * pl.col("alone") > pl.col("uses")).sum() == counts["period"].n_unique(),
    )
    is_both = (pl.col("in_name") > 0) & is_ordinary(pl.col("lower_case"), pl.col("inside")) & ~pl.col("is_written_so")
    return totals.filter(is_both).select("word").sort("word")


def _placed(tokens: pl.DataFrame) -> pl.DataFrame:
    same_sentence = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in ("document", "sentence"))
    follows_word = pl.col("word").shift().is_not_null() | (pl.col("form").shift() == ",")
    return tokens.with_columns(inside=(same_sentence & follows_word).fill_null(False))


def _with_name_uses(tokens: pl.DataFrame, wording: Wording) -> pl.DataFrame:
    """Add `in_name`, and `alone` for the name uses that are no part of a longer name."""
    tokens = tokens.with_columns(has_capital=pl.col("form").str.contains(r"^\p{Lu}\p{Ll}"))
    is_tagged_name = (pl.col("pos") == "PROPN") & (wording.kind == "lemma")
    if wording.language in CAPITALISES_NOUNS or not tokens["pos"].has_nulls():
        return tokens.with_columns(in_name=is_tagged_name.fill_null(False), alone=False)
    stands_out = pl.col("has_capital") & pl.col("inside")
    tokens = tokens.with_columns(stands_out=stands_out, is_bare=stands_out & _lacks_article(wording.language))
    capitals_tell = pl.sum("stands_out").over("document") <= _MOST_CAPITALS_SHARE * pl.sum("inside").over("document")
    tokens = tokens.with_columns(in_longer_name=_is_in_longer_name().fill_null(False))
    by_capitals = capitals_tell & (pl.col("in_longer_name") | _is_documents_name())
    in_name = pl.when(pl.col("pos").is_null()).then(by_capitals).otherwise(is_tagged_name)
    tokens = tokens.with_columns(in_name=in_name.fill_null(False))
    return tokens.with_columns(alone=pl.col("in_name") & ~pl.col("in_longer_name"))


def _is_in_longer_name() -> pl.Expr:
    stands_out, follows_word = pl.col("stands_out"), pl.col("form").shift() != ","
    follows_title = pl.col("form").shift().str.contains(_TITLE)
    follows_title |= follows_title.shift() & (pl.col("form").shift() == ".")
    ends_pair = (stands_out & stands_out.shift() & follows_word).fill_null(False)
    return ends_pair | ends_pair.shift(-1) | (pl.col("has_capital") & follows_title)


def _lacks_article(language: str) -> pl.Expr:
    """No article in the two words before. False throughout for a language whose articles we do not know."""
    articles = list(determiners(language))
    is_article = pl.col("form").str.to_lowercase().is_in(articles)
    return ~(is_article.shift() | is_article.shift(2)).fill_null(False) & bool(articles)


def _is_documents_name() -> pl.Expr:
    """A document's Rose or Grant: mostly with a capital, and mostly without the article of "the Government"."""
    bare, inside = (pl.sum(name).over("document", "word") for name in ("is_bare", "inside"))
    return pl.col("has_capital") & (bare >= _LEAST_BARE_USES) & (2 * bare > inside)


def find_also_names(work: Work, shards: dict[str, list[Path]], wording: Wording) -> pl.DataFrame:
    """The ordinary words that occur within names, from each period's shards of tokens."""
    if wording.kind == "lemma_pos" and all(are_tagged(paths) for paths in shards.values()):
        return pl.DataFrame(schema={"word": pl.String})
    batches = [
        (period, batch)
        for period, paths in shards.items()
        for batch in batched_by_weight(paths, lambda _: 1, _SHARDS_PER_TASK)
    ]
    counts = work.map("finding names", [partial(count_name_uses, batch, wording) for _, batch in batches])
    labelled = (table.with_columns(period=pl.lit(period)) for (period, _), table in zip(batches, counts, strict=True))
    return also_names(pl.concat(labelled))
