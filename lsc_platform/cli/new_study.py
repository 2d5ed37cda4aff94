"""`lsc new`."""

from collections import Counter
from pathlib import Path
from string import Template
from typing import Any

import loky
import polars as pl
import tomlkit
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from lsc_platform.cli.printing import print_table, say
from lsc_platform.contextual.forecast import forecast
from lsc_platform.corpus.annotators.availability import best_annotator
from lsc_platform.corpus.quality import garbled_characters
from lsc_platform.corpus.survey import Survey, find_metadata, guess_format, survey
from lsc_platform.errors import UserError
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.languages import base_code
from lsc_platform.study.loading import PRESETS, REPLACEABLE, check_name, read_study, study_files
from lsc_platform.study.periods import Span
from lsc_platform.study.schema import Source, Timeline


def create_study(
    folder: DataFolder,
    name: str,
    corpus: Path | None,
    start: str | None,
    language: str | None,
    metadata: Path | None,
    given: dict[str, Any],
) -> None:
    check_name(name)
    target, known = folder.studies / f"{name}.toml", study_files(folder)
    if target.exists():
        raise UserError(f"{target} exists already. Edit it, or choose another name.")
    if start and corpus:
        raise UserError("Give either a corpus's path or --from, not both.")
    if start in known:
        if given or language or metadata:
            raise UserError(f"--from {start} copies a study, and takes no other options. Edit the copy instead.")
        text = known[start].read_text(encoding="utf-8").removeprefix(REPLACEABLE)
    elif start and not _located(Path(start), folder).exists():
        raise UserError(f'--from: "{start}" is neither a study ({", ".join(known)}) nor a path.')
    elif path := corpus or start:
        text = _propose(folder, _located(Path(path), folder), language, metadata, given)
    else:
        source = {"format": "text", "path": f"raw/{name}"} | given
        code = language or "en"
        text = _fill(["1800-1899", "1900-1999"], code, source, best_annotator(base_code(code)), None, 300)
        say(f"Put your texts in {folder.root / 'raw' / name}, each with its year in its name, and set the periods.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("x", encoding="utf-8") as file:
        file.write(text)
    try:
        study = read_study(target)
    except UserError as error:
        target.unlink()
        raise UserError(f"{error}\nNo study was written.") from None
    say(f"\nWrote {target}, with the periods {', '.join(study.periods)}. Edit it as you like, then: lsc run {name}")


def _option_fault(fault: ErrorDetails) -> str:
    options = [f"--{key}".replace("_", "-") for key in fault["loc"][:1]]
    return ": ".join([*options, fault["msg"].removeprefix("Value error, ")])


def _located(path: Path, folder: DataFolder) -> Path:
    """A path as typed in the shell, or else as a study file would have it."""
    return path.absolute() if path.exists() or not folder.resolve(str(path)).exists() else folder.resolve(str(path))


def _relative(path: Path, folder: DataFolder) -> str:
    return (path.relative_to(folder.root) if path.is_relative_to(folder.root) else path).as_posix()


def _propose(folder: DataFolder, path: Path, language: str | None, metadata: Path | None, given: dict[str, Any]) -> str:
    settings: dict[str, Any] = {
        "format": given.get("format") or guess_format(path),
        "path": _relative(path, folder),
    } | given
    if metadata:
        settings["metadata"] = _relative(_located(metadata, folder), folder)
    try:
        source = Source.model_validate(settings)
    except ValidationError as error:
        raise UserError("; ".join(map(_option_fault, error.errors()))) from None
    if not metadata and (table := find_metadata(path, source)):
        settings["metadata"] = _relative(table, folder)
    try:
        found = survey(Source.model_validate(settings), folder)
    except UserError as error:
        raise UserError(
            f"{error}\nNo study was written. lsc new takes a source's settings as options, "
            "such as --encoding cp1252, --text-column body or --columns word,pos,lemma."
        ) from None
    _print_decades(found)
    if garbled := garbled_characters(pl.Series(found.samples, dtype=pl.String)):
        say(f"\n{garbled:,} characters of a sample look wrongly decoded. If the texts are not UTF-8, give --encoding.")
    periods, language = found.halves(), language or found.language
    annotator, fallback = found.annotators(language)
    say(f"\nFormat: {source.format}. Language: {language}. Annotator: {annotator}.")
    say(forecast([found.words.total() // len(periods)] * len(periods), loky.cpu_count(), Timeline().leaders))
    return _fill(periods, language, settings, annotator, fallback, found.dimensions)


def _print_decades(found: Survey) -> None:
    documents, words = Counter[int | None](), Counter[int | None]()
    for year in found.words:
        decade = None if year is None else year // 10 * 10
        documents[decade] += found.documents[year]
        words[decade] += found.words[year]
    rows = [
        (
            "undated" if decade is None else Span(decade, decade + 9).label,
            documents[decade],
            words[decade],
            "█" * round(30 * words[decade] / max(words.values())),
        )
        for decade in sorted(filter(words.get, words), key=lambda decade: (decade is None, decade))
    ]
    print_table("The corpus by decade", ["decade", "documents", "words", ""], rows)


def _fill(
    periods: list[str],
    language: str,
    source: dict[str, Any],
    annotator: str,
    fallback: str | None,
    dimensions: int,
) -> str:
    inline = tomlkit.inline_table()
    inline.update(source)
    return Template(PRESETS.with_name("template.toml").read_text(encoding="utf-8")).substitute(
        periods=tomlkit.item(periods).as_string(),
        language=tomlkit.key(language).as_string(),
        source=inline.as_string(),
        annotator=f'"{annotator}"',
        fallback=f'fallback_annotator = "{fallback}" # for text without lemmas of its own\n' if fallback else "",
        dimensions=dimensions,
    )
