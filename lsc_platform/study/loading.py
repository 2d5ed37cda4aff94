"""Find study files and presets, and turn their faults into messages with a remedy."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lsc_platform.errors import UserError
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

REPLACEABLE = "# Written by run_study, which replaces it. Remove this line to keep it as your own.\n"
PRESETS = Path(__file__).parent / "presets"


def study_files(folder: DataFolder) -> dict[str, Path]:
    """Every study by name. A file in `studies/` hides the preset of the same name."""
    paths = [*sorted(PRESETS.glob("*.toml")), *sorted(folder.studies.glob("[!.]*.toml"))]
    return {path.stem: path for path in paths}


def load_study(name: str, folder: DataFolder) -> Study:
    files = study_files(folder)
    if name not in files:
        raise UserError(
            f'There is no study "{name}" in {folder.studies}. '
            f"Choose one of {', '.join(files)}, or make it with: lsc new {name}"
        )
    return read_study(files[name])


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        raise UserError(f'"{name}" cannot name a study. Use only letters a to z, digits, "-" and "_".')


def read_study(path: Path) -> Study:
    try:
        check_name(path.stem)
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if "name" in settings:
            raise UserError("name: a study is named after its file. Remove this key.")
        return Study.model_validate({**settings, "name": path.stem})
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text. Save the file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}. Mend the TOML there; text goes in double quotes.") from None
    except ValidationError as error:
        raise explained(error, path) from None


def explained(error: ValidationError, where: Path | str) -> UserError:
    return UserError("\n".join(f"{where}: {_explain(fault)}" for fault in error.errors()))


def _explain(fault: ErrorDetails) -> str:
    key = ".".join(str(part) for part in fault["loc"] if part != "[key]")
    if fault["type"] == "extra_forbidden":
        known = _keys_beside(fault["loc"])
        close = get_close_matches(str(fault["loc"][-1]), known, n=1)
        remedy = f'Did you mean "{close[0]}"?' if close else f"Remove it, or use one of: {', '.join(known)}."
        return f"{key}: unknown key. {remedy}"
    if fault["type"] == "missing":
        return f"{key}: this key is required. Add it."
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}.".removeprefix(": ")
    return f"{key}: {fault['msg']}. Change {fault['input']!r}."


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    model: type[BaseModel] = Study
    for part in location[:-1]:
        if part in model.model_fields:
            model = _model_within(model.model_fields[str(part)].annotation) or model
    return [key for key in model.model_fields if key != "name"]


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)
