"""`lsc fetch` against a server on loopback."""

import io
import shutil
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lsc_platform.corpus.fetching import fetch
from lsc_platform.errors import UserError


@pytest.fixture
def served(site):
    site.write("made/corpus-abc123/1850.txt", "Some text.")
    shutil.make_archive(site.root / "www/corpus", "zip", site.root / "made")
    site.requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            site.requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site.root / "www")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def run(file, annotator="lookup", **settings):
            download = {"url": f"http://127.0.0.1:{server.server_port}/{file}", "path": "raw/en"} | settings
            site.study(
                downloads=[download],
                languages={"en": {"sources": [{"format": "text", "path": "raw/en"}], "annotator": annotator}},
            )
            return list(fetch(site.planner().study, site.folder))

        yield run
        server.shutdown()


def test_a_corpus_is_fetched_once_and_never_overwritten(site, served):
    served("corpus.zip")
    assert (site.root / "raw/en/1850.txt").read_text() == "Some text."
    site.write("raw/en/1850.txt", "My correction.")
    assert "raw/en is already there." in site.lsc("fetch", "study")
    assert (site.requests, (site.root / "raw/en/1850.txt").read_text()) == (["/corpus.zip"], "My correction.")


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [("gone.zip", {}, "404"), ("corpus.zip", {"sha256": "0" * 64}, "does not match")],
)
def test_a_failed_download_leaves_nothing(site, served, file, settings, message):
    with pytest.raises(UserError, match=f"(?s){message}.*get it by hand"):
        served(file, **settings)
    assert not (site.root / "raw/en").exists()


def test_an_archive_stays_inside_its_folder(site, served):
    with tarfile.open(site.root / "www/evil.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo("../../../escaped.txt"), io.BytesIO())
    with pytest.raises(UserError, match="no safe, whole zip or tar"):
        served("evil.tar")
    assert not list(site.root.rglob("escaped.txt"))


def test_a_missing_pipeline_is_handed_to_spacys_downloader(served, monkeypatch):
    commands = []

    def failing(command, check):
        commands.append(command[1:])
        return type("Ended", (), {"returncode": 1})

    monkeypatch.setattr("subprocess.run", failing)
    with pytest.raises(UserError, match="xx_absent could not be installed"):
        served("corpus.zip", "xx_absent")
    assert commands == [["-m", "spacy", "download", "xx_absent"]]
