"""The sense encoder at work: one pass over a passage gives a vector for each of its sub-words."""

from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from lsc_platform.compute.arrays import Array
from lsc_platform.contextual.batching import BatchedModel, padded
from lsc_platform.contextual.checkpoints import Checkpoint, cannot_load
from lsc_platform.contextual.devices import choose_precision, move, optimise, quieten_transformers
from lsc_platform.contextual.sense.weights import load_weights
from lsc_platform.contextual.tokenising import Tokenised, load_tokeniser


def load_base(checkpoint: Checkpoint, **options: Any) -> Any:
    """The base model's lower layers, frozen."""
    quieten_transformers()
    try:
        model = AutoModel.from_pretrained(
            checkpoint.location,
            revision=checkpoint.revision,
            num_hidden_layers=checkpoint.layer,
            add_pooling_layer=False,
            **options,
        )
    except Exception as error:  # a damaged folder fails in many ways
        raise cannot_load(checkpoint.location, error) from error
    return model.eval().requires_grad_(False)


class SenseEncoder(BatchedModel):
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(device)
        assert checkpoint.adapters
        self.padding = load_tokeniser(checkpoint).padding
        self.model = load_base(checkpoint, dtype=torch.float32)
        weights = {name: torch.from_numpy(values) for name, values in load_weights(checkpoint.adapters.path).items()}
        for name, layer in self.model.named_modules():
            if f"{name}.up" in weights:  # added in, an adapter costs no time
                layer.weight += weights[f"{name}.up"] @ weights[f"{name}.down"]
        self.head = torch.nn.Linear(*weights["head.weight"].shape[::-1])
        self.head.load_state_dict({"weight": weights["head.weight"], "bias": weights["head.bias"]})
        precision = checkpoint.precision or choose_precision(checkpoint, self.device)
        move(self.model, self.device, precision)
        move(self.head, self.device, "float32")
        optimise(self.model, self.device, precision)

    def _forward(self, batch: list[Tokenised]) -> list[Array]:
        """A row for each sub-word of the target. The head is linear, so a word's vector is the mean of its rows."""
        inputs, _ = padded(batch, self.padding, self.device)
        states = self.model(**inputs).last_hidden_state.float()
        vectors = self.head(states).cpu().numpy()
        return [np.array(rows[slice(*each.target)]) for rows, each in zip(vectors, batch, strict=True)]


@lru_cache(maxsize=1)
def load_sense_encoder(checkpoint: Checkpoint, device: str) -> SenseEncoder:
    return SenseEncoder(checkpoint, device)
