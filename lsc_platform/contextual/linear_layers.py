"""Linear layers for x86 processors, where nearly all of an encoder's time goes."""

import numpy as np
import torch
from numba import njit

from lsc_platform.compute.arrays import Array

# Seven bits, because processors without VNNI add two products in 16 bits, which eight would overflow.
_WEIGHT_STEPS = 63
_VALUE_STEPS, _VALUE_ZERO = 127, 128


class FastLinear(torch.nn.Module):
    """A linear layer through oneDNN, which on many processors is twice as fast as the default BLAS.

    In bfloat16 only the product is rounded. Sums and norms between layers stay in float32,
    which keeps the geometry that a whole model in bfloat16 would blur.
    """

    def __init__(self, layer: torch.nn.Linear, rounded: bool) -> None:
        super().__init__()
        self._rounded = rounded
        self._weight = layer.weight.detach().bfloat16() if rounded else layer.weight.detach().to_mkldnn()
        self._bias = None if layer.bias is None else layer.bias.detach().to(self._weight.dtype)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        if self._rounded:
            return torch.nn.functional.linear(values.bfloat16(), self._weight, self._bias).float()
        return torch.nn.functional.linear(values.contiguous().to_mkldnn(), self._weight, self._bias).to_dense()


class IntegerLinear(torch.nn.Module):
    """A linear layer that multiplies bytes. Each token has its own scale, so it never depends on its batch."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self._scales = weight.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_STEPS
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._weight = torch.ops.onednn.qlinear_prepack((weight / self._scales[:, None]).round().to(torch.int8), None)
        self._bias = layer.bias.detach().numpy()

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        rounded, scales = _to_bytes(values.flatten(end_dim=-2).contiguous().numpy())
        products: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(rounded), 1.0, _VALUE_ZERO, self._weight, self._scales, self._zeros,
            bias=None, output_scale=1.0, output_zero_point=0, output_dtype=torch.float32,
            post_op_name="none", post_op_args=[], post_op_algorithm="",
        )  # fmt: skip
        _scale_and_add(products.numpy(), scales, self._bias)
        return products.unflatten(0, values.shape[:-1])  # type: ignore[no-any-return]


@njit(cache=True, nogil=True, fastmath={"contract"})
def _to_bytes(rows: Array) -> tuple[Array, Array]:
    """Each row in steps of its own scale."""
    rounded, scales = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    for number in range(len(rows)):
        row, steps = rows[number], rounded[number]
        # Floats without their sign bit order as integers do, and an integer maximum is vectorised.
        bits, largest = row.view(np.int32), np.int32(1 << 23)
        for column in range(len(row)):
            largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
        scales[number] = np.int32(largest).view(np.float32) / _VALUE_STEPS
        factor, zero = np.float32(1) / scales[number], np.float32(_VALUE_ZERO + 0.5)
        for column in range(len(row)):
            steps[column] = np.int32(row[column] * factor + zero)
    return rounded, scales


@njit(cache=True, nogil=True, fastmath={"contract"})
def _scale_and_add(rows: Array, scales: Array, bias: Array) -> None:
    for number in range(len(rows)):
        row, scale = rows[number], scales[number]
        for column in range(len(row)):
            row[column] = row[column] * scale + bias[column]
