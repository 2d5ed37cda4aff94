"""Serve a study's explorer on loopback."""

import socket
import threading
import webbrowser

import uvicorn

from lsc_platform.errors import UserError
from lsc_platform.explorer.app import explorer
from lsc_platform.explorer.site import Site
from lsc_platform.report.server import HOST
from lsc_platform.study.folder import DataFolder

USUAL_PORT = 3001


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError:
        if port is not None:
            raise UserError(f"Port {port} is in use. Choose another with --port, or leave that out.") from None
        return socket.create_server((HOST, 0))


def explore(study: str, folder: DataFolder, port: int | None, opens_browser: bool) -> None:
    site = Site(study, folder)
    with _listening(port) as listening:
        address = f"http://{HOST}:{listening.getsockname()[1]}/"
        print(f"Exploring {study} at {address} (stop it with Ctrl-C)", flush=True)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        settings = uvicorn.Config(explorer(site), log_level="warning", timeout_graceful_shutdown=2)
        uvicorn.Server(settings).run([listening])
