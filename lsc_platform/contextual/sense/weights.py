"""The file that holds a sense encoder's own weights, and names the model that they adapt."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from lsc_platform.compute.arrays import Array
from lsc_platform.errors import UserError

SHIPPED = Path(__file__).with_name("sense.safetensors")


@dataclass(frozen=True)
class Base:
    location: str  # a hub name or a folder
    layers: int

    @classmethod
    def of(cls, weights: Path) -> Self:
        try:
            with safe_open(weights, "numpy") as file:
                notes = file.metadata() or {}
            return cls(notes["base"], int(notes["layers"]))
        except OSError, SafetensorError, KeyError:
            raise UserError(
                f'{weights}: no weights of a sense encoder are there. Set model = "sense" in [contextual], or name a '
                "file made by lsc train-encoder."
            ) from None


def save_weights(path: Path, base: Base, tensors: dict[str, Array]) -> None:
    """`head.weight` and `head.bias`; and for each adapted layer NAME, `NAME.up` and `NAME.down`."""
    halved = {name: np.ascontiguousarray(values, np.float16) for name, values in tensors.items()}
    path.write_bytes(save(halved, {"base": base.location, "layers": str(base.layers)}))


def load_weights(path: Path) -> dict[str, Array]:
    return {name: values.astype(np.float32) for name, values in load_file(path).items()}


def dimensions_of(path: Path) -> int:
    with safe_open(path, "numpy") as file:
        return len(file.get_tensor("head.bias"))
