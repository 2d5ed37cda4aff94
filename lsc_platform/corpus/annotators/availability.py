"""Whether an annotator is installed, and which release it is, without loading it."""

import json
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from lsc_platform.errors import UserError
from lsc_platform.runtime.files import digest, file_digest, files_under


def has_dictionary(language: str) -> bool:
    return any(_package_folder("simplemma").glob(f"strategies/dictionaries/data/{language}.*"))


def annotator_release(name: str, language: str) -> str:
    """A string that changes when the annotator's output may."""
    if name == "lookup":
        if not has_dictionary(language):
            raise UserError(
                f'The lookup annotator has no dictionary for "{language}". Name a spaCy pipeline as the '
                'annotator, or "blank:xx" to take each word form as its own lemma.'
            )
        return f"simplemma {metadata.version('simplemma')}"
    if name.startswith("blank:"):
        return name
    folder = Path(name) if Path(name).is_absolute() else _package_folder(name)
    if not (folder / "meta.json").is_file():
        raise UserError(f"The spaCy pipeline {name} is not installed. Run: python -m spacy download {name}")
    about = json.loads((folder / "meta.json").read_bytes())
    release = f"{about['lang']}_{about['name']} {about['version']}"
    if Path(name).is_absolute():  # people retrain their own pipelines without a new version number
        release += f" {digest([file_digest(path) for path in files_under(folder)])}"
    return release


def _package_folder(name: str) -> Path:
    spec = find_spec(name) if name.isidentifier() else None
    return Path(spec.origin).parent if spec and spec.origin else Path(name)
