"""Compare groups of documents by the tests that compare periods, with groups as the sides and times as the strata."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from lsc_platform.contextual.matrices import Block, UsageMatrices
from lsc_platform.controls.drift import NO_SHIFTS, shifts, usual_shifts
from lsc_platform.controls.leaders import choose_leaders
from lsc_platform.controls.permutation import permutation_test
from lsc_platform.follow_up.documents import in_index
from lsc_platform.follow_up.drawing import Drawing, place_within
from lsc_platform.follow_up.readers import Reader
from lsc_platform.follow_up.reading import Reading
from lsc_platform.follow_up.sides import Comparison
from lsc_platform.lexicon.lists import background_words
from lsc_platform.ranking.ordering import SCORE_COLUMNS, flags_by_word, order, with_consensus
from lsc_platform.study.periods import PAIR

_USES_BY_COMPANY, _USES_OF_BACKGROUND = 100, 20
_WORDS_PER_TASK = 200
_LISTED_WORDS_READ = 200  # a longer list of targets is screened
NOTHING_COMPARED = pl.DataFrame(
    schema=dict.fromkeys(("group", "other", "word", "method"), pl.String)
    | {"score": pl.Float64, "q_value": pl.Float64, "rank": pl.Int64, "set_apart": pl.Boolean}
)


@dataclass(frozen=True)
class Compared:
    ranking: pl.DataFrame
    senses: pl.DataFrame | None


def _sample(reader: Reader, drawing: Drawing, comparison: Comparison, words: list[str], count: int) -> Block:
    """So many uses of each word on each side, which stands where a block has its `period`."""
    in_the_groups = drawing.index.uses_of(words).filter(
        pl.col("document").is_in(comparison.documents["document"].implode())
    )
    uses = drawing.in_line(in_the_groups).join(comparison.documents, on="document", maintain_order="left")
    sample = uses.filter(place_within("side") < count).sort("word", "side", maintain_order=True)
    return Block(sample.with_columns(study_period="period", period="side"), reader.vectors(sample), comparison.sides)


def _on_sample(function: Callable[[Block], pl.DataFrame], sample: Callable[[], Block]) -> pl.DataFrame:
    return function(sample())


def _usual(comparison: Comparison, measured: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    words = (
        counts.select("word")
        .unique()
        .with_columns(period_from=pl.lit(comparison.other), period_to=pl.lit(comparison.group))
    )
    return usual_shifts(measured, words, counts)


def _by_company(reading: Reading, comparison: Comparison, counts: pl.DataFrame) -> pl.DataFrame:
    words = counts["word"].unique(maintain_order=True)
    draw = partial(_sample, reading.company, reading.drawing, comparison, count=_USES_BY_COMPANY)
    # Each batch spans all frequencies, so the first few show the usual difference, and none holds only common words.
    every = -(-len(words) // _WORDS_PER_TASK)
    batches = [partial(draw, words.gather_every(every, first).to_list()) for first in range(every)]
    measured = pl.concat(
        reading.work.map("comparing groups", [partial(_on_sample, shifts, each) for each in batches[:4]])
    )
    test = partial(permutation_test, seed=reading.study.seed, usual=_usual(comparison, measured, counts))
    return pl.concat(reading.work.map("comparing groups", [partial(_on_sample, test, each) for each in batches]))


def _screen(reading: Reading, comparison: Comparison) -> pl.DataFrame:
    """Each word's shift on the study's own sample. That is small, so only the periods are held fixed."""
    matrices = UsageMatrices.open(reading.inputs)
    usages = in_index(matrices.usages.select("word", "period", "row", "document"), reading.index)
    usages = usages.join(comparison.documents.drop("stratum"), on="document").with_columns(
        stratum=pl.col("period").rank("dense")
    )
    sided = replace(matrices, usages=usages.sort("word", "side", "period", "row"))
    found = sided.map(reading.work, "screening groups", partial(_shifts_between, comparison.sides), "side")
    return pl.concat([NO_SHIFTS, *found])


def _shifts_between(sides: list[str], block: Block) -> pl.DataFrame:
    return shifts(Block(block.usages.with_columns(period="side"), block.vectors, sides))


def _by_encoder(
    reading: Reading, comparison: Comparison, counts: pl.DataFrame, share: float
) -> tuple[pl.DataFrame, Block] | None:
    """Leaders are tested on a large sample. The other words get p = 1, so that q still allows for them all."""
    settings, frequent = reading.study.contextual, counts["word"].unique(maintain_order=True)
    assert settings
    targets = reading.inputs.table("target_words")["word"]
    leaders, unread = targets.filter(targets.is_in(frequent.implode())), NO_SHIFTS
    if settings.targets is None or len(leaders) > _LISTED_WORDS_READ:
        eligible = leaders.filter(~leaders.is_in(reading.inputs.table("noise_flags")["word"].implode()))
        screened = choose_leaders(
            _screen(reading, comparison).filter(pl.col("word").is_in(leaders.implode())), eligible, share
        )
        leaders, unread = screened.filter("is_leader")["word"], screened.filter(~pl.col("is_leader"))
    if leaders.is_empty():
        return None
    draw = partial(_sample, reading.encoder, reading.drawing, comparison)
    usual = _usual(comparison, shifts(draw(background_words(frequent), _USES_OF_BACKGROUND)), counts)
    block = draw(leaders.to_list(), settings.usages)
    tested = permutation_test(block, reading.study.seed, usual)
    return pl.concat(
        [tested, unread.select("word", *PAIR, score=pl.col("shift") - pl.col("noise"), p_value=1.0)], how="diagonal"
    ), block


def _sense_shares(reading: Reading, block: Block) -> pl.DataFrame:
    """Each side's share of each sense, with the sentence that is most typical of it there."""
    usages = reading.index.usages(block.usages.with_columns(period="study_period"))
    sensed = reading.with_senses(usages, block.vectors)
    counted = sensed.usages.group_by("word", "side", "sense").agg(
        usages=pl.len().cast(pl.Int64), typical_sentence=pl.col("sentence").sort_by("typicality", "row").last()
    )
    table = (
        counted.select("word", "side")
        .unique()
        .join(sensed.names, on="word")
        .join(counted, on=["word", "side", "sense"], how="left")
    )
    usages_of = pl.col("usages").fill_null(0)
    shares = table.select(
        "word",
        "sense",
        "name",
        "side",
        usages_of,
        (usages_of / usages_of.sum().over("word", "side")).alias("share"),
        "typical_sentence",
    )
    return shares.sort("word", "sense", "side")


