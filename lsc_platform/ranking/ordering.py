"""The ranking that users see first: each method's score, their consensus, and the noise set apart."""

from pathlib import Path

import polars as pl

from lsc_platform.controls.statistics import SIGNIFICANCE, with_q_values
from lsc_platform.errors import UserError
from lsc_platform.files.spreadsheets import unguarded
from lsc_platform.files.tables import read_rows
from lsc_platform.lexicon.words import match_words
from lsc_platform.ranking.consensus import consensus, with_moved_senses
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

_SCORE = ["word", *PAIR, "method", "score"]
_UNCERTAINTY = ["score_low", "score_high", "p_value"]
SCORE_COLUMNS = [*_SCORE, *_UNCERTAINTY]
VERDICTS = ("keep", "noise", "topic", "style")  # all but the first set a word apart
VERDICT_COLUMNS = {"word": ["word", "lemma"], "verdict": ["verdict"]}
VERDICT_SCHEMA = pl.Schema({"word": pl.String, "verdict": pl.String})
_METHOD_ORDER = pl.Enum(["consensus", "sgns", "contextual"])
_FAMILY = [*PAIR, "method"]


def untested(change: pl.DataFrame, method: str, score: pl.Expr) -> pl.DataFrame:
    """A raw score in the shape of a controlled one, with no interval and no p."""
    missing = dict.fromkeys(_UNCERTAINTY, pl.lit(None, pl.Float64))
    return change.select("word", *PAIR, method=pl.lit(method), score=score, **missing)


def _controlled(inputs: Artefacts, method: str) -> pl.DataFrame:
    return inputs.table(f"{method}_controls").with_columns(method=pl.lit(method)).select(SCORE_COLUMNS)


def _sgns_scores(inputs: Artefacts, min_count: int) -> pl.DataFrame:
    if "sgns_controls" in inputs:
        return _controlled(inputs, "sgns").with_columns(size="score")
    frequent = inputs.table("sgns_change").filter(pl.min_horizontal("count_from", "count_to") >= min_count)
    return untested(frequent, "sgns", 1 - pl.col("cosine_similarity")).with_columns(size="score")


def _contextual_scores(inputs: Artefacts) -> pl.DataFrame:
    raw = inputs.one("contextual_change")
    sizes = with_moved_senses(raw.table().select("word", *PAIR, "size"), inputs.table("senses", "sense_change"))
    if "contextual_controls" in inputs:
        scores = _controlled(inputs, "contextual")
        sizes = sizes.join(inputs.table("contextual_controls"), on=["word", *PAIR])
        sizes = sizes.select("word", *PAIR, pl.col("size") * pl.col("share_within"))
    else:
        scores = untested(raw.table(), "contextual", pl.col(raw.facts["default metric"]))
    return scores.join(sizes, on=["word", *PAIR], maintain_order="left")


def method_scores(inputs: Artefacts, min_count: int) -> pl.DataFrame:
    """Each route's controlled scores or, with the controls off, its raw ones; and the `size` that it finds."""
    scores = [_sgns_scores(inputs, min_count)] if "sgns_change" in inputs else []
    scores += [_contextual_scores(inputs)] if "contextual_change" in inputs else []
    return pl.concat(scores)


def with_consensus(routes: pl.DataFrame) -> pl.DataFrame:
    """The routes' rows and the headline's, each with its q."""
    agreed = consensus(routes)
    headline = untested(agreed, "consensus", pl.col("score")).with_columns(agreed["p_value"])
    return with_q_values(pl.concat([routes.select(SCORE_COLUMNS), headline]).sort(*_FAMILY, "word"), _FAMILY)


def order() -> list[pl.Expr]:
    """By score, with untested words last. In the headline, the words that pass come first."""
    fails_the_gate = (pl.col("method") == "consensus") & (pl.col("q_value") >= SIGNIFICANCE)
    return [pl.col("q_value").is_null(), fails_the_gate, -pl.col("score"), pl.col("word")]


