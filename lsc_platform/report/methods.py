"""A study's methods as text for a paper, with the works that this text cites."""

import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import PurePath
from typing import Self

from babel import Locale

from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.ranking.consensus import contextual_leads
from lsc_platform.report.references import REFERENCES, Reference, in_a_series
from lsc_platform.report.templating import templates
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.folder import PACKAGE_PREFIX
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Study

_COMMON_FOLDER = re.compile(r"(?i)level\d|data|raw|corpus|texts?|txt|xml|tei|speeches|/")


def language_name(language: str) -> str:
    """In English, or else its code. A suffix is kept, as it tells two of a study's languages apart."""
    name = Locale("en").languages.get(base_code(language))
    if name is None:
        return language
    return str(name) if language == base_code(language) else f"{name} ({language})"


def library_versions(study: Study) -> dict[str, str]:
    names = ["lsc-platform", "polars", "numpy", "scipy", "scikit-learn"]
    annotators = {language.annotator_in_use for language in study.languages.values()} - {None}
    names += ["simplemma"] if "lookup" in annotators else []
    names += ["spacy"] if annotators - {"lookup"} else []
    names += [study.sgns.trainer] if study.sgns else []
    names += ["torch", "transformers"] if study.contextual else []
    return {name: metadata.version(name) for name in names}


def _corpus_name(path: str) -> str:
    """The last part of its path that not every corpus may have, if there is one."""
    parts = PurePath(path.removeprefix(PACKAGE_PREFIX)).parts
    if "raw" in parts:
        parts = parts[parts.index("raw") :]
    return next((part for part in reversed(parts[-3:]) if not _COMMON_FOLDER.fullmatch(part)), "")


@dataclass(frozen=True)
class Methods:
    paragraphs: list[str]
    references: dict[str, Reference]

    @classmethod
    def of(cls, study: Study, artefacts: Artefacts) -> Self:
        used: dict[str, Reference] = {}

        def cite(key: str, as_subject: bool = False) -> str:
            work = used[key] = REFERENCES[key]
            return f"{work.names} ({work.year})" if as_subject else f"({work.names} {work.year})"

        environment = templates()
        environment.filters |= {"series": in_a_series, "corpus_name": _corpus_name}
        text = environment.get_template("methods.txt").render(
            study=study,
            artefacts=artefacts,
            results=artefacts.results(),
            cite=cite,
            contextual_leads=contextual_leads,
            language_name=language_name,
            version=metadata.version("lsc-platform"),
            significance=SIGNIFICANCE,
        )
        paragraphs = (" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
        return cls([paragraph for paragraph in paragraphs if paragraph], dict(sorted(used.items(), key=_by_author)))

    @property
    def text(self) -> str:
        return "\n\n".join([*self.paragraphs, "References", *map(str, self.references.values())]) + "\n"

    @property
    def bibtex(self) -> str:
        return "\n".join(work.bibtex(key) for key, work in self.references.items())


def _by_author(entry: tuple[str, Reference]) -> str:
    return entry[1].authors[0]
