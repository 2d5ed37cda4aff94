"""The code location that `workspace.yaml` and `lsc ui` load."""

from lsc_platform.defs.studies import build_definitions
from lsc_platform.study.folder import DataFolder

defs = build_definitions(DataFolder.locate())
