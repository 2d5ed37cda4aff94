"""One verdict on a word, over all its periods and all that was tried on it."""

from collections.abc import Iterator, Mapping, Sequence
from math import floor
from typing import TYPE_CHECKING, Any

from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.follow_up.findings import HOLDS
from lsc_platform.study.periods import PAIR, compared_pairs
from lsc_platform.study.schema import Study

if TYPE_CHECKING:
    from lsc_platform.report.evidence import Evidence

Row = dict[str, Any]
# By what moved.
_ANSWERS = {
    "senses": "Its meaning changed.",
    "grammar": "Its grammar changed; a new meaning is not shown.",
    "topics": "Its topics changed; a new meaning is not shown.",
    None: "Its use changed; whether its meaning did is open.",
}
_FREQUENCY_VERBS = {"appears": "appears", "vanishes": "vanishes", "rises": "gets commoner", "falls": "gets rarer"}


def passes(row: Row) -> bool:
    return row["q_value"] is not None and row["q_value"] < SIGNIFICANCE


def _headline(evidence: Evidence) -> list[Row]:
    """Its row for each pair of periods, the widest first. An earlier release gave one route no consensus."""
    return [row for row in evidence.scores if row["method"] == "consensus"] or evidence.scores


def main_comparison(evidence: Evidence) -> Row | None:
    """The pair of periods that shows its change best."""
    rows = _headline(evidence)
    return min(rows, key=lambda row: (not passes(row), _is_explained(row), row["moved"] != "senses"), default=None)


def _is_explained(row: Row) -> bool:
    return bool(row["explained_by"])


def meaning_of(evidence: Evidence, comparison: Row | None) -> Row | None:
    return next((row for row in evidence.meanings if comparison and _is_same_pair(row, comparison)), None)


def _is_same_pair(first: Row, second: Row) -> bool:
    return all(first[side] == second[side] for side in PAIR)


def _between(rows: Sequence[Row], conjunction: str = "and") -> str:
    spans = ["from {} to {}".format(*(row[side] for side in PAIR)) for row in rows]
    return f", {conjunction} ".join(filter(None, [", ".join(spans[:-1]), spans[-1]]))


def why_unranked(counts: Mapping[str, int], study: Study) -> str:
    """From its uses in each period."""
    if not (study.sgns or study.contextual):
        return "The study only counts words. To rank them, add [sgns] or [contextual] to its study file."
    by_sgns = [study.controls.min_count] if study.sgns else []
    by_encoder = [study.contextual.min_count] if study.contextual else []
    least = min(by_sgns + by_encoder)
    if not any(counts.get(period) for period in study.periods):
        return "It occurs only outside the study's periods."
    if all(min(counts.get(period, 0) for period in pair) < least for pair in compared_pairs(study.periods)):
        return f"A rank takes {least} uses in each of two periods that are compared, and it has too few."
    if not study.sgns:
        return "It is not among the words that the study reads. To rank it, add it to the targets in [contextual]."
    return "The study has too few frequent words to compare it with, or its min_count in [sgns] leaves it out."


def _without_a_rank(evidence: Evidence, study: Study, has_ranking: bool) -> Iterator[str]:
    yield "It has no rank."
    if (study.sgns or study.contextual) and not has_ranking:
        yield f"There is no current ranking. Run: lsc run {study.name}"
    elif " " in evidence.word:
        yield f'To count it as one word, add phrases = ["{evidence.word}"] at the top of the study file.'
    else:
        yield why_unranked({row["period"]: row["count"] for row in evidence.frequencies}, study)


def _what_changed(evidence: Evidence, main: Row) -> str:
    meaning = meaning_of(evidence, main) or {}
    has_one_sense = len({row["sense"] for row in evidence.sense_shares}) == 1
    if main["moved"] == "senses" and (has_one_sense or (meaning and meaning["later_sense"] is None)):
        return "Its meaning shifted, though no separate new sense stands out."
    return _ANSWERS[main["moved"]]


def _answer(evidence: Evidence, main: Row) -> str:
    if main["verdict"] in ("topic", "style"):
        return f"You judged its change to be one of {main['verdict']} only."
    if main["set_apart"]:
        flags = ", ".join(row["flag"] for row in evidence.flags)
        return "You marked it as noise." if main["verdict"] else f"It is probably noise ({flags})."
    if passes(main):
        explained = f"Its use changed, but the changing mix of {main['explained_by']} explains that."
        return explained if _is_explained(main) else _what_changed(evidence, main)
    is_tested = any(row["q_value"] is not None for row in _headline(evidence))
    return "No change beyond the usual drift is shown." if is_tested else "It was not tested."


