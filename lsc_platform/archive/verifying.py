"""Compute an archive's study again, in a data folder of its own that shares no cache with any other."""

import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl
import tomlkit
from pydantic import ValidationError

from lsc_platform.archive import contents
from lsc_platform.archive.comparing import difference
from lsc_platform.archive.versions import encoder_in_use, versions_in_use
from lsc_platform.contextual.checkpoints import NAMED_MODELS, pin_revision
from lsc_platform.contextual.settling import note_precision
from lsc_platform.corpus.manifest import absent_data
from lsc_platform.defs.instance import run_now
from lsc_platform.defs.planner import Planner
from lsc_platform.errors import UserError
from lsc_platform.files.spreadsheets import unguarded
from lsc_platform.files.writing import atomic, files_under, remove
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import check_name, load_study, read_study
from lsc_platform.study.schema import SENSE, Study

MAX_UNPACKED_BYTES = 20_000_000_000
_FILES_NAMED = 5
BUILT_IN = (SENSE, *NAMED_MODELS, "lookup", "source")  # names that never mean a folder
Differences = list[tuple[str, str]]


def _unpack(archive: Path, data: DataFolder) -> tuple[contents.Manifest, DataFolder]:
    try:
        with zipfile.ZipFile(archive) as packed:
            if sum(member.file_size for member in packed.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{archive} unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB, which is the limit.")
            manifest = contents.Manifest.model_validate_json(packed.read(contents.MANIFEST))
            check_name(manifest.study)
            folder = DataFolder(data.root / "verified" / f"{manifest.study}-{contents.sha256(archive)[:8]}")
            packed.getinfo(contents.STUDY_FILE)
            with atomic(folder.root / "archive") as partial:
                packed.extractall(partial)
    except zipfile.BadZipFile, zlib.error, KeyError, ValidationError:
        raise UserError(
            f"{archive} is no whole archive from lsc export, or is from a later release. Get it again, or upgrade."
        ) from None
    return manifest, folder


def _read_table(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False, glob=False)


def _some(names: list[str]) -> str:
    return ", ".join(names[:_FILES_NAMED]) + (
        f" and {len(names) - _FILES_NAMED:,} more" if names[_FILES_NAMED:] else ""
    )


@dataclass(frozen=True)
class Verification:
    manifest: contents.Manifest
    folder: DataFolder

    @classmethod
    def open(cls, archive: Path, data: DataFolder, corpus: list[Path]) -> Self:
        """`corpus` has a path for each source. Without, those of the study file count, from the data folder."""
        self = cls(*_unpack(archive, data))
        self._write_study(data, corpus)
        if absent := absent_data(self.study, self.folder):
            raise UserError(f"{absent.partition('. ')[0]}. Say where the corpus is with --corpus.")
        annotations = self.folder.annotations(self.manifest.study)
        remove(annotations)
        if (self._unpacked / contents.ANNOTATIONS).is_dir():
            shutil.copytree(self._unpacked / contents.ANNOTATIONS, annotations)
        if encoder := self.manifest.encoder:
            if encoder.revision:
                pin_revision(encoder.model, encoder.revision, self.folder)
            note_precision(self.study, self.folder, encoder.precision)
        return self

    @property
    def _unpacked(self) -> Path:
        return self.folder.root / "archive"

    @property
    def study(self) -> Study:
        return load_study(self.manifest.study, self.folder)

    def _write_study(self, data: DataFolder, corpus: list[Path]) -> None:
        """With each path leading to the archive's copy, or else to where it does from the user's data folder."""
        settings = read_study(self._unpacked / contents.STUDY_FILE).model_dump(
            exclude_unset=True, exclude_none=True, exclude={"name"}
        )
        sources = contents.sources_in(settings)
        if corpus and len(corpus) != len(sources):
            paths = ", ".join(source["path"] for source in sources)
            raise UserError(
                f"Give --corpus once for each of the study's {len(sources)} sources, in this order: {paths}"
            )
        for source, path in zip(sources, corpus or [data.resolve(source["path"]) for source in sources], strict=True):
            # A metadata table among the texts is passed over only as long as the source names that very file.
            rows, texts = data.resolve(source.get("metadata", "")), data.resolve(source["path"])
            if source.get("metadata") and rows.is_relative_to(texts) and (path / rows.relative_to(texts)).exists():
                source["metadata"] = str(path / rows.relative_to(texts))
            source["path"] = str(path)
        for table, key in contents.side_files(settings):
            copy = self.manifest.inputs.get(table[key])
            table[key] = str(self._unpacked / copy if copy else data.resolve(table[key]))
        for table, key in contents.large_files(settings):
            if table[key] not in BUILT_IN and data.resolve(table[key]).exists():
                table[key] = str(data.resolve(table[key]))
        with atomic(self.folder.studies / f"{self.manifest.study}.toml") as partial:
            partial.write_text(tomlkit.dumps(settings), encoding="utf-8")

    def _altered_files(self) -> list[str]:
        """Those of the archive that were changed, added or removed after the export."""
        found = {
            path.relative_to(self._unpacked).as_posix(): contents.sha256(path) for path in files_under(self._unpacked)
        }
        names = (found.keys() | self.manifest.files.keys()) - {contents.MANIFEST}
        return sorted(name for name in names if found.get(name) != self.manifest.files.get(name))

    def _corpus_differences(self) -> Differences:
        listed = _read_table(self._unpacked / contents.CHECKSUMS).iter_rows()
        before = {(code, source, unguarded(name)): checksum for code, source, name, checksum in listed}
        now = {
            (code, source, name): checksum
            for code, source, name, checksum in contents.corpus_checksums(self.study, self.folder)
        }
        kinds = {
            "changed": [key for key in now if before.get(key, now[key]) != now[key]],
            "missing": [key for key in before if key not in now],
            "new": [key for key in now if key not in before],
        }
        return [("corpus", f"{kind}: {_some([name for *_, name in keys])}") for kind, keys in kinds.items() if keys]

    def differences_in_inputs(self) -> Differences:
        """What may explain a difference in the results."""
        altered, now = self._altered_files(), versions_in_use(self.study, self.folder)
        found = [("archive", f"altered since its export: {_some(altered)}")] if altered else []
        if contents.CHECKSUMS not in altered:
            found += self._corpus_differences()
        found += [
            (name, f"was {was}, is {now.get(name, 'absent')}")
            for name, was in self.manifest.versions.items()
            if was != now.get(name)
        ]
        if (encoder := encoder_in_use(self.study, self.folder)) != self.manifest.encoder:
            found.append(("encoder", f"was {self.manifest.encoder}, is {encoder}"))
        return found

    def recompute(self, device: str | None, workers: int | None, cluster: str | None) -> dict[str, str | None]:
        """For each table, how the recomputed one differs, or None."""
        planner = Planner(self.study, self.folder)
        run_now(planner, None, device, workers, cluster)
        archived = sorted((self._unpacked / contents.TABLES).glob("*.csv"))
        if self.study.tuning and any(path.stem == "sgns_tuning" for path in archived):  # built only on request
            run_now(planner, "sgns_tuning", device, workers, cluster)
        found: dict[str, str | None] = {}
        for path in archived:
            recomputed = self.folder.results(self.manifest.study) / path.name
            try:
                found[path.stem] = difference(path.stem, _read_table(path), _read_table(recomputed))
            except FileNotFoundError:
                found[path.stem] = "The study no longer gives this table."
            except pl.exceptions.PolarsError:
                found[path.stem] = "The archive's table is no CSV as it was exported."
        new = (path.stem for path in self.folder.results(self.manifest.study).glob("*.csv") if path.stem not in found)
        return found | dict.fromkeys(sorted(new), "The archive lacks this table.")
