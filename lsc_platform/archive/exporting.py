"""Write a study's archive."""

import hashlib
import zipfile
from collections.abc import Iterator
from datetime import date
from itertools import chain, count
from pathlib import Path

import polars as pl

from lsc_platform.archive import contents
from lsc_platform.archive.versions import encoder_in_use, versions_in_use
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.shown import Shown
from lsc_platform.errors import UserError
from lsc_platform.files.finding import visible_files
from lsc_platform.files.spreadsheets import as_csv
from lsc_platform.files.writing import atomic
from lsc_platform.report.methods import Methods
from lsc_platform.store.artefacts import RESULT_FILES, Artefacts
from lsc_platform.store.runs import in_use
from lsc_platform.study.folder import PACKAGE_PREFIX, DataFolder
from lsc_platform.study.loading import study_files

_README = """\
The study "{name}", exported by lsc-platform.

report.html           The findings. It opens in a browser, offline.
methods.txt           The methods as text, and references.bib the works that it cites.
tables/, figures/     Every result table and chart.
study.toml            The settings. annotations/ and inputs/ have the decisions and lists that went in.
corpus-checksums.csv  The SHA-256 of each file of the corpus, which is not included.
manifest.json         The versions of all software and models, and the SHA-256 of each file here.

To compute it all again and see what differs, get the corpus and run: lsc verify THIS.zip --corpus PATH
"""


def _results(planner: Planner, edition: Artefacts) -> Iterator[tuple[str, bytes]]:
    """From the store, since the user may have edited the results folder."""
    for name, asset in edition.results().items():
        yield f"{contents.TABLES}/{name}.csv", as_csv(edition.table(asset, name))
    report, methods = edition.one("report"), Methods.of(planner.study, edition)
    for name in report.result_files:
        if name != "tables.xlsx":
            yield name, (report.path / RESULT_FILES / name).read_bytes()
    yield "methods.txt", methods.text.encode()
    yield "references.bib", methods.bibtex.encode()


def _inputs(planner: Planner, copies: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    study, folder = planner.study, planner.folder
    yield "README.txt", _README.format(name=study.name).encode()
    yield contents.STUDY_FILE, study_files(folder)[study.name].read_bytes()
    annotations = folder.annotations(study.name)
    for path in sorted(visible_files(annotations)):
        yield f"{contents.ANNOTATIONS}/{path.relative_to(annotations).as_posix()}", path.read_bytes()
    for named, copy in copies.items():
        yield copy, folder.resolve(named).read_bytes()
    checksums = list(contents.corpus_checksums(study, folder))
    yield contents.CHECKSUMS, as_csv(pl.DataFrame(checksums, ["language", "source", "file", "sha256"], orient="row"))


def _new_path(name: str, folder: DataFolder) -> Path:
    endings = (f"-{number}" if number > 1 else "" for number in count(1))
    paths = (folder.root / "exports" / f"{name}-{date.today()}{ending}.zip" for ending in endings)
    return next(path for path in paths if not path.exists())


def export_study(name: str, folder: DataFolder, out: Path | None) -> Path:
    planner = Planner.load(name, folder)
    out = out or _new_path(name, folder)
    if out.exists():
        raise UserError(f"{out} exists already. Remove it, or name another file.")
    with in_use(planner.store), atomic(out) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        shown = Shown.of(planner)
        if "report" not in shown.edition or "report" in shown.outdated:
            raise UserError(
                f"The results of {name} do not follow from its files and settings as they are. Run: lsc run {name}"
            )
        edition = Artefacts(tuple(item for item in shown.edition if item.node.asset not in shown.outdated))
        named = dict.fromkeys(table[key] for table, key in contents.side_files(planner.study.model_dump()))
        own = [path for path in named if not path.startswith(PACKAGE_PREFIX)]
        copies = {path: f"{contents.INPUTS}/{number}/{Path(path).name}" for number, path in enumerate(own, 1)}
        checksums = {}
        for member, content in chain(_inputs(planner, copies), _results(planner, edition)):
            archive.writestr(member, content)
            checksums[member] = hashlib.sha256(content).hexdigest()
        manifest = contents.Manifest(
            study=name,
            versions=versions_in_use(planner.study, folder),
            encoder=encoder_in_use(planner.study, folder),
            inputs=copies,
            files=checksums,
        )
        archive.writestr(contents.MANIFEST, manifest.model_dump_json(indent=1))
    return out
