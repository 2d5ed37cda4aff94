import numpy as np
import polars as pl
import pytest

from lsc_platform.compute.work import Work
from lsc_platform.contextual.geometry import MARKED, SENSE
from lsc_platform.ranking.consensus import with_moved_senses
from lsc_platform.ranking.grammar import grammar_shifts
from lsc_platform.ranking.kinds import how_far_apart, what_moved, with_kinds
from lsc_platform.ranking.ordering import SCORE_COLUMNS, VERDICT_SCHEMA, rank, read_verdicts, untested
from lsc_platform.report.readings import in_line_with, with_readings
from lsc_platform_tests.support.corpora import PERIODS, PLANTED, made_up_text


def headline(sgns, contextual):
    """The headline of words that have a size and a p by each route."""
    rows = [
        (word, "a", "b", method, size, None, None, p_value, size)
        for method, words in {"sgns": sgns, "contextual": contextual}.items()
        for word, (size, p_value) in words.items()
    ]
    columns = [*SCORE_COLUMNS, "size"]
    scores = pl.DataFrame(rows, columns, orient="row").cast(dict.fromkeys(columns[4:], pl.Float64))
    counts = pl.DataFrame({"word": "x", "period": "a", "count": 1})
    flags = pl.DataFrame(schema={"word": pl.String, "flag": pl.String})
    ranked = rank(scores, counts, flags, VERDICT_SCHEMA.to_frame(), ["a", "b"])
    untried = dict.fromkeys(("explained_by", "cannot_tell_from"), pl.lit(None, pl.String))
    return with_readings(ranked.with_columns(**untried), has_controls=True).filter(method="consensus")


def test_words_that_pass_by_either_route_come_first_in_order_of_size():
    sgns = {"small": (9, 1e-4), "large": (0, 0.9), "unsure": (1, 0.3), "rare": (2, None)}
    contextual = {"small": (0.2, 0.5), "large": (0.4, 1e-3), "unsure": (0.6, 0.4), "rare": (0.9, None)}
    ranked = headline(sgns, contextual)
    assert ranked["word"].to_list() == ["large", "small", "unsure", "rare"]
    assert ranked["p_value"].to_list() == [2e-3, 2e-4, 0.4, None]  # Simes
    assert "too little data" in ranked["reading"][3]


def test_a_word_with_one_route_keeps_its_p_and_its_percentile():
    sgns = {f"w{number}": (number, 0.5) for number in range(5)}
    contextual = {"w0": (0.1, 0.5), "w1": (0.2, 0.5), "w3": (0.9, 0.5), "own": (0.6, 0.02)}
    ranked = headline(sgns, contextual)
    assert ranked["word"].to_list() == ["w3", "w4", "own", "w2", "w1", "w0"]
    assert ranked.filter(word="w2")["score"].item() == pytest.approx(np.median([0.1, 0.2, 0.9, 0.6]))
    assert ranked.filter(word="own")["p_value"].item() == 0.02


def test_senses_that_are_shown_to_have_moved_add_a_fifth_of_their_share_to_the_size():
    sizes = pl.DataFrame({"word": ["shown", "chance", "untested"], "period_from": "a", "period_to": "b", "size": 0.1})
    changes = sizes.with_columns(share_moved=0.5, p_value=pl.Series([0.01, 0.2, None]))
    assert with_moved_senses(sizes, changes)["size"].to_list() == pytest.approx([0.2, 0.1, 0.1])


def test_a_short_list_does_not_set_the_scale():
    ranked = headline({f"w{number}": (number, 0.5) for number in range(9)}, {"w0": (0.9, 1e-5)})
    assert ranked["word"].to_list()[:3] == ["w0", "w8", "w7"]


def test_grammar_shifts_are_large_and_beyond_chance():
    uses = {"arms": (20, 140, 200), "slight": (2_000, 3_000, 10_000), "rare": (2, 9, 20)}
    changed = pl.DataFrame(
        {"word": word, "period_from": "a", "period_to": "b", "count_from": total, "count_to": total}
        for word, (_, _, total) in uses.items()
    )
    features = pl.DataFrame(
        {"word": word, "period": period, "feature": "plural", "count": count}
        for word, counts in uses.items()
        for period, count in zip("ab", counts, strict=False)
    )
    assert grammar_shifts(changed, features).select("word", "grammar").rows() == [
        ("arms", "plural in 10% of its uses, then in 70%")
    ]


