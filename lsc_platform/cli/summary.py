"""What `lsc run` prints at its end."""

import polars as pl

from lsc_platform.cli.printing import print_table, say
from lsc_platform.defs.notices import notices
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.shown import Shown
from lsc_platform.follow_up.findings import ranking_with_findings
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

_TOP_WORDS = 20


def print_summary(planner: Planner, until: str | None) -> None:
    planned = set(planner.lineage.with_upstream(planner.lineage.targets(until)))
    built = Artefacts(tuple(item for item in planner.current() if item.node in planned))
    for item in built.all("ranked_change"):
        _print_top(item.node.language or "", built.of(item.node.language or ""))
    if "ranked_change" not in built:
        for item in built.all("sgns_change"):
            top = (
                item.table()
                .filter(pl.min_horizontal("count_from", "count_to") >= planner.study.controls.min_count)
                .head(_TOP_WORDS)
            )
            print_table(
                f"Lowest raw SGNS cosine, {item.node.language}",
                ["word", "from", "to", "cosine"],
                top.select("word", "period_from", "period_to", "cosine_similarity").rows(),
            )
    print_failed_checks(built)
    for item in built:
        if advice := item.facts.get("next step"):
            say(f"\n{advice}", "dim")
    for note in [*Shown.of(planner.afresh()).caveats, *notices(planner)]:
        say(f"\n{note}", "yellow")
    results = planner.folder.results(planner.study.name)
    say(f"\nResults: {results}" if built.results() else f"\n{until} is current; it has no result table.")
    if "report" in built:
        say(f"Report:  {results / 'report.html'}")


def print_failed_checks(artefacts: Artefacts) -> None:
    rows = [(str(node), check.finding) for node, check in artefacts.failed_checks()]
    print_table("Checks that failed", ["asset", "finding"], rows)


def _print_top(language: str, own: Artefacts) -> None:
    ranked, points = ranking_with_findings(own), own.result("change_points")
    if ranked.is_empty():
        return
    earlier, later = ranked.select(*PAIR).row(0)
    shown = ranked.filter(~pl.col("set_apart"), method="consensus", period_from=earlier, period_to=later).head(
        _TOP_WORDS
    )
    if points is not None:
        turns = points.unique("word", keep="first").select("word", pl.col("year").cast(pl.String))
        shown = shown.join(turns, on="word", how="left", maintain_order="left")
    is_tested = ranked["q_value"].is_not_null().any()
    found = {"q_value": "q", "moved": "what moved", "year": "when", "explained_by": "explained by"}
    found = {name: title for name, title in found.items() if name in shown and shown[name].count()}
    columns = {"rank": "", "word": "word", "score": "size", **found, "count_from": earlier, "count_to": later}
    title = f"Most changed in {language}, {earlier} to {later}" + ("" if is_tested else " (not tested against chance)")
    print_table(title, list(columns.values()), shown.select(list(columns)).rows())
