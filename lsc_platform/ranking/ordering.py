"""The ranking that users see first: each method's score, their consensus, and the noise set apart."""

from pathlib import Path

import polars as pl

from lsc_platform.controls.statistics import with_q_values
from lsc_platform.errors import UserError
from lsc_platform.files.tables import read_rows
from lsc_platform.lexicon.words import match_words
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

SCORE_COLUMNS = ["word", *PAIR, "method", "score", "score_low", "score_high", "p_value"]
VERDICT_SCHEMA = pl.Schema({"word": pl.String, "verdict": pl.String})
_METHOD_ORDER = pl.Enum(["sgns", "contextual", "consensus"])


def uncontrolled(change: pl.DataFrame, method: str, score: pl.Expr) -> pl.DataFrame:
    """A raw score in the shape of a controlled one, with no interval and no p."""
    missing = dict.fromkeys(SCORE_COLUMNS[-3:], pl.lit(None, pl.Float64))
    return change.select("word", *PAIR, method=pl.lit(method), score=score, **missing)


def method_scores(inputs: Artefacts, min_count: int) -> pl.DataFrame:
    """Each route's controlled scores or, with the controls off, its raw ones."""
    scores = []
    for method in ("sgns", "contextual"):
        if f"{method}_controls" in inputs:
            scores.append(inputs.table(f"{method}_controls").with_columns(method=pl.lit(method)).select(SCORE_COLUMNS))
        elif method == "sgns" and "sgns_change" in inputs:
            frequent = inputs.table("sgns_change").filter(pl.min_horizontal("count_from", "count_to") >= min_count)
            scores.append(uncontrolled(frequent, method, 1 - pl.col("cosine_similarity")))
        elif method == "contextual" and "contextual_change" in inputs:
            raw = inputs.one("contextual_change")
            scores.append(uncontrolled(raw.table(), method, pl.col(str(raw.record.metadata["default metric"]))))
    return pl.concat(scores)


def consensus(scores: pl.DataFrame) -> pl.DataFrame:
    """For words with both scores: their mean percentile, and the larger p, as both must find a change.

    It is never surer than either method is, and untested where either is.
    """

    def larger(name: str) -> pl.Expr:
        return pl.when(pl.col(name).null_count() == 0).then(pl.max(name)).alias(name)

    both = scores.filter(pl.len().over("word", *PAIR) == 2)
    percentile = pl.col("score").rank().over(*PAIR, "method") / pl.len().over(*PAIR, "method")
    agreed = (
        both.with_columns(score=percentile)
        .group_by("word", *PAIR, maintain_order=True)
        .agg(pl.mean("score"), larger("p_value"), larger("q_value"))
    )
    own = with_q_values(agreed, PAIR)["q_value"]
    table = uncontrolled(agreed, "consensus", pl.col("score"))
    return table.with_columns(agreed["p_value"], q_value=pl.max_horizontal(own, agreed["q_value"]))


def read_verdicts(path: Path | None, language: str, vocabulary: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The user's "keep" or "noise" for this language's words, and the entries that are none of them.

    A whole word's verdict beats its lemma's.
    """
    if path is None:
        return VERDICT_SCHEMA.to_frame(), []
    said: dict[str, str] = {}
    for line, cells in read_rows(path, {"word": ["word", "lemma"], "verdict": ["verdict"]}):
        verdict = cells["verdict"].casefold()
        if verdict not in ("keep", "noise", ""):
            raise UserError(f'{path}, line {line}: "{cells["verdict"]}" is no verdict. Write keep or noise.')
        applies = verdict and cells.get("language", "").lower() in ("", language)
        if applies and said.setdefault(cells["word"].lower(), verdict) != verdict:
            raise UserError(f'{path}, line {line}: "{cells["word"]}" has two different verdicts. Keep one.')
    matches = sorted(match_words(said, vocabulary).items(), key=lambda match: match[0] in match[1])
    verdicts = {word: said[entry] for entry, words in matches for word in words}
    unknown = [entry for entry, words in matches if not words]
    return pl.DataFrame(list(verdicts.items()), schema=VERDICT_SCHEMA, orient="row"), unknown


def rank(
    scores: pl.DataFrame,
    counts: pl.DataFrame,
    flags: pl.DataFrame,
    verdicts: pl.DataFrame,
    periods: list[str],
) -> pl.DataFrame:
    """Rank within each method and pair of periods, the widest pair first. Untested words follow, then flagged ones."""
    family = [*PAIR, "method"]
    tested = with_q_values(scores.sort(*family, "word"), family)
    table = pl.concat([tested, consensus(tested)])
    for side in ("from", "to"):
        sided = counts.select("word", pl.col("period").alias(f"period_{side}"), pl.col("count").alias(f"count_{side}"))
        table = table.join(sided, on=["word", f"period_{side}"], how="left")
    first, last = (pl.col(column).cast(pl.Enum(periods)).to_physical().cast(pl.Int32) for column in PAIR)
    method = pl.col("method").cast(_METHOD_ORDER)
    return (
        table.join(flags.group_by("word").agg(flags=pl.col("flag").sort().str.join(", ")), on="word", how="left")
        .join(verdicts, on="word", how="left")
        .with_columns(set_apart=pl.coalesce(pl.col("verdict") == "noise", pl.col("flags").is_not_null()))
        .sort(first - last, first, method, "set_apart", pl.col("q_value").is_null(), -pl.col("score"), "word")
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over(family))
        .select(
            *SCORE_COLUMNS[:5],
            "q_value",
            "rank",
            *SCORE_COLUMNS[5:],
            "count_from",
            "count_to",
            "flags",
            "verdict",
            "set_apart",
        )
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