def read_verdicts(path: Path | None, language: str, vocabulary: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The user's verdicts on this language's words, and the entries that are none of them.

    A whole word's verdict beats its lemma's.
    """
    if path is None:
        return VERDICT_SCHEMA.to_frame(), []
    said: dict[str, str] = {}
    for line, cells in read_rows(path, VERDICT_COLUMNS):
        verdict = cells["verdict"].casefold().replace("topics", "topic")  # as `moved` has it
        if verdict not in (*VERDICTS, ""):
            raise UserError(
                f'{path}, line {line}: "{cells["verdict"]}" is no verdict. Write keep, noise, topic or style.'
            )
        applies = verdict and cells.get("language", "").lower() in ("", language)
        if applies and said.setdefault(unguarded(cells["word"]).lower(), verdict) != verdict:
            raise UserError(f'{path}, line {line}: "{cells["word"]}" has two different verdicts. Keep one.')
    matches = match_words(said, vocabulary)
    verdicts = {word: said[entry] for entry, words in matches.items() for word in words}
    verdicts |= {entry: said[entry] for entry, words in matches.items() if entry in words}
    unknown = [entry for entry, words in matches.items() if not words]
    return pl.DataFrame(list(verdicts.items()), schema=VERDICT_SCHEMA, orient="row"), unknown


def flags_by_word(flags: pl.DataFrame) -> pl.DataFrame:
    return flags.group_by("word").agg(flags=pl.col("flag").sort().str.join(", "))


def rank(
    scores: pl.DataFrame,
    counts: pl.DataFrame,
    flags: pl.DataFrame,
    verdicts: pl.DataFrame,
    periods: list[str],
) -> pl.DataFrame:
    """Rank within each method and pair of periods, the widest pair first. Words set apart come last."""
    table = with_consensus(scores)
    for side in ("from", "to"):
        sided = counts.select("word", pl.col("period").alias(f"period_{side}"), pl.col("count").alias(f"count_{side}"))
        table = table.join(sided, on=["word", f"period_{side}"], how="left")
    return with_verdicts(table.join(flags_by_word(flags), on="word", how="left"), verdicts, periods).select(
        *_SCORE, "q_value", "rank", *_UNCERTAINTY, "count_from", "count_to", "flags",
        "verdict", "set_apart",
    )  # fmt: skip


def with_verdicts(table: pl.DataFrame, verdicts: pl.DataFrame, periods: list[str]) -> pl.DataFrame:
    """One language's scores and flags, with the `verdict`, `set_apart` and `rank` that follow from these verdicts."""
    first, last = (pl.col(column).cast(pl.Enum(periods)).to_physical().cast(pl.Int32) for column in PAIR)
    return (
        table.drop("verdict", strict=False)
        .join(verdicts, on="word", how="left")
        .with_columns(set_apart=pl.coalesce(pl.col("verdict") != "keep", pl.col("flags").is_not_null()))
        .sort(first - last, first, pl.col("method").cast(_METHOD_ORDER), "set_apart", *order())
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over(_FAMILY))
    )


def trajectories(ranked: pl.DataFrame, periods: list[str]) -> pl.DataFrame:
    """Each word's score at every step between consecutive periods, with its largest step marked."""
    step = pl.col("period_from").cast(pl.Enum(periods)).to_physical() + 1
    return (
        ranked.filter(pl.col("period_to").cast(pl.Enum(periods)).to_physical() == step, pl.col("method") != "consensus")
        .select(
            "language",
            "word",
            "method",
            step.cast(pl.Int64).alias("step"),
            *PAIR,
            "score",
            "score_low",
            "score_high",
            "q_value",
        )
        .filter(pl.len().over("word", "method") >= 2)
        .sort("word", "method", "step")
        .with_columns(
            largest_step=pl.int_range(pl.len()).over("word", "method")
            == pl.col("score").arg_max().over("word", "method")
        )
    )
