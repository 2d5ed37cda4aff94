"""Run a model on token sequences, in batches of like length that fit the device's memory."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.processes import release_free_memory
from lsc_platform.contextual.devices import is_out_of_memory
from lsc_platform.contextual.tokenising import Tokenised
from lsc_platform.errors import UserError

# Tokens in a batch, padding included. A processor does best with what fits its cache.
TOKEN_BUDGETS = {"cpu": 768, "mps": 8_192, "cuda": 32_768}


def batches_by_length(tokenised: Sequence[Tokenised], budget: int) -> list[list[int]]:
    """The items' numbers, the longest first, in batches of at most `budget` tokens."""
    order = sorted(range(len(tokenised)), key=lambda number: -len(tokenised[number].ids))
    batches, first = [], 0
    while first < len(order):
        size = max(1, budget // len(tokenised[order[first]].ids))
        batches.append(order[first : first + size])
        first += size
    return batches


def padded(batch: Sequence[Tokenised], padding: int, device: str) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
    """A transformer's inputs, and the weights that average each item's target."""
    ids = np.full((len(batch), max(len(each.ids) for each in batch)), padding)
    present, target = np.zeros_like(ids), np.zeros(ids.shape, np.float32)
    for row, each in enumerate(batch):
        ids[row, : len(each.ids)], present[row, : len(each.ids)] = each.ids, 1
        target[row, slice(*each.target)] = 1 / (each.target[1] - each.target[0])
    inputs = {"input_ids": torch.from_numpy(ids).to(device), "attention_mask": torch.from_numpy(present).to(device)}
    return inputs, torch.from_numpy(target).to(device)


def target_means(weights: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
    return torch.einsum("bt,btd->bd", weights, states.float())


class BatchedModel(ABC):
    def __init__(self, device: str) -> None:
        self.device = device
        self.token_budget = TOKEN_BUDGETS[torch.device(device).type]

    @abstractmethod
    def _forward(self, batch: list[Tokenised]) -> list[Array]:
        """The model's output for each item."""

    def outputs(self, tokenised: Sequence[Tokenised], threads: int = 1) -> list[Array]:
        """Each item's output, in the given order."""
        numbers = batches_by_length(tokenised, self.token_budget)
        batches = [[tokenised[number] for number in batch] for batch in numbers]
        # A whole batch for each core beats splitting each product, and no core waits for another.
        threads, threads_before = threads if self.device == "cpu" else 1, torch.get_num_threads()
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            found = [output for outputs in pool.map(self._within_memory, batches) for output in outputs]
        torch.set_num_threads(threads_before)
        release_free_memory()
        return [found[place] for place in np.argsort(np.concatenate(numbers))]

    def _within_memory(self, batch: list[Tokenised]) -> list[Array]:
        tokens = len(batch) * len(batch[0].ids)
        if tokens <= self.token_budget or len(batch) == 1:
            try:
                with torch.inference_mode():
                    return self._forward(batch)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise UserError(
                        f"One sentence does not fit the memory of {self.device}. Use --device cpu."
                    ) from None
                self.token_budget = tokens // 2
        half = len(batch) // 2
        return self._within_memory(batch[:half]) + self._within_memory(batch[half:])
