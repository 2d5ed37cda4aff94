"""Run a study and open its results from Python, without touching Dagster. See docs/python.md."""

from lsc_platform.api.results import Results
from lsc_platform.api.running import open_study, run_study
from lsc_platform.errors import OutdatedWarning, UserError
from lsc_platform.report.evidence import Evidence

__all__ = ["Evidence", "OutdatedWarning", "Results", "UserError", "open_study", "run_study"]
