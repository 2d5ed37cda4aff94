"""Which model an encoder setting means."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.files.writing import read_json, write_json
from lsc_platform.store.watching import digests_by_name, states_under
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Contextual

Precision = Literal["float32", "bfloat16", "float16"]
NAMED_MODELS = {"xl-lexeme": "pierluigic/xl-lexeme", "light": "FacebookAI/xlm-roberta-base"}
_REVISIONS = "models.json"


@dataclass(frozen=True)
class Checkpoint:
    location: str  # a folder or a hub name
    revision: str | None
    layer: int | None
    full_precision: bool
    needs_markers: bool
    content: str | None = None  # a folder's digest
    precision: Precision | None = None  # the one that is really used, once that is settled

    @property
    def identity(self) -> tuple[str | int | None, ...]:
        """All that decides the vectors. A folder may move without changing it."""
        return self.content or self.location, self.revision, self.layer, self.precision


def cannot_load(location: str, error: Exception) -> UserError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
    return UserError(
        f"The model {location} cannot be loaded: {cause}\nCheck the name and the connection to huggingface.co, "
        "or download the model and set `model` in [contextual] to its folder."
    )


def model_folder(settings: Contextual, folder: DataFolder) -> Path | None:
    location = folder.resolve_model(settings.model)
    return Path(location) if settings.model not in NAMED_MODELS and Path(location).is_absolute() else None


def find_checkpoint(settings: Contextual, folder: DataFolder) -> Checkpoint:
    """The model as far as the store knows it. That takes no network, so a hub model may lack its revision."""
    local = model_folder(settings, folder)
    location = str(local) if local else NAMED_MODELS.get(settings.model, settings.model)
    return Checkpoint(
        location,
        revision=None if local else _revisions(folder).get(location),
        layer=settings.layer,
        full_precision=settings.precision == "full",
        needs_markers=settings.model == "xl-lexeme",
        content=digest(digests_by_name(states_under(local, folder), local)) if local else None,
    )


def with_revision(checkpoint: Checkpoint, folder: DataFolder) -> Checkpoint:
    """Pin the commit that this store first uses, so that an update on the hub never mixes two models' vectors."""
    if checkpoint.revision or checkpoint.content:
        return checkpoint
    from huggingface_hub import hf_hub_download

    try:
        revision = Path(hf_hub_download(checkpoint.location, "config.json")).parent.name
    except Exception as error:  # the hub client's errors have no common base
        raise cannot_load(checkpoint.location, error) from error
    write_json(folder.store / _REVISIONS, _revisions(folder) | {checkpoint.location: revision})
    return replace(checkpoint, revision=revision)


def _revisions(folder: DataFolder) -> dict[str, str]:
    return read_json(folder.store / _REVISIONS) or {}
