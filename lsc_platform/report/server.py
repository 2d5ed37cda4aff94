"""Serve each study's report on loopback. A browser follows no link from Dagster's pages to a file on disk."""

import re
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from lsc_platform.study.folder import DataFolder

HOST = "127.0.0.1"
ADDRESS_VARIABLE = "LSC_REPORTS"
_REPORT = re.compile(r"/([A-Za-z0-9][\w-]*)/report\.html", re.ASCII)


def report_address(server: str, study: str) -> str:
    return f"{server}/{study}/report.html"


class _ReportHandler(BaseHTTPRequestHandler):
    def __init__(self, folder: DataFolder, host: str, *arguments: Any) -> None:
        self._folder, self._host = folder, host
        super().__init__(*arguments)

    def do_GET(self) -> None:
        asked = _REPORT.fullmatch(self.path)
        if not asked or self.headers["Host"] != self._host:  # another site's name may be made to point here
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        try:
            page = (self._folder.results(asked[1]) / "report.html").read_bytes()
        except FileNotFoundError:
            advice = f"The report of {asked[1]} is not built yet, or was withdrawn as outdated. Run: lsc run {asked[1]}"
            self._send(HTTPStatus.NOT_FOUND, "text/plain", advice.encode())
        else:
            self._send(HTTPStatus.OK, "text/html", page)

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: Any) -> None:
        """The terminal is Dagster's."""


def serve_reports(folder: DataFolder, address: str) -> None:
    parts = urlsplit(address)
    ThreadingHTTPServer((HOST, parts.port or 0), partial(_ReportHandler, folder, parts.netloc)).serve_forever()
