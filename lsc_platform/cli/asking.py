"""The commands that ask about a study's results, with their arguments and help."""

import gc
from pathlib import Path
from typing import Annotated, Literal

import typer

from lsc_platform.cli.options import StudyName
from lsc_platform.study.folder import DataFolder

Language = Annotated[str | None, typer.Option(help="Default: the one where it is commonest.")]
Where = Annotated[list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="May be repeated.")]


def word(
    study: StudyName,
    word: Annotated[
        str, typer.Argument(help='A lemma such as spirit, a word such as spirit_noun, or a "whole phrase".')
    ],
    language: Language = None,
    by: Annotated[Literal["year", "decade"] | None, typer.Option(help="The timeline's step.")] = None,
) -> None:
    """Show any word's scores, timeline, senses and sentences."""
    from lsc_platform.compute.processes import collect_garbage_seldom

    collect_garbage_seldom()
    from lsc_platform.api import Results
    from lsc_platform.cli.word import print_word
    from lsc_platform.defs.planner import Planner

    print_word(Results.of(Planner.load(study, DataFolder.locate())), word, language, by)


def search(
    study: StudyName,
    query: Annotated[str, typer.Argument(help='A lemma, a form, or a "whole phrase". * and ? are wildcards.')],
    language: Language = None,
    match: Annotated[Literal["any", "form", "lemma"], typer.Option(help="What the query's words are.")] = "any",
    period: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    years: Annotated[str | None, typer.Option(help="Such as 1975, or 1946-1960.")] = None,
    where: Where = None,
    sense: Annotated[str | None, typer.Option(help="Its number or name, as lsc word shows it.")] = None,
    collocates: Annotated[bool, typer.Option("--collocates", help="Show the words near it instead.")] = False,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Collocates by this, not by period.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Lines to give. Default: 30 on screen, else all.")] = None,
    csv: Annotated[Path | None, typer.Option(dir_okay=False, help="Save to this new file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Find every sentence with a word, phrase or wildcard, or its collocates."""
    gc.disable()  # most of a search's time goes to imports, which leave no garbage
    from lsc_platform.cli import search as searching
    from lsc_platform.concordance.queries import Filters

    folder, filters = DataFolder.locate(), Filters.given(period, years, _conditions(where))
    found = searching.find(study, folder, language, query, match, filters, sense)
    wants_collocates = collocates or by is not None
    if csv or as_json:
        searching.write(found.collocates(by) if wants_collocates else found.lines(limit), csv, as_json)
    elif wants_collocates:
        searching.print_collocates(found, query, by, limit)
    else:
        searching.print_lines(found, query, limit)


def show(
    study: StudyName,
    table: Annotated[str | None, typer.Argument(help="Such as change_points. Default: list them.")] = None,
    where: Where = None,
    limit: Annotated[int, typer.Option(min=1, help="Rows to show.")] = 20,
) -> None:
    """Show the first rows of a result table."""
    from lsc_platform.api import Results
    from lsc_platform.cli.show import print_result
    from lsc_platform.defs.planner import Planner

    print_result(Results.of(Planner.load(study, DataFolder.locate())), table, _conditions(where), limit)


def _conditions(given: list[str] | None) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for condition in given or []:
        column, equals, value = condition.partition("=")
        if not equals:
            raise typer.BadParameter(f'"{condition}" lacks a value. Write it like party=Labour.', param_hint="--where")
        values.setdefault(column.strip(), []).append(value)
    return values
