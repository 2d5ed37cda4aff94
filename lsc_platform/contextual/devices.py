"""Put a model on a device, in the fastest form that leaves its vectors as they are."""

from typing import Any

import torch
from transformers import AutoConfig

from lsc_platform.compute.workers import Device
from lsc_platform.contextual.checkpoints import Checkpoint, Precision, cannot_load
from lsc_platform.contextual.tokenising import load_tokeniser
from lsc_platform.errors import UserError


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


def _can_use_onednn(config: Any) -> bool:
    # Other architectures may reach into their layers' weights.
    is_plain = config.model_type in ("xlm-roberta", "roberta", "bert", "camembert")
    return bool(is_plain and torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available())


def choose_precision(checkpoint: Checkpoint, device: str) -> Precision:
    """Half precision on a GPU. On an x86 processor, bfloat16 products if it has the instructions."""
    marks_targets = bool(load_tokeniser(checkpoint).markers)
    if checkpoint.full_precision:
        return "float32"
    if device != "cpu":
        return "float16"
    abilities = torch.cpu.get_capabilities()
    has_bfloat16 = abilities.get("avx512_bf16") or abilities.get("amx_bf16")
    # bfloat16 leaves a target's sub-words as they are, but now and then upsets the last layer's mean.
    return "bfloat16" if has_bfloat16 and not marks_targets and _can_use_onednn(load_config(checkpoint)) else "float32"


def load_config(checkpoint: Checkpoint) -> Any:
    try:
        return AutoConfig.from_pretrained(checkpoint.location, revision=checkpoint.revision)
    except Exception as error:  # a damaged folder fails in many ways
        raise cannot_load(checkpoint.location, error) from error


def optimise(model: Any, device: str, precision: Precision) -> None:
    model.to(device, torch.float16 if precision == "float16" else torch.float32)
    is_fast_here = precision == "float32" and device == "cpu" and _can_use_onednn(model[0].auto_model.config)
    if is_fast_here or precision == "bfloat16":
        for parent in list(model[0].auto_model.modules()):
            for name, layer in parent.named_children():
                if isinstance(layer, torch.nn.Linear):
                    setattr(parent, name, _FastLinear(layer, rounded=precision == "bfloat16"))


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)  # as MPS reports it
