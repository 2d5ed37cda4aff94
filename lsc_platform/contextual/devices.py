"""Put a model on a device, in the fastest form that leaves its vectors as they are."""

import os
from typing import Any

import torch
import transformers

from lsc_platform.compute.workers import Device
from lsc_platform.contextual.checkpoints import Checkpoint, Precision, cannot_load
from lsc_platform.contextual.linear_layers import FastLinear, IntegerLinear
from lsc_platform.contextual.tokenising import load_tokeniser
from lsc_platform.errors import UserError


def choose_device(asked: Device) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if asked == "auto":
        return next(name for name, found in present.items() if found)
    if not present[asked]:
        raise UserError(f'The device "{asked}" was asked for, but PyTorch finds none here. Use auto or cpu.')
    return asked


def _can_use_onednn(config: Any) -> bool:
    # Other architectures may reach into their layers' weights.
    is_plain = config.model_type in ("xlm-roberta", "roberta", "bert", "camembert")
    return bool(is_plain and torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available())


def has_bfloat16() -> bool:
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


def choose_precision(checkpoint: Checkpoint, device: str) -> Precision:
    """Half precision on a GPU. On an x86 processor, products of bytes for `sense`, or else in bfloat16 if it can."""
    marks_targets = bool(load_tokeniser(checkpoint).markers)
    if checkpoint.full_precision:
        return "float32"
    if device != "cpu":
        return "float16"
    if checkpoint.adapters and _can_use_onednn(load_config(checkpoint)):
        return "int8"
    # bfloat16 leaves a target's sub-words as they are, but now and then upsets the last layer's mean.
    may_round = has_bfloat16() and not marks_targets
    return "bfloat16" if may_round and _can_use_onednn(load_config(checkpoint)) else "float32"


def quieten_transformers() -> None:
    # Else a hub model in the older format is downloaded twice, once converted, and we cannot exit meanwhile.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    transformers.logging.set_verbosity_error()  # it would list the layers that we leave out on purpose
    transformers.logging.disable_progress_bar()


def load_config(checkpoint: Checkpoint) -> Any:
    try:
        return transformers.AutoConfig.from_pretrained(checkpoint.location, revision=checkpoint.revision)
    except Exception as error:  # a damaged folder fails in many ways
        raise cannot_load(checkpoint.location, error) from error


def move(model: Any, device: str, precision: Precision) -> None:
    try:
        model.to(torch.float16 if precision == "float16" else torch.float32).to(device)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(
            f"The model does not fit the free memory of {device}. End what else uses it, or use --device cpu."
        ) from None


def optimise(transformer: Any, device: str, precision: Precision) -> None:
    # A study keeps its precision on another kind of processor, where float32 stands in for what oneDNN lacks.
    if device != "cpu" or precision == "float16" or not _can_use_onednn(transformer.config):
        return
    for name, layer in list(transformer.named_modules()):
        if isinstance(layer, torch.nn.Linear):
            faster = IntegerLinear(layer) if precision == "int8" else FastLinear(layer, precision == "bfloat16")
            transformer.set_submodule(name, faster)


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)  # as MPS reports it
