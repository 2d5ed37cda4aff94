import os
import shutil
import subprocess

import pytest
from filelock import FileLock
from hypothesis import settings

from lsc_platform.compute.processes import collect_garbage_seldom
from lsc_platform.compute.workers import Workers
from lsc_platform_tests.support.corpora import MARKUP, PLANTED, SMALL_SGNS, TOPIC_WORDS, Site
from lsc_platform_tests.support.encoders import save_tiny_encoder, save_tiny_sense_encoder
from lsc_platform_tests.support.needs import SHARED, require

LONGEST_FILES = {f"test_{name}" for name in ("cluster", "faults", "freshness", "parity", "statuses", "ui", "upgrade")}

collect_garbage_seldom()
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
for name in ("LSC_DATA", "LSC_DEVICE", "LSC_WORKERS", "LSC_CLUSTER", "DAGSTER_HOME"):
    os.environ.pop(name, None)


def pytest_collection_modifyitems(items):
    """The longest files start first, or one process would end with them while the other idles."""
    items.sort(key=lambda item: item.path.stem not in LONGEST_FILES)


@pytest.fixture(scope="session")
def workers():
    with Workers(2, device="cpu") as pool:
        yield pool


@pytest.fixture
def site(tmp_path, workers):
    return Site(tmp_path / "data", workers)


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """Unpacks an archive of real data by name, once."""
    folder = tmp_path_factory.mktemp("real")

    def unpack(name):
        require((SHARED / "data").is_dir(), "needs the real corpora in ../shared/data")
        if not (folder / name).exists():
            subprocess.run(["bash", SHARED / "data" / "unpack", folder, name], check=True)
        return folder / name

    return unpack


@pytest.fixture(scope="session")
def plain_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="session")
def marked_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("marked"), ("<t>", "</t>"))


@pytest.fixture(scope="session")
def sense_encoder(tmp_path_factory, plain_encoder):
    return save_tiny_sense_encoder(tmp_path_factory.mktemp("sense") / "tiny.safetensors", plain_encoder)


@pytest.fixture(scope="session")
def finished(tmp_path_factory, workers, plain_encoder):
    """A study of three periods with both routes, run to its end by `lsc run`. Tests only read it."""
    own = tmp_path_factory.getbasetemp()
    site = Site((own.parent if os.environ.get("PYTEST_XDIST_WORKER") else own) / "finished", workers)
    output = site.root / "output.txt"
    with FileLock(site.root.with_suffix(".lock")):  # pytest's processes share it
        if not output.exists():
            printed = _run_three_periods(site, plain_encoder)
            output.write_text(printed)
    site.output = output.read_text()
    return site


def _run_three_periods(site, plain_encoder):
    site.add_texts(years=[start + year for start in (1750, 1850, 1950) for year in range(10)])
    for year in (1760, 1860, 1960):
        odd = "".join(
            f"=1+1 said the café {MARKUP} of Mr Smith in {year}, {'/ ' * 80}number {number}.\n\n"
            for number in range(25)
        )
        site.write(f"raw/en/{year}.txt", odd)
    targets = [PLANTED, "café", *(words[0] for words in TOPIC_WORDS)]
    contextual = {"model": str(plain_encoder), "targets": targets}
    site.study(periods="1700-1999 every 100 years", sgns=SMALL_SGNS, contextual=contextual)
    return site.lsc("run", "study", "--workers", 2)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium"), "needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
