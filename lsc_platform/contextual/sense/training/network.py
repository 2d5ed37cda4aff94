"""The network under training: a frozen base model with low-rank adapters (LoRA), and a linear head."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.linalg
import torch
from torch.nn.functional import linear

from lsc_platform.compute.arrays import Array
from lsc_platform.contextual.batching import batches_by_length, padded, target_means
from lsc_platform.contextual.tokenising import Tokenised

RANK, DIMENSIONS = 16, 128
ADAPTED_LAYERS = 6  # the top ones
_TOKENS_AT_ONCE = 600


class Adapted(torch.nn.Module):
    """A frozen linear layer plus the product of two thin matrices."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer
        self.down = torch.nn.Parameter(torch.randn(RANK, layer.in_features) * 0.6 / layer.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(layer.out_features, RANK))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        rows = values.flatten(end_dim=-2)
        thin = linear(rows, self.down.to(rows.dtype))
        return torch.addmm(self.layer(rows), thin, self.up.to(rows.dtype).T).view(*values.shape[:-1], -1)


def _scatter_within(vectors: Array, groups: Array) -> Array:
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), vectors.shape[1]))
    np.add.at(sums, group, vectors)
    residuals = vectors - (sums / sizes[:, None])[group]
    return np.asarray(residuals.T @ residuals / (len(vectors) - len(sizes)))


def discriminants(vectors: Array, lemmas: Array, senses: Array, count: int) -> Array:
    """A row for each direction in which a word's usages differ most, for how little those of one sense do."""
    within_senses = _scatter_within(vectors, senses)
    ridge = np.trace(within_senses) / len(within_senses) * np.eye(len(within_senses))
    _, directions = scipy.linalg.eigh(_scatter_within(vectors, lemmas), within_senses + ridge)
    return np.asarray(directions.T[::-1][:count], np.float32)


class Network(torch.nn.Module):
    def __init__(self, base: Any, padding: int) -> None:
        super().__init__()
        self.base, self.padding, width = base, padding, base.config.hidden_size
        for block in base.encoder.layer[-ADAPTED_LAYERS:]:
            for name, layer in list(block.named_modules()):
                if isinstance(layer, torch.nn.Linear):
                    block.set_submodule(name, Adapted(layer))
        self.head = torch.nn.Parameter(torch.zeros(min(DIMENSIONS, width), width))
        self.mean, self.deviation = torch.nn.Buffer(torch.zeros(width)), torch.nn.Buffer(torch.ones(width))

    def states(self, usages: Sequence[Tokenised]) -> torch.Tensor:
        """Each target's standardised state in the last layer."""
        numbers, means = batches_by_length(usages, _TOKENS_AT_ONCE), []
        for batch in numbers:
            inputs, targets = padded([usages[number] for number in batch], self.padding, str(self.head.device))
            means.append(target_means(targets, self.base(**inputs).last_hidden_state))
        return (torch.cat(means)[np.argsort(np.concatenate(numbers))] - self.mean) / self.deviation

    def forward(self, usages: Sequence[Tokenised]) -> torch.Tensor:
        return torch.nn.functional.normalize(linear(self.states(usages), self.head))

    @torch.no_grad()
    def start_head(self, usages: Sequence[Tokenised], lemmas: Array, senses: Array) -> None:
        """The best head for the unadapted model, which has a closed form."""
        states = self.states(usages)
        self.mean.copy_(states.mean(dim=0))
        self.deviation.copy_(states.std(dim=0))
        standardised = ((states - self.mean) / self.deviation).cpu().numpy()
        head = torch.from_numpy(discriminants(standardised, lemmas, senses, len(self.head)))
        self.head.copy_(head / head.std() / head.shape[1] ** 0.5)

    @torch.no_grad()
    def weights(self) -> dict[str, Array]:
        """As `save_weights` takes them, with the standardising folded into the head."""
        head = self.head / self.deviation
        tensors = {name: values for name, values in self.base.named_parameters() if values.requires_grad}
        tensors |= {"head.weight": head, "head.bias": -head @ self.mean}
        return {name: values.detach().cpu().numpy() for name, values in tensors.items()}
