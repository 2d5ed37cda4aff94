"""Make and run the throw-away studies that benchmarks need. Their names start with `bench-`."""

import tomlkit

from lsc_platform.api import run_study
from lsc_platform.defs.planner import Planner
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import load_study

FOLDER = DataFolder.locate()


def work_folder(name):
    path = FOLDER.root / "benchmarks" / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def settings_of(preset, language):
    """A preset's settings for one language, without what needs the others."""
    settings = load_study(preset, FOLDER).model_dump(exclude_none=True, exclude={"name", "etymology", "downloads"})
    return settings | {"languages": {language: settings["languages"][language]}}


def write_study(name, settings):
    FOLDER.studies.mkdir(parents=True, exist_ok=True)
    (FOLDER.studies / f"bench-{name}.toml").write_text(tomlkit.dumps(settings | {"schedule": ""}), encoding="utf-8")
    return f"bench-{name}"


def run(name, settings, until):
    """Run a study, and return its results and its stored artefacts."""
    study = write_study(name, settings)
    return run_study(study, until=until), Planner.load(study, FOLDER).latest()
