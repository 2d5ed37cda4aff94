"""One vector for each usage of a word.

A model that has the tokens <t> and </t> is run by XL-Lexeme's contract: the target is marked, and the
vector is the checkpoint's own pooling of the last layer. Any other model gives the mean of the target's
sub-words at a layer five sixths up, where meaning is best told apart; the layers above are not loaded.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from lsc_platform.compute.arrays import Array
from lsc_platform.contextual.batching import BatchedModel, padded, target_means
from lsc_platform.contextual.checkpoints import Checkpoint, cannot_load
from lsc_platform.contextual.devices import choose_precision, load_config, move, optimise, quieten_transformers
from lsc_platform.contextual.tokenising import Tokenised, Usage, load_tokeniser
from lsc_platform.errors import UserError


class Encoder(BatchedModel):
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        super().__init__(device)
        quieten_transformers()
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
        precision = checkpoint.precision or choose_precision(checkpoint, self.device)
        move(self.model, self.device, precision)
        optimise(self.model[0].auto_model, self.device, precision)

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
        return np.stack(self.outputs(tokenised, threads))

    def _forward(self, batch: list[Tokenised]) -> list[Array]:
        inputs, targets = padded(batch, self.tokeniser.padding, self.device)
        output = self.model(inputs)
        if self.tokeniser.markers:
            return list(output["sentence_embedding"].float().cpu().numpy())
        return list(target_means(targets, output["token_embeddings"]).cpu().numpy())


@lru_cache(maxsize=1)
def load_encoder(checkpoint: Checkpoint, device: str) -> Encoder:
    return Encoder(checkpoint, device)
