"""`lsc word`."""

from typing import Any

from rich.text import Text

from lsc_platform.api import Results
from lsc_platform.cli.printing import plain, print_table, say


def _quotation(usage: dict[str, Any]) -> Text:
    source = ", ".join(filter(None, (usage["document"], usage["date"])))
    return (
        plain(usage["left"])
        + plain(f"[{usage['target']}]", "bold")
        + plain(usage["right"])
        + plain(f"\n{source}", "dim")
    )


def _between(row: dict[str, Any]) -> str:
    return f"{row['period_from']} to {row['period_to']}"


def print_word(results: Results, asked: str, language: str | None) -> None:
    (language, word), *others = results.find(asked, language)
    found, periods = results.word(word, language), results.study.periods
    say(f"{word} ({language})", "bold")
    for caveat in results.caveats:
        say(caveat, "yellow")
    for score in found.scores:
        if (score["period_from"], score["period_to"]) == (periods[0], periods[-1]):
            say(score["reading"])
    if "ranked_change" not in results.tables:
        say(f"There is no current ranking. Run: lsc run {results.study.name}")
    elif not found.scores:
        say(
            f"There is too little data to rank it. That takes {results.study.controls.min_count} uses in each of two "
            "periods, and 20 such words."
        )
    if failed := results.failed_checks:
        say(f"Read with care: {len(failed)} of the study's checks failed. See: lsc status {results.study.name}")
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
        title = f"Sense {sense}: " + ", ".join(f"{row['share']:.0%} in {row['period']}" for row in shares)
        rows = [
            ("like", shares[0].get("substitutes")),
            ("near", shares[0]["context_words"]),
            *((row["period"], _quotation(row)) for row in found.sense_examples if row["sense"] == sense),
        ]
        print_table(title, ["", ""], [row for row in rows if row[1]])
    origin = [("etymon", row["etymon"]) for row in found.etymology] + [
        (row["language"], row["cognate"]) for row in found.cognates
    ]
    print_table("Etymon and cognates", ["", ""], origin)
    print_table("Examples", ["", ""], [(row["period"], _quotation(row)) for row in found.examples])
    if others:
        say(f"\nAlso: {', '.join(f'{other} ({code})' for code, other in others)}")
