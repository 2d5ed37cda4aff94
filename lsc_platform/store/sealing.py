"""Seal an artefact's folder with a record of its content, and tell later whether it is still whole."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from lsc_platform.files.digests import digest, file_digest
from lsc_platform.files.writing import files_under, read_json, write_json
from lsc_platform.store.artefacts import CHART, FACTS, Check, Record
from lsc_platform.store.watching import Stamp, stamp

_RECORD = "record.json"
_VERIFIED = "verified.json"  # the files' stamps when their content was last found right


@dataclass
class Output:
    """What a step hands back, beside the files that it wrote itself."""

    results: dict[str, pl.DataFrame] = field(default_factory=dict)  # also published as CSV and Parquet
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    facts: dict[str, int | float | str] = field(default_factory=dict)  # read by later steps, and shown too
    metadata: dict[str, int | float | str] = field(default_factory=dict)  # only shown, and no part of the version
    checks: list[Check] = field(default_factory=list)
    chart: Any = None  # for the UI


def seal(folder: Path, output: Output, fingerprint: str, cached: list[str]) -> Record:
    for name, table in (output.results | output.tables).items():
        table.rechunk().write_parquet(folder / f"{name}.parquet")
    if output.facts:
        write_json(folder / FACTS, output.facts)
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files_under(folder)}
    record = Record(
        fingerprint=fingerprint,
        version=_version(folder, sizes, output.checks),
        sizes=sizes,
        results=list(output.results),
        metadata=output.metadata | output.facts,
        checks=output.checks,
        cached=cached,
    )
    record.checksum = _checksum(folder, record)
    (folder / _RECORD).write_text(record.model_dump_json(), encoding="utf-8")
    write_json(folder / _VERIFIED, _stamps(folder, record))
    return record


def whole_record(folder: Path) -> Record | None:
    """The folder's record, unless a file is gone or damaged. Only files that were touched are read again."""
    try:
        record = Record.model_validate_json((folder / _RECORD).read_bytes())
        stamps = _stamps(folder, record)
    except FileNotFoundError, ValidationError:
        return None
    if stamps == read_json(folder / _VERIFIED):
        return record
    if record.version != _version(folder, record.sizes, record.checks):
        return None
    if record.checksum not in (None, _checksum(folder, record)):
        return None
    with suppress(OSError):  # it only saves time, and a read-only data folder must open
        write_json(folder / _VERIFIED, stamps)
    return record


def _version(folder: Path, sizes: dict[str, int], checks: list[Check]) -> str:
    contents = {name: file_digest(folder / name) for name in sizes if name != CHART}
    return digest(contents, [check.model_dump(exclude={"blocks"}) for check in checks if not check.passed])


def _checksum(folder: Path, record: Record) -> str:
    chart = file_digest(folder / CHART) if CHART in record.sizes else None
    return digest(record.model_dump_json(exclude={"checksum"}), chart)


def _stamps(folder: Path, record: Record) -> dict[str, Stamp]:
    return {name: stamp(folder / name) for name in (*record.sizes, _RECORD)}
