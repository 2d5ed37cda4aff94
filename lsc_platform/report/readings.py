"""Scores in plain words."""

import polars as pl

from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.study.periods import PAIR


def _kind() -> pl.Expr:
    moved, grammar = pl.col("moved"), pl.col("grammar")
    also = pl.format(", and it stands {}", grammar).fill_null("")
    return (
        pl.when(moved == "senses").then(pl.lit(": its senses moved") + also)
        .when(moved == "grammar").then(pl.format(": its grammar moved, as it stands {}", grammar))
        .when(moved == "topics").then(pl.lit(": its topics moved, but its senses were not seen to"))
        .otherwise(pl.lit(""))
    )  # fmt: skip


def with_readings(ranked: pl.DataFrame, has_controls: bool) -> pl.DataFrame:
    """Add `reading`: one sentence on what a row of the ranking says."""
    if "moved" not in ranked.columns:  # stored by an earlier release
        ranked = ranked.with_columns(**dict.fromkeys(("moved", "grammar"), pl.lit(None, pl.String)))
    between = pl.format("between {} and {}", *PAIR)
    is_consensus, is_real = pl.col("method") == "consensus", pl.col("q_value") < SIGNIFICANCE
    subject = (
        pl.when(pl.col("method") == "sgns").then(pl.lit("The company it keeps")).otherwise(pl.lit("The way it is used"))
    )
    yardstick = pl.lit("chance or the general drift of equally frequent words")
    untested = "there is too little data to test it" if has_controls else "it was not tested against chance"
    finding = (
        pl.when(pl.col("q_value").is_null())
        .then(pl.format("It ranks {} for change {}; {}", "rank", between, pl.lit(untested)))
        .when(is_consensus & is_real).then(pl.format("It changed {} more than words usually do{}", between, _kind()))
        .when(is_consensus).then(pl.format("It is not shown to have changed {} more than words usually do", between))
        .when(is_real).then(pl.format("{} changed {} more than {} explains", subject, between, yardstick))
        .when(pl.col("p_value") < SIGNIFICANCE)
        .then(pl.format("{} may have changed {}, but among so many words this could be chance", subject, between))
        .otherwise(pl.format("{} changed no more {} than {} explains", subject, between, yardstick))
    )  # fmt: skip
    caution = (
        pl.when(pl.col("verdict") == "noise").then(pl.lit("; you marked it as noise."))
        .when(pl.col("verdict") != "keep").then(pl.format("; you marked it as a change of {} only.", "verdict"))
        .when("set_apart").then(pl.lit("; it is flagged as likely noise."))
        .otherwise(pl.lit("."))
    )  # fmt: skip
    explained = pl.format(" The changing mix of {} explains this.", "explained_by").fill_null("")
    unclear = pl.format(" The data cannot tell this from the changing mix of {}.", "cannot_tell_from").fill_null("")
    return ranked.with_columns(reading=finding + caution + explained + unclear)


def in_line_with(sense_change: pl.DataFrame, ranked: pl.DataFrame | None) -> pl.DataFrame:
    """Senses are not called stable where the headline, which asks less and sees within a cluster, says they moved."""
    changes = sense_change.drop("language")
    if ranked is None or "moved" not in ranked.columns:
        return changes
    key = ["word", *PAIR]
    changes = changes.join(
        ranked.filter(moved="senses").select(*key, "moved"), on=key, how="left", maintain_order="left"
    )
    is_at_odds = (pl.col("change") == "stable") & (pl.col("moved") == "senses")
    change = pl.when(is_at_odds).then(pl.lit("moved, but no sense stands out")).otherwise("change")
    return changes.with_columns(change=change).drop("moved")


def change_point_reading() -> pl.Expr:
    """One sentence on a row of `change_points`."""
    interval = pl.when(pl.col("year_low") < pl.col("year_high")).then(pl.format(" ({} to {})", "year_low", "year_high"))
    sense = pl.concat_str(pl.format("sense {}", "sense"), pl.format("({})", "name"), separator=" ", ignore_nulls=True)
    before, after = ((100 * pl.col(share)).round().cast(pl.Int64) for share in ("share_before", "share_after"))
    rise = pl.format(": {} rose from {}% to {}% of its uses", sense, before, after)
    otherwise = pl.when(method="sgns").then(pl.lit(", by its company")).otherwise(pl.lit(", within its senses"))
    return pl.format("It turned in {}{}{}.", "year", interval.fill_null(""), rise.fill_null(otherwise))
