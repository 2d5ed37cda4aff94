"""`lsc train-encoder`."""

from dataclasses import replace
from pathlib import Path
from statistics import mean

from lsc_platform.cli.printing import say
from lsc_platform.compute.events import Working
from lsc_platform.compute.progress import shown_progress
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Workers
from lsc_platform.contextual.checkpoints import find_checkpoint
from lsc_platform.contextual.sense.weights import Base
from lsc_platform.errors import UserError
from lsc_platform.store.artefacts import Node
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import WEIGHTS_SUFFIX, Contextual


def train_encoder(path: Path, out: Path, base: Base, steps: int, seed: int, workers: Workers) -> None:
    if out.suffix != WEIGHTS_SUFFIX or out.exists():
        raise UserError(f"{out}: name a new file that ends in {WEIGHTS_SUFFIX}.")
    from lsc_platform.contextual.sense.training.fitting import train

    folder = DataFolder.locate()
    if Path(base.location).is_dir():
        base = replace(base, location=str(Path(base.location).resolve()))
    checkpoint = find_checkpoint(Contextual(model=base.location, layer=base.layers), folder)
    with workers, shown_progress() as show:
        work = Work(folder, workers, lambda progress: show(Working(Node("encoder"), progress)))
        losses = train(path, base, checkpoint, out, steps, seed, work)
    tenth = max(1, steps // 10)
    say(f"Mean loss: {mean(losses[:tenth]):.3f} in the first tenth, {mean(losses[-tenth:]):.3f} in the last.")
    say(f'To use the weights, set model = "{out.resolve().as_posix()}" in [contextual].')