def _rank(scores: pl.DataFrame, counts: pl.DataFrame, flags: pl.DataFrame) -> pl.DataFrame:
    table = with_consensus(scores).join(flags_by_word(flags), on="word", how="left")
    for side, name in (("period_to", "count"), ("period_from", "other_count")):
        table = table.join(counts.rename({"period": side, "count": name}), on=["word", side])
    ordered = table.with_columns(set_apart=pl.col("flags").is_not_null()).sort("method", "set_apart", *order())
    return ordered.select(
        "word", "method", "score", "q_value", pl.int_range(1, pl.len() + 1).over("method").alias("rank"),
        "score_low", "score_high", "p_value", "count", "other_count", "flags", "set_apart",
    )  # fmt: skip


def compare(reading: Reading, comparison: Comparison, among: int) -> Compared | None:
    """None if no word can be compared. `among` comparisons share the words that are read closely."""
    study, index = reading.study, reading.index
    sided = (
        index.word_counts(comparison.documents.filter(side=side)["document"]).with_columns(period=pl.lit(side))
        for side in comparison.sides
    )
    counts = pl.concat(sided).filter(pl.col("count") >= study.controls.min_count).filter(pl.len().over("word") == 2)
    routes, senses = {}, None
    if study.sgns and len(counts):
        routes["sgns"] = _by_company(reading, comparison, counts)
    if study.contextual and (found := _by_encoder(reading, comparison, counts, study.contextual.leaders / among)):
        routes["contextual"], senses = found[0], _sense_shares(reading, found[1])
    scores = [
        table.with_columns(method=pl.lit(name)).select(*SCORE_COLUMNS, size="score") for name, table in routes.items()
    ]
    if not any(map(len, scores)):
        return None
    ranking = _rank(pl.concat(scores), counts, reading.inputs.table("noise_flags"))
    named = [pl.lit(comparison.group).alias("group"), pl.lit(comparison.other).alias("other")]
    return Compared(ranking.select(*named, pl.all()), None if senses is None else senses.select(*named, pl.all()))
