"""Our XL-Lexeme encoder against its authors' package, on a checkpoint in the real one's layout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.contextual.checkpoints import Checkpoint
from lsc_platform.contextual.encoder import Encoder
from lsc_platform.evaluation.dwug import read_dwug
from lsc_platform_tests.support.needs import CHECKOUT, require

pytestmark = pytest.mark.slow

PEER = """
from wordtransformer_peer import encode, make
make("FacebookAI/xlm-roberta-base", "model", layers=2)
encode("model", "usages.json", "peer.npz")
"""


def real_usages(real):
    usages = [
        usage
        for name in ("dwug_en", "dwug_es", "nor_dia_change/subset1")
        for usage in read_dwug(real("gold") / name).usages.select("sentence", "start", "end").sample(12, seed=0).rows()
    ]
    with (real("sejm-2023") / "speeches.jsonl").open(encoding="utf-8") as file:
        speech = next(text for line in file if len(text := json.loads(line)["text"]) > 3000)[:3000].rpartition(" ")[0]
    middle = speech.index(" ", 1500) + 1
    long = [
        (speech, 0, speech.index(" ")),
        (speech, middle, speech.index(" ", middle)),
        (speech, speech.rindex(" ") + 1, len(speech)),
    ]
    text, start, end = usages[0]
    return [
        *usages,
        *long,
        (text[start:], 0, end - start),
        (text[:end], start, end),
        (f"  a  {text[start:end]}\t ", 5, 5 + end - start),
    ]


def test_token_ids_and_vectors_match_wordtransformer(real, tmp_path):
    python = Path(os.environ.get("LSC_PEERS", CHECKOUT / ".peers")) / "bin" / "python"
    require(python.exists(), "needs the authors' package in its own environment: make peers")
    usages, model = real_usages(real), tmp_path / "model"
    (tmp_path / "usages.json").write_text(json.dumps(usages))
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT / "benchmarks/peers")}
    subprocess.run([python, "-c", PEER], cwd=tmp_path, env=environment, check=True)
    theirs = np.load(tmp_path / "peer.npz")
    assert (model / "pytorch_model.bin").exists()
    encoder = Encoder(Checkpoint(str(model), None, None, full_precision=False, needs_markers=True), "cpu")
    tokenised = encoder.tokenise(usages)
    assert [each.ids for each in tokenised] == json.loads(str(theirs["ids"]))
    assert sum(each.truncated for each in tokenised) >= 3
    ours = encoder.encode(tokenised, threads=2)
    # Untrained vectors all point one way, so only the centred cosine could tell a wrong one.
    for centre in (0, theirs["vectors"].mean(axis=0)):
        assert (unit_rows(ours - centre) * unit_rows(theirs["vectors"] - centre)).sum(axis=1).min() >= 0.9999
    shutil.rmtree(model)
