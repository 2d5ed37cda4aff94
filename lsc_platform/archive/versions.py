"""The versions of all that a study's results depend on."""

import platform
from importlib import metadata

from lsc_platform.archive.contents import Encoder
from lsc_platform.contextual.settling import study_checkpoint
from lsc_platform.corpus.annotators.availability import annotator_release
from lsc_platform.store.code import code_version, library_version, reached_from
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Study

_EVERYTHING = "lsc_platform.defs.assets.report"  # it imports every asset


def versions_in_use(study: Study, folder: DataFolder) -> dict[str, str]:
    libraries = {name: library_version(name) for name in sorted(reached_from(_EVERYTHING)[1])}
    annotators = {
        f"annotator of {code}": annotator_release(folder.resolve_model(language.annotator_in_use), base_code(code))
        for code, language in study.languages.items()
        if language.annotator_in_use
    }
    return {
        "lsc-platform": metadata.version("lsc-platform"),
        "its code and libraries together": code_version(_EVERYTHING),
        "Python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        **{name: version for name, version in libraries.items() if version},
        **annotators,
    }


def encoder_in_use(study: Study, folder: DataFolder) -> Encoder | None:
    if not study.contextual:
        return None
    checkpoint = study_checkpoint(study, folder)
    content = [checkpoint.content, checkpoint.adapters and checkpoint.adapters.content]
    return Encoder(
        model="a folder" if checkpoint.content else checkpoint.location,
        revision=checkpoint.revision,
        content=[each for each in content if each],
        precision=checkpoint.precision,
    )
