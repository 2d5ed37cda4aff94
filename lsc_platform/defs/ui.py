"""`lsc ui`: Dagster's UI and daemon, and a companion process that serves reports and reloads definitions."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from filelock import Timeout

from lsc_platform.compute.processes import follow_parent
from lsc_platform.corpus.manifest import absent_data
from lsc_platform.errors import UserError
from lsc_platform.files.writing import files_under
from lsc_platform.report.server import ADDRESS_VARIABLE, HOST, serve_reports
from lsc_platform.store.store import Store
from lsc_platform.store.watching import stamp
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import read_study, study_files

# What Dagster says of its own internals at every start.
_OWN_WARNINGS = "ignore:Function `dev_command` is superseded,ignore:Parameter `owners`"
_PACKAGE = Path(__file__).parents[1]
_SECONDS_BETWEEN_LOOKS = 2


def serve_ui(folder: DataFolder, port: int, definitions: Path | None) -> NoReturn:
    """Become `dagster dev`, on loopback, with this data folder's instance."""
    from lsc_platform.defs.driver.liveness import close_dead_runs
    from lsc_platform.defs.instance import open_instance

    _require_free(folder, port)
    reports = socket.create_server((HOST, 0))
    environment = os.environ | {
        "DAGSTER_HOME": str(folder.dagster_home),
        "LSC_DATA": str(folder.root),
        ADDRESS_VARIABLE: f"http://{HOST}:{reports.getsockname()[1]}",
    }
    environment.setdefault("PYTHONWARNINGS", _OWN_WARNINGS)
    reports.close()
    companion = [
        sys.executable,
        "-m",
        __name__,
        str(os.getpid()),
        str(port),
        *([str(definitions)] if definitions else []),
    ]
    subprocess.Popen(companion, env=environment)
    with open_instance(folder) as instance:
        close_dead_runs(instance, Store(folder))
    options = [
        "-w",
        str(_write_workspace(folder, definitions)),
        "--host",
        HOST,
        "--port",
        str(port),
        "--log-level",
        "warning",
    ]
    print(f"Dagster is starting at http://{HOST}:{port} (stop it with Ctrl-C)", flush=True)
    os.execve(sys.executable, [sys.executable, "-m", "dagster", "dev", *options], environment)


def _require_free(folder: DataFolder, port: int) -> None:
    try:
        with Store(folder).lock("ui", str(port)).acquire(timeout=0):  # held from before the port is
            socket.create_server((HOST, port)).close()
    except Timeout, OSError:
        raise UserError(
            f"Port {port} is in use. If that is lsc ui, open http://{HOST}:{port}. If not, choose another with --port."
        ) from None


def _write_workspace(folder: DataFolder, definitions: Path | None) -> Path:
    from lsc_platform.defs.keys import CODE_LOCATION

    location: dict[str, dict[str, str]] = {"python_module": {"module_name": "lsc_platform.definitions"}}
    if definitions:
        target = {"relative_path": str(definitions), "working_directory": str(definitions.parent), "attribute": "defs"}
        location = {"python_file": target}
    named = {kind: target | {"location_name": CODE_LOCATION} for kind, target in location.items()}
    path = folder.dagster_home / "workspace.yaml"
    path.write_text(json.dumps({"load_from": [named]}), encoding="utf-8")  # JSON is YAML
    return path


def _definitions_state(folder: DataFolder, own_files: list[Path]) -> list[object]:
    """All that the definitions are made from. Code versions are read when they load, so a change needs a reload."""
    code = [path for path in files_under(_PACKAGE) if "__pycache__" not in path.parts]
    state: list[object] = []
    for path in (*code, *own_files, *study_files(folder).values()):
        with suppress(OSError):  # an editor is replacing it
            state.append((path, stamp(path)))
    for path in study_files(folder).values():
        with suppress(UserError, OSError):
            state.append(absent_data(read_study(path), folder))
    return state


def _reload_on_change(folder: DataFolder, port: int, own_files: list[Path]) -> NoReturn:
    query = json.dumps({"query": "mutation { reloadWorkspace { __typename } }"}).encode()
    request = urllib.request.Request(f"http://{HOST}:{port}/graphql", query, {"Content-Type": "application/json"})
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    loaded = _definitions_state(folder, own_files)
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        if (state := _definitions_state(folder, own_files)) != loaded:
            with suppress(OSError):  # Dagster is not up yet, so we try again
                without_proxy.open(request, timeout=120).close()
                loaded = state


def _accompany(parent: str, port: str, *own_files: str) -> None:
    follow_parent(int(parent))
    folder = DataFolder.locate()
    with Store(folder).lock("ui", port):
        threading.Thread(target=serve_reports, args=(folder, os.environ[ADDRESS_VARIABLE]), daemon=True).start()
        _reload_on_change(folder, int(port), list(map(Path, own_files)))


if __name__ == "__main__":
    _accompany(*sys.argv[1:])
