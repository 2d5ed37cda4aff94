"""Run a study, or open what it has produced."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsc_platform.api.results import Results
from lsc_platform.compute.workers import Device
from lsc_platform.defs.notices import notices
from lsc_platform.defs.planner import Planner
from lsc_platform.errors import OutdatedWarning
from lsc_platform.study.folder import DataFolder

_UNNAMED = "notebook"


def open_study(name: str, data: Path | str | None = None) -> Results:
    """What the study's last runs produced. `data` is the data folder: by default LSC_DATA, or ./data."""
    return _with_warnings(Results.of(Planner.load(name, DataFolder.locate(data))))


def run_study(
    name: Any = _UNNAMED,
    data: Path | str | None = None,
    *,
    texts: Any = None,
    settings: Mapping[str, Any] | None = None,
    until: str | None = None,
    device: Device | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    **more_settings: Any,
) -> Results:
    """Do what `lsc run` does: compute what is not current, show progress, and record it in Dagster.

    `texts` is a Polars or pandas frame with a row for each document, and `settings` has the keys of a study file,
    which may also be given by name. They are saved as the study `name`. Either may come in the name's place.
    """
    from lsc_platform.api.in_memory import save_study
    from lsc_platform.defs.instance import run_now

    folder, given = DataFolder.locate(data), {**(settings or {}), **more_settings}
    if isinstance(name, Mapping):
        name, given = _UNNAMED, {**name, **given}
    elif not isinstance(name, str):
        name, texts = _UNNAMED, name
    if given or texts is not None:
        name = given.pop("name", name)
        save_study(name, folder, texts, given)
    planner = Planner.load(name, folder)
    run_now(planner, until, device, workers, cluster)
    for notice in notices(planner):
        warnings.warn(notice, stacklevel=2)
    return _with_warnings(Results.of(planner.afresh()))


def _with_warnings(results: Results) -> Results:
    for caveat in results.caveats:
        warnings.warn(caveat, OutdatedWarning, stacklevel=3)
    return results
