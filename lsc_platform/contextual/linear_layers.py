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
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_STEPS
        steps = (weight / scales[:, None]).round().to(torch.int8)
        self._scales, self._bias = scales.numpy(), layer.bias.detach().numpy()
        # PyTorch's plain product of bytes is a fifth quicker with AVX-512 VNNI, and very slow without.
        self._is_plain = bool(torch.cpu.get_capabilities().get("avx512_vnni"))
        self._weight = steps.T if self._is_plain else torch.ops.onednn.qlinear_prepack(steps, None)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        rounded, scales = _to_bytes(values.flatten(end_dim=-2).contiguous().numpy())
        rescaled = _rescaled(self._products(torch.from_numpy(rounded)).numpy(), scales, self._scales, self._bias)
        return torch.from_numpy(rescaled).view(*values.shape[:-1], -1)

    def _products(self, rounded: torch.Tensor) -> torch.Tensor:
        if self._is_plain:
            return torch._int_mm(rounded, self._weight)
        unsigned, width = rounded.view(torch.uint8) ^ _VALUE_ZERO, len(self._bias)
        products: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, _VALUE_ZERO, self._weight, torch.ones(width), torch.zeros(width, dtype=torch.int64),
            bias=None, output_scale=1.0, output_zero_point=0, output_dtype=torch.float32,
            post_op_name="none", post_op_args=[], post_op_algorithm="",
        )  # fmt: skip
        return products


@njit(cache=True, nogil=True, fastmath={"contract"})
def _to_bytes(rows: Array) -> tuple[Array, Array]:
    """Each row in steps of its own scale."""
    rounded, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)
    for number in range(len(rows)):
        row, steps = rows[number], rounded[number]
        # Floats without their sign bit order as integers do, and an integer maximum is vectorised.
        bits, largest = row.view(np.int32), np.int32(1 << 23)
        for column in range(len(row)):
            largest = max(largest, np.int32(bits[column] & 0x7FFFFFFF))
        scales[number] = np.int32(largest).view(np.float32) / _VALUE_STEPS
        factor, zero = np.float32(1) / scales[number], np.float32(_VALUE_ZERO + 0.5)
        for column in range(len(row)):
            steps[column] = np.int32(row[column] * factor + zero) - _VALUE_ZERO
    return rounded, scales


@njit(cache=True, nogil=True, fastmath={"contract"})
def _rescaled(products: Array, row_scales: Array, column_scales: Array, bias: Array) -> Array:
    """As floats, in the products' own memory."""
    rescaled = products.view(np.float32)
    for number in range(len(products)):
        row, out, scale = products[number], rescaled[number], row_scales[number]
        for column in range(len(row)):
            out[column] = np.float32(row[column]) * scale * column_scales[column] + bias[column]
    return rescaled
