"""What an archive holds, and where."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from lsc_platform.contextual.checkpoints import Precision
from lsc_platform.corpus.manifest import fetching_advice
from lsc_platform.corpus.sources import list_files
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study

MANIFEST, STUDY_FILE, CHECKSUMS = "manifest.json", "study.toml", "corpus-checksums.csv"
ANNOTATIONS, INPUTS, TABLES = "annotations", "inputs", "tables"
# The settings that may name a small file of the user's, which travels with the study.
_SIDE_FILES = {
    "": ("phrases",),
    "contextual": ("targets",),
    "etymology": ("table", "labelled", "cognates"),
}
# Those that may name a model or gold data, which stay where they are.
_LARGE_FILES = {"contextual": ("model",), "gold": ("words", "dwug", "wic")}
Settings = dict[str, Any]


class Encoder(BaseModel):
    model: str
    revision: str | None  # on the hub
    content: list[str]  # the digests of its own files
    precision: Precision | None


class Manifest(BaseModel):
    format: Literal[1] = 1
    study: str
    versions: dict[str, str]  # of Python, the platform and its libraries, and each language's annotator
    encoder: Encoder | None
    inputs: dict[str, str]  # for a path in the study file, its copy in the archive
    files: dict[str, str]  # the SHA-256 of every other file


def sha256(*paths: Path) -> str:
    """Of the files' bytes, one after another."""
    found = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: found)
    return found.hexdigest()


def sources_in(settings: Settings) -> list[Settings]:
    return [source for language in settings["languages"].values() for source in language["sources"]]


def _named(settings: Settings, keys: dict[str, tuple[str, ...]]) -> list[tuple[Settings, str]]:
    tables = ((settings.get(name) or {} if name else settings, names) for name, names in keys.items())
    return [(table, key) for table, names in tables for key in names if isinstance(table.get(key), str)]


def side_files(settings: Settings) -> list[tuple[Settings, str]]:
    """Each table of the settings, with its key, that names a list or a metadata table."""
    return _named(settings, _SIDE_FILES) + [
        (source, "metadata") for source in sources_in(settings) if source.get("metadata")
    ]


def large_files(settings: Settings) -> list[tuple[Settings, str]]:
    """Likewise for what may be a path to a model or to gold data, and may also be a name."""
    languages = settings["languages"].values()
    annotators = [
        (language, key) for language in languages for key in ("annotator", "fallback_annotator") if language.get(key)
    ]
    return _named(settings, _LARGE_FILES) + annotators


def corpus_checksums(study: Study, folder: DataFolder) -> Iterator[tuple[str, str, str, str]]:
    """The language, its source's number, the name and the SHA-256 of each file of texts."""
    for code, language in study.languages.items():
        for number, source in enumerate(language.sources, 1):
            for file in list_files(source, folder, fetching_advice(study, source)):
                yield code, str(number), file.name, sha256(*file.paths)
