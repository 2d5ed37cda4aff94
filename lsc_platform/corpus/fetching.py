"""Get a study's corpora and spaCy pipelines, and leave alone what is already there."""

import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from lsc_platform.corpus.annotators.availability import annotator_release
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.files.writing import atomic
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.languages import base_code
from lsc_platform.study.schema import Download, Study


def fetch(study: Study, folder: DataFolder) -> Iterator[str]:
    """Do the work step by step, and say what each step did."""
    for download in study.downloads:
        target = folder.resolve(download.path)
        if not target.resolve().is_relative_to((folder.root / "raw").resolve()) and not target.exists():
            raise UserError(f"downloads.path: {download.path} is outside raw/. Name a place inside it.")
        if target.is_file() or any(target.glob("*")):
            yield f"{download.path} is already there."
        else:
            yield f"Downloading {download.url}"
            _download(download, target, folder)
    for code, language in study.languages.items():
        for name in {language.annotator, language.fallback_annotator or "source"} - {"source", "lookup"}:
            try:
                annotator_release(folder.resolve_model(name), base_code(code))
                yield f"{name} is already installed."
            except UserError:
                yield f"Installing {name}"
                _install_pipeline(name)


def _download(download: Download, target: Path, folder: DataFolder) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    name = f"{digest(download.url)}-{PurePosixPath(urlsplit(download.url).path).name}"
    try:
        file = Path(
            pooch.retrieve(
                download.url,
                download.sha256,
                name,
                folder.store / "downloads",
                progressbar=sys.stderr.isatty(),
            )
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"{download.url} could not be downloaded: {error}\nTry again, or get it by hand and put it at {target}."
        ) from None
    try:
        with atomic(target) as partial:
            if download.unpack:
                _unpack(file, partial)
            else:
                shutil.move(file, partial)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise UserError(
            f"{download.url} is no safe, whole zip or tar archive ({error}). Get it by hand and put it at {target}."
        ) from None
    finally:
        file.unlink(missing_ok=True)


def _unpack(archive: Path, target: Path) -> None:
    """Unpack inside `target` only, and without the one folder that usually wraps everything."""
    with TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        unpacked = Path(scratch, "unpacked")
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(unpacked)
        else:
            with tarfile.open(archive) as tar:
                tar.extractall(unpacked, filter="data")
        inside = [path for path in unpacked.iterdir() if path.name != "__MACOSX"]
        (inside[0] if len(inside) == 1 and inside[0].is_dir() else unpacked).rename(target)


def _install_pipeline(name: str) -> None:
    if (
        not name.isidentifier()
        or subprocess.run([sys.executable, "-m", "spacy", "download", name], check=False).returncode
    ):
        raise UserError(
            f"The spaCy pipeline {name} could not be installed. Check its name and the connection, "
            f"or get it from conda-forge as spacy-model-{name}."
        )
