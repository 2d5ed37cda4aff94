"""A word's verdict, for every outcome that its three comparisons can have."""

from hypothesis import given
from hypothesis import strategies as st

from lsc_platform.report.evidence import Evidence
from lsc_platform.report.verdict import verdict
from lsc_platform.study.schema import Study

PAIRS = [("1800-1849", "1900-1949"), ("1800-1849", "1850-1899"), ("1850-1899", "1900-1949")]
SOURCES = {"en": {"sources": [{"format": "text", "path": "raw"}]}}
STUDY = Study(name="study", periods="1800-1949 every 50 years", languages=SOURCES, sgns={})
TURN = {"year": 1900, "year_low": 1890, "year_high": 1905}
outcomes = st.tuples(
    st.sampled_from([None, 0.001, 0.5]), st.sampled_from([None, "senses", "topics"]), st.sampled_from([None, "genre"])
)


def scores(*outcomes, **more):
    return [
        {"method": "consensus", "period_from": earlier, "period_to": later, "q_value": q, "rank": 1, "grammar": None}
        | {"moved": moved if q == 0.001 else None, "explained_by": cause if q == 0.001 else None}
        | {"cannot_tell_from": None, "verdict": None, "set_apart": False, **more}
        for (earlier, later), (q, moved, cause) in zip(PAIRS, outcomes, strict=False)
    ]


@given(st.lists(outcomes, min_size=3, max_size=3), st.booleans())
def test_the_answer_follows_the_best_comparison_and_nothing_after_it_says_otherwise(outcomes, has_turn):
    evidence = Evidence("en", "word", scores=scores(*outcomes), change_points=[TURN] * has_turn)
    answer, *grounds = verdict(evidence, STUDY, has_ranking=True)
    text, passes = " ".join(grounds), any(q == 0.001 for q, _, _ in outcomes)
    assert ("changed" in answer) == ("It moved more than words usually do" in text) == passes
    assert (answer == "Its meaning changed.") == ((0.001, "senses", None) in outcomes)
    assert ("It turned" in text) == (passes and has_turn)
    assert [text.count(f"from {earlier} to {later}") for earlier, later in PAIRS] == [1, 1, 1]


def test_the_users_verdict_and_the_flags_come_before_the_tests():
    def answer(**more):
        rows = scores((0.001, "senses", None), set_apart=True, **more)
        return verdict(Evidence("en", "word", scores=rows, flags=[{"flag": "name"}]), STUDY, True)[0]

    assert answer() == "It is probably noise (name)."
    assert answer(verdict="style") == "You judged its change to be one of style only."
