"""Put a model on a device, in the fastest form that leaves its vectors as they are."""

from typing import Any

import torch

from lsc_platform.errors import UserError
from lsc_platform.runtime.workers import Device


def choose_device(asked: Device) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if asked == "auto":
        return next(name for name, found in present.items() if found)
    if not present[asked]:
        raise UserError(f'The device "{asked}" was asked for, but PyTorch finds none here. Use auto or cpu.')
    return asked


class _FastLinear(torch.nn.Module):
    """A linear layer through oneDNN, which on many processors is twice as fast as the default BLAS.

    In bfloat16 only the product is rounded. Sums and norms between layers stay in float32,
    which keeps the geometry that whole-model bfloat16 or int8 would blur.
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


def optimise(model: Any, device: str, full_precision: bool) -> None:
    """Half precision on a GPU. On an x86 processor, bfloat16 products if it has the instructions."""
    if device != "cpu":
        model.to(device, torch.float32 if full_precision else torch.float16)
        return
    abilities = torch.cpu.get_capabilities()
    # Other architectures may reach into their layers' weights.
    is_plain = model[0].auto_model.config.model_type in ("xlm-roberta", "roberta", "bert", "camembert")
    if is_plain and abilities.get("avx2") and torch.backends.mkldnn.is_available():
        rounded = not full_precision and bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
        for parent in list(model[0].auto_model.modules()):
            for name, layer in parent.named_children():
                if isinstance(layer, torch.nn.Linear):
                    setattr(parent, name, _FastLinear(layer, rounded))


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)  # as MPS reports it
