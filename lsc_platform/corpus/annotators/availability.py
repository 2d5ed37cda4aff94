"""Which annotators are installed, and in which release, without loading them."""

import json
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from lsc_platform.corpus.annotators.segmenters import SEGMENTERS, UNSEGMENTED
from lsc_platform.corpus.dictionary import dictionary_code
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest, file_digest
from lsc_platform.files.writing import files_under
from lsc_platform.study.languages import kindred

_LOOKUP_PACKAGES = ("simplemma", "wordfreq", "lemminflect", "spacy-lookups-data")
# Best for the time they take first. The transformer pipelines are too slow to be picked unasked.
_PIPELINE_SIZES = ("md", "lg", "sm")


def best_annotator(language: str) -> str:
    """An installed spaCy pipeline, else the dictionaries, else each form as its own lemma."""
    installed = {entry.name for entry in metadata.entry_points(group="spacy_models")}
    codes = [language] if language == "sr" else kindred(language)  # the Croatian pipeline reads no Cyrillic
    names = (f"{code}_core_{kind}_{size}" for code in codes for size in _PIPELINE_SIZES for kind in ("web", "news"))
    if pipeline := next((name for name in names if name in installed), None):
        return pipeline
    if language in UNSEGMENTED:
        raise UserError(
            f'"{language}" is written without spaces, and we have no segmenter for it. Put spaces between its words '
            "with a tool for the language and give --format lines, or install a spaCy pipeline for it."
        )
    annotator = "lookup" if language in SEGMENTERS or dictionary_code(language) else "blank:xx"
    annotator_release(annotator, language)  # refuses a segmenter that is not installed
    return annotator


def annotator_release(name: str, language: str) -> str:
    """A string that changes when the annotator's output may."""
    if language in SEGMENTERS and name in ("lookup", "blank:xx"):
        return f"{name} ({_releases(SEGMENTERS[language].packages, language)})"
    if name == "lookup":
        if not dictionary_code(language):
            raise UserError(
                f'The lookup annotator has no dictionary for "{language}". Name a spaCy pipeline as the '
                'annotator, or "blank:xx" to take each word form as its own lemma.'
            )
        return f"lookup ({_releases(_LOOKUP_PACKAGES, language)})"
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


def _releases(packages: tuple[str, ...], language: str) -> str:
    try:
        return ", ".join(f"{package} {metadata.version(package)}" for package in packages)
    except metadata.PackageNotFoundError:
        raise UserError(
            f'Finding the words of "{language}" takes a library that is missing. Run: pip install {" ".join(packages)}'
        ) from None


def _package_folder(name: str) -> Path:
    spec = find_spec(name) if name.isidentifier() else None
    return Path(spec.origin).parent if spec and spec.origin else Path(name)