def _comparisons(rows: list[Row], study: Study) -> Iterator[str]:
    shown = [row for row in rows if passes(row)]
    untested = [row for row in rows if row["q_value"] is None]
    not_shown = [row for row in rows if row not in shown and row not in untested]
    if shown:
        rest = f" That is not shown {_between(not_shown, 'or')}." if not_shown else ""
        yield f"It moved more than words usually do {_between(shown)}.{rest}"
    elif not_shown:
        yield (
            f"It did not clearly move more than words usually do {_between(not_shown, 'or')}. "
            "That is no proof that it stayed the same."
        )
    if untested:
        cause = "there is too little data for a test" if study.controls.shuffles else "the controls are off"
        yield f"It is ranked {_between(untested)}, but {cause}."


def _share(meaning: Row, side: str) -> str:
    percent = floor(100 * meaning[f"share_{side}"] + 0.5)  # halves go up, as on the pages
    return f"{percent}% of {meaning[f'sample_{side}']} sentences in {meaning[f'period_{side}']}"


def _meanings(meaning: Row | None) -> Iterator[str]:
    if meaning and meaning["later_sense"] is not None:
        before, after = (_share(meaning, side) for side in ("from", "to"))
        yield f"“{meaning['earlier']}” lost ground to “{meaning['later']}”, which rose from {before} to {after}."
    elif meaning:
        sides = zip(("earlier", "later"), PAIR, strict=True)
        places = [
            f"near “{meaning[side].removeprefix('near ')}” in {meaning[period]}"
            for side, period in sides
            if meaning[side]
        ]
        yield f"It stands more often {', and '.join(places)}."


def _other_causes(evidence: Evidence, main: Row) -> Iterator[str]:
    if main["grammar"]:
        yield f"It stands {main['grammar']}."
    rows = _headline(evidence)
    others_explained = [row for row in rows if row is not main and _is_explained(row)]
    if main["cannot_tell_from"]:
        yield f"The data cannot tell this from the changing mix of {main['cannot_tell_from']}."
    tried = (row for row in evidence.confounds if _is_same_pair(row, main))
    if (holds := [row["column"] for row in tried if row["finding"] == HOLDS]) and not _is_explained(main):
        when = f" {_between([main])}" if others_explained else ""
        yield f"The changing mix of {' or '.join(holds)} does not explain it{when}."
    for row in others_explained:
        yield "Between {period_from} and {period_to}, the changing mix of {explained_by} explains it.".format(**row)


def _senses_alone(evidence: Evidence, main: Row) -> Iterator[str]:
    """Their own test asks only whether they moved more than by chance."""
    moved = [row for row in evidence.sense_change if "q_value" in row and passes(row)]
    if moved and not passes(main):
        yield f"The shares of its senses did move {_between(moved)}, but that may be no more than the usual drift."


def _turns(evidence: Evidence, is_shown: bool) -> Iterator[str]:
    """The test of a turn asks less than the ranking does: whether anything moved, however little."""
    if evidence.change_points:
        years = [
            "{year} ({year_low} to {year_high})".format(**row)
            if row["year_low"] < row["year_high"]
            else str(row["year"])
            for row in evidence.change_points
        ]
        lesser = f", and less strongly in {' and '.join(years[1:])}" if years[1:] else ""
        if is_shown:
            yield f"It turned in {years[0]}{lesser}."
        else:
            yield f"Read year by year, its use shifted in {years[0]}{lesser}; that may be no more than the usual drift."


def _rate(per_million: float) -> str:
    return f"{per_million:,.0f}" if per_million >= 10 else f"{per_million:.2g}"


def _frequency(evidence: Evidence) -> Iterator[str]:
    if row := next(filter(passes, evidence.vocabulary_change), None):
        yield (
            "It {verb}: from {count_from:,} in {period_from} to {count_to:,} in {period_to}, or from "
            "{} to {} per million words."
        ).format(
            _rate(row["per_million_from"]), _rate(row["per_million_to"]), verb=_FREQUENCY_VERBS[row["change"]], **row
        )


def verdict(evidence: Evidence, study: Study, has_ranking: bool) -> list[str]:
    """The answer in a sentence, and then what bears it out."""
    main = main_comparison(evidence)
    if main is None:
        return [*_without_a_rank(evidence, study, has_ranking), *_frequency(evidence), *_turns(evidence, False)]
    return [
        _answer(evidence, main),
        *(_meanings(meaning_of(evidence, main)) if passes(main) or main["q_value"] is None else ()),
        *_turns(evidence, passes(main)),
        *_comparisons(_headline(evidence), study),
        *_senses_alone(evidence, main),
        *_other_causes(evidence, main),
        *(["You chose to keep it in the list."] if main["verdict"] == "keep" else ()),
        *_frequency(evidence),
    ]
