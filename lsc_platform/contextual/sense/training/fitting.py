"""The training run behind `lsc train-encoder`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from lsc_platform.compute.work import Work
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.devices import choose_device, has_bfloat16
from lsc_platform.contextual.sense.encoder import load_base
from lsc_platform.contextual.sense.training.examples import Lemma, read_training_data
from lsc_platform.contextual.sense.training.lessons import Pair, Teacher
from lsc_platform.contextual.sense.training.network import Network
from lsc_platform.contextual.sense.weights import Base, save_weights
from lsc_platform.contextual.tokenising import load_tokeniser
from lsc_platform.files.writing import atomic

ADAPTER_RATE, HEAD_RATE, WARM_UP_STEPS = 1e-3, 3e-4, 20
SHARPNESS = 5.0
_TRANSLATION_WEIGHT = 3.0  # a translated usage is in one pair, and a tagged one in five
_START_USAGES, _START_CONTEXT = 3, 12


def ranking_loss(vectors: torch.Tensor, pairs: list[Pair]) -> torch.Tensor:
    """Of any two pairs, the more related must have the higher cosine (RankNet's loss).

    Pairs of different words are compared too, so that a distance means the same for every word.
    Translations are compared only with each other, as a change of language is a distance of its own.
    """
    first, second, relatedness, is_translation = torch.tensor(pairs, device=vectors.device).T
    cosines = (vectors[first] * vectors[second]).sum(dim=1)
    lead = (relatedness[:, None] - relatedness[None]).clamp(min=0)
    weight = torch.where(is_translation.bool(), _TRANSLATION_WEIGHT**2, 1.0)
    weights = lead * weight * (is_translation[:, None] == is_translation[None])
    losses = torch.nn.functional.softplus(SHARPNESS * (cosines[None] - cosines[:, None]))
    return torch.div((weights * losses).sum(), weights.sum().clamp(min=1))


def _start_head(network: Network, lemmas: list[Lemma], teacher: Teacher) -> None:
    usages, lemma_numbers, sense_names = [], [], []
    for number, lemma in enumerate(lemmas):
        attested = {sense: examples for sense, examples in lemma.items() if len(examples) >= _START_USAGES}
        for sense, examples in attested.items() if len(attested) > 1 else ():
            usages += [teacher.window(example, _START_CONTEXT) for example in examples[:_START_USAGES]]
            lemma_numbers += [number] * _START_USAGES
            sense_names += [f"{number} {sense.name}"] * _START_USAGES
    network.start_head(usages, np.array(lemma_numbers), np.array(sense_names))


def _stepper(network: Network, teacher: Teacher, steps: int) -> Callable[[], float]:
    """A function that takes the next step of training, and returns its loss."""
    adapters = [values for values in network.base.parameters() if values.requires_grad]
    groups = [{"params": adapters, "lr": ADAPTER_RATE}, {"params": [network.head], "lr": HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
    )

    def take_step() -> float:
        lesson = teacher.lesson()
        loss = ranking_loss(network(lesson.usages), lesson.pairs)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*adapters, network.head], 1.0)
        optimiser.step()
        schedule.step()
        return loss.item()

    return take_step


def train(
    folder: Path, base: Base, checkpoint: Checkpoint, out: Path, steps: int, seed: int, work: Work
) -> list[float]:
    """Write the weights to `out`, and return each step's loss."""
    tokeniser, device = load_tokeniser(checkpoint), choose_device(work.workers.device)
    data = read_training_data(folder, tokeniser, seed)
    torch.manual_seed(seed)
    torch.set_num_threads(work.workers.processes)
    number_type = torch.bfloat16 if device == "cpu" and has_bfloat16() else torch.float32
    # For such short sequences, plain attention has the quicker backward pass.
    model = load_base(checkpoint, dtype=number_type, attn_implementation="eager")
    network, teacher = Network(model, tokeniser.padding).to(device), Teacher(data, tokeniser, seed)
    with atomic(out) as partial_file:
        partial_file.touch()  # an unwritable place must not show only at the end
        work.map("starting the head", [partial(_start_head, network, data.lemmas["noad"], teacher)], encoder=True)
        losses = work.map("training", [_stepper(network, teacher, steps)] * steps, encoder=True)
        save_weights(partial_file, base, network.weights())
    return losses
