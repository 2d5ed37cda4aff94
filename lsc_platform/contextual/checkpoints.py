"""Which model an encoder setting means."""

from dataclasses import dataclass
from pathlib import Path

from lsc_platform.errors import UserError
from lsc_platform.runtime.files import digest, read_json, write_json
from lsc_platform.runtime.watching import watch_path
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Contextual

NAMED_MODELS = {"xl-lexeme": "pierluigic/xl-lexeme", "light": "FacebookAI/xlm-roberta-base"}


@dataclass(frozen=True)
class Checkpoint:
    location: str  # a folder or a hub name
    revision: str | None
    layer: int | None
    full_precision: bool
    needs_markers: bool
    content: str | None = None  # a folder's digest

    @property
    def identity(self) -> tuple[str | int | None, ...]:
        """All that decides the vectors. A folder may move without changing it."""
        return self.content or self.location, self.revision, self.layer, self.full_precision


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
    local = model_folder(settings, folder)
    location = str(local) if local else NAMED_MODELS.get(settings.model, settings.model)
    revision = None if local else _pinned_revision(location, folder)
    content = digest(watch_path(local, folder)) if local else None
    return Checkpoint(
        location,
        revision,
        settings.layer,
        settings.precision == "full",
        settings.model == "xl-lexeme",
        content,
    )


def _pinned_revision(name: str, folder: DataFolder) -> str:
    """The commit that this store first used, so that an update on the hub never mixes two models' vectors."""
    pins_path = folder.store / "models.json"
    pins: dict[str, str] = read_json(pins_path) or {}
    if name not in pins:
        from huggingface_hub import hf_hub_download

        try:
            pins[name] = Path(hf_hub_download(name, "config.json")).parent.name
        except Exception as error:  # the hub client's errors have no common base
            raise cannot_load(name, error) from error
        write_json(pins_path, pins)
    return pins[name]
