import inspect

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, modeling_utils

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.devices import choose_device
from lsc_platform.contextual.encoder import Encoder
from lsc_platform.errors import UserError

USAGES = [
    ("The river xyz of the bank.", 10, 13),
    ("bank", 0, 4),
    ("the " * 300 + "bank" + " the" * 300, 1200, 1204),
]


def encoder_for(folder, layer=None, device="cpu", full=True, needs_markers=False):
    return Encoder(Checkpoint(str(folder), None, layer, full, needs_markers), device)


@pytest.mark.parametrize(("layer", "expected_layer"), [(None, 5), (2, 2)])
def test_a_plain_model_gives_the_mean_of_the_targets_sub_words_at_the_layer(plain_encoder, layer, expected_layer):
    encoder = encoder_for(plain_encoder, layer)
    inputs = AutoTokenizer.from_pretrained(plain_encoder)(USAGES[0][0], return_tensors="pt")
    states = AutoModel.from_pretrained(plain_encoder)(**inputs, output_hidden_states=True).hidden_states
    expected = states[expected_layer][0, 3:6].mean(dim=0).detach()  # x ##y ##z
    np.testing.assert_allclose(encoder.encode(encoder.tokenise(USAGES))[0], expected, atol=1e-4)
    assert encoder.model[0].auto_model.config.num_hidden_layers == expected_layer


def test_the_default_precision_keeps_a_plain_models_geometry(plain_encoder):
    exact, quick = (
        each.encode(each.tokenise(USAGES))
        for each in (encoder_for(plain_encoder), encoder_for(plain_encoder, full=False))
    )
    centre = exact.mean(axis=0)
    assert (unit_rows(exact - centre) * unit_rows(quick - centre)).sum(axis=1).min() > 0.999


def test_a_marked_model_keeps_the_target_in_a_long_sentence(marked_encoder):
    encoder = encoder_for(marked_encoder)
    long = encoder.tokenise(USAGES)[2]
    side = (126 - 3) // 2
    expected = ["[CLS]", *["the"] * side, "<t>", "bank", "</t>", *["the"] * side, "[SEP]"]
    assert AutoTokenizer.from_pretrained(marked_encoder).convert_ids_to_tokens(long.ids) == expected
    assert long.truncated
    mean = AutoModel.from_pretrained(marked_encoder)(torch.tensor([long.ids])).last_hidden_state[0].mean(dim=0).detach()
    np.testing.assert_allclose(encoder.encode([long])[0], mean, atol=1e-4)


def test_batches_shrink_after_running_out_of_memory(plain_encoder, monkeypatch):
    encoder = encoder_for(plain_encoder)
    tokenised = encoder.tokenise(USAGES * 10)
    expected, forward = encoder.encode(tokenised), encoder._forward

    def small_memory(batch):
        if len(batch) * len(batch[0].ids) > 120:
            raise torch.OutOfMemoryError
        return forward(batch)

    monkeypatch.setattr(encoder, "_forward", small_memory)
    np.testing.assert_allclose(encoder.encode(tokenised), expected, atol=1e-4)
    assert encoder.token_budget <= 120


def test_a_model_too_large_for_the_device_is_a_clear_error(plain_encoder, monkeypatch):
    moved = torch.nn.Module.to

    def to_full_gpu(model, where):
        if where == "cuda":
            raise torch.OutOfMemoryError
        return moved(model, where)

    monkeypatch.setattr(torch.nn.Module, "to", to_full_gpu)
    with pytest.raises(UserError, match="does not fit the free memory of cuda"):
        encoder_for(plain_encoder, device="cuda")


def test_asking_for_an_absent_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match='"cuda" was asked for'):
        choose_device("cuda")


def test_loading_a_model_starts_no_conversion_in_the_background(plain_encoder, monkeypatch):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    encoder_for(plain_encoder)
    assert 'is_env_variable_true("DISABLE_SAFETENSORS_CONVERSION")' in inspect.getsource(modeling_utils)
    assert modeling_utils.is_env_variable_true("DISABLE_SAFETENSORS_CONVERSION")


def test_a_model_that_cannot_serve_is_a_clear_error(tmp_path, plain_encoder):
    with pytest.raises(UserError, match=f"The model {tmp_path} cannot be loaded"):
        encoder_for(tmp_path)
    with pytest.raises(UserError, match="not XL-Lexeme"):
        encoder_for(plain_encoder, needs_markers=True)
    with pytest.raises(UserError, match="has 6 layers"):
        encoder_for(plain_encoder, layer=7)
