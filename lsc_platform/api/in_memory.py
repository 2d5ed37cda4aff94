"""Save a frame and settings as a study, which then opens in the CLI and in Dagster like any other."""

import filecmp
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit
from pydantic import ValidationError

from lsc_platform.corpus.survey import survey
from lsc_platform.errors import UserError
from lsc_platform.files.writing import atomic, put_in_place, scratch
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import REPLACEABLE, check_name, explained, study_files
from lsc_platform.study.schema import SENSE, Source, Study

_TEXTS = "run_study.parquet"
_SOURCE_KEYS = ("text_column", "date_column", "years", "where")


def _as_polars(texts: Any) -> pl.DataFrame:
    if isinstance(texts, pl.DataFrame | pl.LazyFrame):
        return texts.lazy().collect()
    if not hasattr(texts, "reset_index") or not hasattr(texts, "columns"):
        raise UserError(f"run_study takes a study's name or a Polars or pandas frame, and no {type(texts).__name__}.")
    levels = [name for name in texts.index.names if name is not None and name not in texts.columns]
    frame = (texts.reset_index(levels) if levels else texts).rename(columns=str)
    # A column of Python objects may mix numbers and text, which Arrow refuses.
    return pl.from_pandas(frame.astype({name: "string" for name, kind in frame.dtypes.items() if kind.kind == "O"}))


def _with_texts(settings: dict[str, Any], path: Path, folder: DataFolder) -> dict[str, Any]:
    """What the settings leave open is chosen as `lsc new` chooses it."""
    if "languages" in settings:
        raise UserError("languages: a frame is the one source. Give language and annotator instead.")
    source = {"format": "table", "path": str(path)} | {
        key: settings.pop(key) for key in _SOURCE_KEYS if key in settings
    }
    try:
        found = survey(Source.model_validate(source), folder)
    except UserError as error:
        raise UserError(str(error).replace(str(path), "The frame")) from None
    if sum(year is not None and words > 0 for year, words in found.words.items()) < 2:
        raise UserError("The frame needs texts of two or more years. Give each row a text, and a date or a year.")
    language = settings.pop("language", None) or found.language
    own = {"sources": [source], "annotator": settings.pop("annotator", None) or found.annotators(language)[0]}
    if "author_column" in settings:
        own["author_column"] = settings.pop("author_column")
    routes = {"sgns": {"dimensions": found.dimensions}, "contextual": {"model": SENSE}}
    chosen = {"periods": settings.get("periods") or found.halves(), "languages": {language: own}}
    names_a_route = any(settings.get(route) is not None for route in routes)
    return chosen | ({} if names_a_route else routes) | settings


def save_study(name: str, folder: DataFolder, texts: Any, settings: dict[str, Any]) -> None:
    """Nothing is changed unless all is valid."""
    check_name(name)
    existing, target = study_files(folder).get(name), folder.root / "raw" / name / _TEXTS
    if existing and not existing.read_bytes().startswith(REPLACEABLE.encode()):
        raise UserError(f"The study {name} has a file of its own, {existing}. Choose another name, or edit that.")
    with scratch(folder.root, target.suffix) as saved:
        try:
            if texts is not None:
                _as_polars(texts).rechunk().write_parquet(saved)
                settings = _with_texts(dict(settings), saved, folder)
                (language,) = settings["languages"].values()
                language["sources"][0]["path"] = target.relative_to(folder.root).as_posix()
            study = Study.model_validate({**_plain(settings), "name": name})
        except ValidationError as error:
            raise explained(error, "run_study") from None
        if texts is not None and not (target.exists() and filecmp.cmp(saved, target, shallow=False)):
            target.parent.mkdir(parents=True, exist_ok=True)
            put_in_place(saved, target)
    written = study.model_dump(exclude={"name"}, exclude_unset=True, exclude_none=True)
    with atomic(folder.studies / f"{name}.toml") as path:
        path.write_bytes((REPLACEABLE + tomlkit.dumps(written)).encode())


def _plain(value: Any) -> Any:
    """With paths as strings, as a study file has them."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Path) else value
