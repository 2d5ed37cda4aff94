"""One vector for each usage of a word.

A model that has the tokens <t> and </t> is run by XL-Lexeme's contract: the target is marked, and the
vector is the checkpoint's own pooling of the last layer. Any other model gives the mean of the target's
sub-words at a layer five sixths up, where meaning is best told apart; the layers above are not loaded.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.workers import Device
from lsc_platform.contextual.checkpoints import Checkpoint, cannot_load
from lsc_platform.contextual.devices import choose_device, choose_precision, is_out_of_memory, load_config, optimise
from lsc_platform.contextual.tokenising import Tokenised, Usage, load_tokeniser
from lsc_platform.errors import UserError

# Tokens in a batch, padding included. A processor does best with what fits its cache.
TOKEN_BUDGETS = {"cpu": 768, "mps": 8_192, "cuda": 32_768}


class Encoder:
    def __init__(self, checkpoint: Checkpoint, device: Device) -> None:
        transformers.logging.set_verbosity_error()  # it would list the layers that we leave out on purpose
        transformers.logging.disable_progress_bar()
        self.device = choose_device(device)
        self.token_budget = TOKEN_BUDGETS[self.device]
        self.tokeniser = load_tokeniser(checkpoint)
        try:
            self.model = SentenceTransformer(
                checkpoint.location,
                revision=checkpoint.revision,
                device="cpu",
                config_kwargs=self._layers_to_load(checkpoint),
                model_kwargs={"dtype": torch.float32},
            ).eval()
        except UserError:
            raise
        except Exception as error:  # a damaged folder fails in many ways
            raise cannot_load(checkpoint.location, error) from error
        optimise(self.model, self.device, checkpoint.precision or choose_precision(checkpoint, self.device))

    def _layers_to_load(self, checkpoint: Checkpoint) -> dict[str, int]:
        if self.tokeniser.markers:
            if checkpoint.layer:
                raise UserError("contextual.layer: XL-Lexeme models always use their last layer. Remove this key.")
            return {}
        depth = load_config(checkpoint).num_hidden_layers
        if (checkpoint.layer or 0) > depth:
            raise UserError(f"contextual.layer: {checkpoint.location} has {depth} layers. Choose one of them.")
        return {"num_hidden_layers": checkpoint.layer or round(depth * 5 / 6)}

    def tokenise(self, usages: Sequence[Usage]) -> list[Tokenised]:
        if self.tokeniser.markers:
            return self.tokeniser.mark_targets(usages, self.model.max_seq_length or 128)
        return self.tokeniser.locate_targets(usages)

    def encode(self, tokenised: Sequence[Tokenised], threads: int = 1) -> Array:
        """Vectors in the given order, computed in batches of like length."""
        order = sorted(range(len(tokenised)), key=lambda number: -len(tokenised[number].ids))
        batches, first = [], 0
        while first < len(order):
            size = max(1, self.token_budget // len(tokenised[order[first]].ids))
            batches.append([tokenised[number] for number in order[first : first + size]])
            first += size
        # A whole batch for each core beats splitting each product, and no core waits for another.
        threads_before = torch.get_num_threads()
        with ThreadPoolExecutor(
            threads if self.device == "cpu" else 1, initializer=torch.set_num_threads, initargs=(1,)
        ) as pool:
            vectors = torch.cat(list(pool.map(self._encode_within_memory, batches))).cpu().numpy()
        torch.set_num_threads(threads_before)
        return np.asarray(vectors[np.argsort(order)])

    def _encode_within_memory(self, batch: list[Tokenised]) -> torch.Tensor:
        tokens = len(batch) * len(batch[0].ids)
        if tokens <= self.token_budget or len(batch) == 1:
            try:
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
        return torch.cat([self._encode_within_memory(batch[:half]), self._encode_within_memory(batch[half:])])

    @torch.inference_mode()
    def _forward(self, batch: list[Tokenised]) -> torch.Tensor:
        ids = np.full((len(batch), len(batch[0].ids)), self.tokeniser.padding)
        present, target = np.zeros_like(ids), np.zeros(ids.shape, np.float32)
        for row, each in enumerate(batch):
            ids[row, : len(each.ids)], present[row, : len(each.ids)] = each.ids, 1
            target[row, slice(*each.target)] = 1 / (each.target[1] - each.target[0])
        features = {"input_ids": ids, "attention_mask": present}
        output = self.model({name: torch.from_numpy(values).to(self.device) for name, values in features.items()})
        if self.tokeniser.markers:
            return torch.as_tensor(output["sentence_embedding"]).float()
        return torch.einsum("bt,btd->bd", torch.from_numpy(target).to(self.device), output["token_embeddings"].float())


@lru_cache(maxsize=1)
def load_encoder(checkpoint: Checkpoint, device: Device) -> Encoder:
    return Encoder(checkpoint, device)
