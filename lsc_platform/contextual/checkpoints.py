"""Which model an encoder setting means."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lsc_platform.contextual.sense.weights import SHIPPED, Base
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.files.writing import read_json, write_json
from lsc_platform.store.watching import FileStates, digests_by_name, states_under
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import SENSE, WEIGHTS_SUFFIX, Contextual

Precision = Literal["float32", "bfloat16", "float16", "int8"]
NAMED_MODELS = {"xl-lexeme": "pierluigic/xl-lexeme", "light": "FacebookAI/xlm-roberta-base"}
_REVISIONS = "models.json"
_LONGEST_WAIT_SECONDS = 86_400


@dataclass(frozen=True)
class Adapters:
    """The weights that make a sense encoder of a base model."""

    path: Path
    content: str


@dataclass(frozen=True)
class Checkpoint:
    location: str  # a folder or a hub name
    revision: str | None
    layer: int | None
    full_precision: bool
    needs_markers: bool
    content: str | None = None  # a folder's digest
    precision: Precision | None = None  # the one that is really used, once that is settled
    adapters: Adapters | None = None

    @property
    def identity(self) -> tuple[str | int | None, ...]:
        """All that decides the vectors. A folder may move without changing it."""
        base = self.content or self.location, self.revision, self.layer, self.precision
        return (*base, self.adapters.content) if self.adapters else base

    @property
    def release(self) -> str:
        """What tells this version of the model from others."""
        return self.adapters.content if self.adapters else self.revision or self.content or ""

    def files(self, folder: DataFolder) -> FileStates:
        """Those of its files that lie outside the hub's cache."""
        own = states_under(Path(self.location), folder) if self.content else {}
        return own | (states_under(self.adapters.path, folder) if self.adapters else {})


def cannot_load(location: str, error: Exception) -> UserError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
    return UserError(
        f"The model {location} cannot be loaded: {cause}\nCheck the name and the connection to huggingface.co, "
        "or download the model and set `model` in [contextual] to its folder."
    )


def model_location(model: str, folder: DataFolder) -> Path | str:
    """A file or folder, or else a name on the hub."""
    if model == SENSE:
        return SHIPPED
    if model in NAMED_MODELS:
        return NAMED_MODELS[model]
    if model.endswith(WEIGHTS_SUFFIX):
        return folder.resolve(model)
    location = folder.resolve_model(model)
    return Path(location) if Path(location).is_absolute() else model


def find_checkpoint(settings: Contextual, folder: DataFolder) -> Checkpoint:
    """The model as far as the store knows it. That takes no network, so a hub model may lack its revision."""
    location, layer, adapters = model_location(settings.model, folder), settings.layer, None
    if settings.is_sense:
        weights = Path(location)
        base, adapters = Base.of(weights), Adapters(weights, states_under(weights, folder)[weights].digest)
        location, layer = model_location(base.location, folder), base.layers
    local = location if isinstance(location, Path) else None
    return Checkpoint(
        str(location),
        revision=None if local else _revisions(folder).get(str(location)),
        layer=layer,
        full_precision=settings.precision == "full",
        needs_markers=settings.model == "xl-lexeme",
        content=digest(digests_by_name(states_under(local, folder), local)) if local else None,
        adapters=adapters,
    )


def limit_hub_timeout() -> None:
    """People set HF_HUB_ETAG_TIMEOUT to years to mean "never", but past 24 days the hub's client cannot connect."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)


def with_revision(checkpoint: Checkpoint, folder: DataFolder) -> Checkpoint:
    """Pin the commit that this store first uses, so that an update on the hub never mixes two models' vectors."""
    if checkpoint.revision or checkpoint.content:
        return checkpoint
    from huggingface_hub import hf_hub_download

    limit_hub_timeout()
    try:
        revision = Path(hf_hub_download(checkpoint.location, "config.json")).parent.name
    except Exception as error:  # the hub client's errors have no common base
        raise cannot_load(checkpoint.location, error) from error
    pin_revision(checkpoint.location, revision, folder)
    return replace(checkpoint, revision=revision)


def pin_revision(model: str, revision: str, folder: DataFolder) -> None:
    write_json(folder.store / _REVISIONS, _revisions(folder) | {model: revision})


def _revisions(folder: DataFolder) -> dict[str, str]:
    return read_json(folder.store / _REVISIONS) or {}