def test_what_moved_is_senses_or_else_grammar_or_else_topics_if_senses_were_tested():
    pair = {"period_from": pl.lit("a"), "period_to": pl.lit("b")}
    changed = pl.DataFrame({"word": ["both", "grammar", "topics", "unread", "far"]})
    changed = changed.with_columns(**pair, is_far_apart=pl.col("word") == "far", is_beyond_topics=False, usages=60)
    grammar = changed.head(2).with_columns(grammar=pl.lit("plural"))
    senses = changed.with_columns(p_value=pl.Series([0.01, 0.5, 0.5, None, 1]))
    assert what_moved(changed, grammar, senses)["moved"].to_list() == ["senses", "grammar", "topics", None, "senses"]
    assert what_moved(changed.with_columns(usages=12), grammar, senses)["moved"][2] is None
    assert what_moved(changed, grammar, None)["moved"].to_list() == ["grammar", "grammar", None, None, "senses"]
    beyond = what_moved(changed.with_columns(is_beyond_topics=True), grammar, senses)
    assert beyond["moved"].to_list() == ["senses", "grammar", "senses", "senses", "senses"]


def test_a_modest_distance_shows_senses_only_where_words_usually_move_far_less():
    rows = [
        ("in novels", 0.1, 0.01, 0.001),
        ("over two centuries", 0.1, 0.09, 0.001),
        ("slight", 0.03, 0.0, 0.001),
        ("chance", 0.4, 0.01, 0.2),
    ]
    tested = pl.DataFrame(rows, ["word", "score", "usual_score", "p_value"], orient="row")
    tested = tested.with_columns(period_from=pl.lit("a"), period_to=pl.lit("b"))
    assert how_far_apart(tested, SENSE.beyond_topics).filter("is_beyond_topics")["word"].to_list() == ["in novels"]
    assert not how_far_apart(tested, MARKED.beyond_topics).select(pl.any_horizontal(pl.col(pl.Boolean)).any()).item()


def test_a_words_evidence_never_calls_senses_stable_that_the_headline_says_moved():
    words = pl.DataFrame({"language": "en", "word": ["x", "y", "z"], "period_from": "a", "period_to": "b"})
    changes = words.with_columns(change=pl.Series(["stable", "stable", "sense gained"]))
    shown = in_line_with(changes, words.with_columns(moved=pl.Series(["senses", "topics", "senses"])))
    assert shown["change"].to_list() == ["moved, but no sense stands out", "stable", "sense gained"]


@pytest.mark.slow
def test_a_new_preposition_and_a_new_plural_are_found_in_the_corpus(site):
    for year, (link, horse) in {1850: ("upon", "horse"), 1950: ("unto", "horses")}.items():
        text = made_up_text(year, 0, 600).replace("violin", f"violin {link}").replace("horse", horse)
        site.write(f"raw/en/{year}.txt", text + " The soup upon a salt unto a cheese." * 40)
    site.study()
    site.build("word_ids")
    counts = site.result("frequencies").pivot("period", index="word", values="count")
    passing = counts.filter(pl.col("word").is_in([PLANTED, "horse", "violin"])).select(
        "word", count_from=PERIODS[0], count_to=PERIODS[1], q_value=0.01, score=1.0, p_value=0.01, method=pl.lit("consensus"),
        period_from=pl.lit(PERIODS[0]), period_to=pl.lit(PERIODS[1]),
    )  # fmt: skip
    found = with_kinds(Work(site.folder, site.workers), passing, site.planner().latest())
    assert dict(found.select("word", "grammar").rows()) == {
        PLANTED: None,
        "horse": 'as "horses" in 0% of its uses, then in 100%',
        "violin": 'before "unto" in 0% of its uses, then in 100%',
    }


@pytest.mark.parametrize("verdict", ["Topics", "style"])
def test_a_change_that_the_user_calls_topic_or_style_is_set_apart(site, verdict):
    counts = pl.DataFrame({"word": ["x", "y"], "lemma": ["x", "y"], "period": "a", "count": 1})
    verdicts, _ = read_verdicts(site.write("words.csv", f"word,verdict\nx,{verdict}\n"), "en", counts)
    scores = untested(
        pl.DataFrame({"word": ["x", "y"], "period_from": "a", "period_to": "b"}), "sgns", pl.Series([2.0, 1])
    )
    no_flags = pl.DataFrame(schema={"word": pl.String, "flag": pl.String})
    ranked = rank(scores.with_columns(size="score"), counts, no_flags, verdicts, ["a", "b"]).filter(method="consensus")
    assert ranked.select("word", "verdict", "set_apart").rows() == [
        ("y", None, False),
        ("x", verdict.lower()[:5], True),
    ]
