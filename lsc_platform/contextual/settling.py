"""Settle what a study's settings leave open about its encoder: the revision, and the precision on this machine."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from lsc_platform.compute.events import Listener, Notice, Progress
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Device, Workers
from lsc_platform.contextual.checkpoints import Checkpoint, Precision, find_checkpoint, with_revision
from lsc_platform.files.digests import digest
from lsc_platform.files.writing import read_json, write_json
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study


def settle(checkpoint: Checkpoint, work: Work) -> Checkpoint:
    """Also the quickest way to learn that the model or the device is not there."""
    pinned = with_revision(checkpoint, work.folder)
    (precision,) = work.map("loading", [partial(_choose_here, pinned, work.workers.device)], encoder=True)
    return replace(pinned, precision=precision)


def _choose_here(checkpoint: Checkpoint, asked: Device) -> Precision:
    from lsc_platform.contextual.devices import choose_device, choose_precision

    device = choose_device(asked)
    best = choose_precision(checkpoint, device)
    # A new precision means encoding every period again, which only a GPU does quickly.
    return (checkpoint.precision or best) if device == "cpu" else best


def settle_study(study: Study, folder: DataFolder, workers: Workers, listener: Listener) -> None:
    """Note one precision for the whole study, so that no two periods differ by their rounding."""

    def tell_if_waiting(progress: Progress) -> None:
        if progress.waiting_for:
            listener(Notice(str(progress)))

    checkpoint = settle(study_checkpoint(study, folder), Work(folder, workers, tell_if_waiting))
    note_precision(study, folder, checkpoint.precision)


def note_precision(study: Study, folder: DataFolder, precision: Precision | None) -> None:
    write_json(_precision_file(study, folder), {_settings_key(study_checkpoint(study, folder)): precision})


def study_checkpoint(study: Study, folder: DataFolder) -> Checkpoint:
    """The study's encoder as it was last settled."""
    assert study.contextual
    checkpoint, noted = find_checkpoint(study.contextual, folder), read_json(_precision_file(study, folder)) or {}
    return replace(checkpoint, precision=noted.get(_settings_key(checkpoint)))


def _settings_key(checkpoint: Checkpoint) -> str:
    kind = ["sense"] if checkpoint.adapters else []  # it may share its base model with a plain encoder
    return digest(checkpoint.content or checkpoint.location, checkpoint.full_precision, *kind)


def _precision_file(study: Study, folder: DataFolder) -> Path:
    return Store(folder).studies / study.name / "precision.json"
