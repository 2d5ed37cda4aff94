"""NumPy arrays: their type, and files that are written and read a block at a time."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


def write_blocks(path: Path, shape: tuple[int, ...], dtype: DTypeLike, blocks: Iterable[Array]) -> None:
    """A .npy file from consecutive blocks of rows, with only one of them in memory."""
    header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks:
            file.write(np.ascontiguousarray(block, dtype).data)


def read_block(path: Path, rows: slice | Array) -> Array:
    """Some rows of a .npy file. The mapping is dropped at once, so the rest never counts as memory."""
    return np.array(np.load(path, mmap_mode="r")[rows])


def unit_rows(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    units: Array = vectors / np.maximum(lengths, np.finfo(np.float32).tiny)
    return units
