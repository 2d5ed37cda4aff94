"""`lsc word`."""

from textwrap import shorten
from typing import Any, Literal

from rich.text import Text

from lsc_platform.api import Evidence, Results
from lsc_platform.cli.printing import plain, print_table, say
from lsc_platform.follow_up.sides import THE_REST
from lsc_platform.study.periods import Span


def _quotation(usage: dict[str, Any]) -> Text:
    source = ", ".join(filter(None, (usage["source"], usage["date"])))
    return (
        plain(usage["left"])
        + plain(f"[{usage['target']}]", "bold")
        + plain(usage["right"])
        + plain(f"\n{source}", "dim")
    )


def _between(row: dict[str, Any]) -> str:
    return f"{row['period_from']} to {row['period_to']}"


def _side(row: dict[str, Any]) -> str:
    return f"not {row['group']}" if row["side"] == THE_REST else str(row["side"])


def _print_timeline(found: Evidence) -> None:
    shares: dict[int, list[dict[str, Any]]] = {}
    for row in found.sense_timeline:
        shares.setdefault(row["year_from"], []).append(row)
    senses, rows = sorted({row["sense"] for row in found.sense_timeline}), []
    for row in found.frequency_timeline:
        own = shares.get(row["year_from"], [])
        rate = f"{row['per_million']:,.0f} ({row['per_million_low']:,.0f}-{row['per_million_high']:,.0f})"
        parts = [f"{each['share']:.0%} ({100 * each['share_low']:.0f}-{100 * each['share_high']:.0f})" for each in own]
        read = [own[0]["sampled"], *parts] if own else [None] * (len(senses) + 1)
        rows.append((Span(row["year_from"], row["year_to"]).label, row["count"], rate, *(read if senses else [])))
    header = ["years", "count", "per million", *(["read", *(f"sense {sense}" for sense in senses)] if senses else [])]
    print_table("Timeline, with 95% intervals", header, rows)


def _print_follow_ups(found: Evidence) -> None:
    print_table(
        "Is it only the mix of texts?",
        ["periods", "column", "finding", "share left"],
        [(_between(row), row["column"], row["finding"], row["kept"]) for row in found.confounds],
    )
    print_table(
        "Between groups, given time",
        ["group", "against", "method", "rank", "score", "q"],
        [
            tuple(row[key] for key in ("group", "other", "method", "rank", "score", "q_value"))
            for row in found.group_change
        ],
    )
    print_table(
        "Senses in each group",
        ["sense", "group", "share", "typical sentence"],
        [
            (
                row["sense"],
                _side(row),
                f"{row['share']:.0%} ({row['usages']})",
                shorten(row["typical_sentence"] or "", 240),
            )
            for row in found.group_senses
        ],
    )


def _print_verdict(results: Results, found: Evidence) -> None:
    for caveat in results.caveats:
        say(caveat, "yellow")
    say(found.verdict[0], "bold")
    for sentence in found.verdict[1:]:
        say(sentence)
    if failed := results.failed_checks:
        say(f"Read with care: {len(failed)} of the study's checks failed. See: lsc status {results.study.name}")


def print_word(results: Results, asked: str, language: str | None, by: Literal["year", "decade"] | None) -> None:
    (language, word), *others = results.find(asked, language)
    found, periods = results.word(word, language, by), results.study.periods
    say(f"{word} ({language})", "bold")
    _print_verdict(results, found)
    print_table("Flags", ["", ""], [(flag["flag"], flag["evidence"]) for flag in found.flags])
    print_table(
        "Scores",
        ["method", "periods", "rank", "score", "low", "high", "q"],
        [
            (
                row["method"],
                _between(row),
                *(row[key] for key in ("rank", "score", "score_low", "score_high", "q_value")),
            )
            for row in found.scores
        ],
    )
    print_table(
        "Raw measures",
        ["measure", "periods", "value"],
        [(row["measure"], _between(row), row["value"]) for row in found.raw_scores],
    )
    print_table(
        "Frequency",
        ["period", "count", "documents", "per million"],
        [tuple(row.values()) for row in found.frequencies],
    )
    _print_timeline(found)
    near = {period: [row["neighbour"] for row in found.neighbours if row["period"] == period] for period in periods}
    print_table(
        "Nearest neighbours",
        ["", ""],
        [(period, ", ".join(words)) for period, words in near.items() if words],
    )
    print_table(
        "Kind of change",
        ["periods", "senses", "q", "breadth"],
        [(_between(row), row["change"], row.get("q_value"), row["breadth"]) for row in found.sense_change],
    )
    for sense in sorted({row["sense"] for row in found.sense_shares}):
        shares = [row for row in found.sense_shares if row["sense"] == sense]
        name = f" ({shares[0]['name']})" if shares[0].get("name") else ""
        title = f"Sense {sense}{name}: " + ", ".join(f"{row['share']:.0%} in {row['period']}" for row in shares)
        quoted = [(row["period"], _quotation(row)) for row in found.sense_examples if row["sense"] == sense]
        print_table(title, ["", ""], quoted or [("", "No sentence surely has this sense.")])
    _print_follow_ups(found)
    origin = [("etymon", row["etymon"]) for row in found.etymology] + [
        (row["language"], row["cognate"]) for row in found.cognates
    ]
    print_table("Etymon and cognates", ["", ""], origin)
    print_table("Examples", ["", ""], [(row["period"], _quotation(row)) for row in found.examples])
    if others:
        say(f"\nAlso: {', '.join(f'{other} ({code})' for code, other in others)}")
