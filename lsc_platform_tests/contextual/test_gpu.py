"""Several GPUs, played by processes, and what only a real one can show. Those tests skip without it, also in CI."""

from functools import partial

import numpy as np
import polars as pl
import pytest
import torch

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Workers
from lsc_platform.contextual import tasks
from lsc_platform.contextual.checkpoints import Checkpoint, find_checkpoint
from lsc_platform.contextual.encoder import Encoder
from lsc_platform.contextual.settling import settle
from lsc_platform.contextual.vectors import encode_usages
from lsc_platform.errors import UserError
from lsc_platform.store.store import Store
from lsc_platform.study.schema import Contextual
from lsc_platform_tests.support.corpora import made_up_text
from lsc_platform_tests.support.gpus import claim_in_company

needs_gpu = pytest.mark.skipif(
    not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="needs a GPU"
)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
USAGES = pl.DataFrame({"sentence": made_up_text(1900, 0, 400).split(". ")}).with_columns(start=0, end=3)


def test_each_gpu_gets_a_process_of_its_own_which_keeps_it(site, tmp_path):
    meeting = tmp_path / "meeting"
    meeting.mkdir()
    with Workers(1) as workers:
        calls = [partial(claim_in_company, Store(site.folder), meeting, 3)] * 9
        claims = set(workers.map("", calls, encoder=True, gpus=3))
    assert sorted(gpu for _, gpu in claims) == [0, 1, 2]
    assert len({process for process, _ in claims}) == 3


def vectors_on(device, model, site, precision):
    with Workers(2, device=device) as workers:
        work = Work(site.folder, workers)
        checkpoint = settle(find_checkpoint(Contextual(model=str(model), precision=precision), site.folder), work)
        return checkpoint.precision, encode_usages(USAGES, checkpoint, work).matrix()


@needs_gpu
@pytest.mark.parametrize("model", ["plain_encoder", "marked_encoder", "sense_encoder"])
@pytest.mark.parametrize("processes", [1, pytest.param(2, marks=needs_cuda)])
def test_a_gpu_gives_the_processors_vectors_in_half_precision(site, request, monkeypatch, model, processes):
    model = request.getfixturevalue(model)
    monkeypatch.setattr(tasks, "gpu_names", lambda: ["the same"] * processes)
    (half, found), (_, exact) = vectors_on("auto", model, site, "auto"), vectors_on("cpu", model, site, "full")
    centre = exact.mean(axis=0)
    assert half == "float16"
    assert (unit_rows(found - centre) * unit_rows(exact - centre)).sum(axis=1).min() > 0.99


@pytest.fixture
def limit_memory():
    def limit(size):
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(size / torch.cuda.get_device_properties(0).total_memory)

    yield limit
    torch.cuda.set_per_process_memory_fraction(1.0)


@needs_cuda
def test_batches_shrink_on_a_gpu_that_is_really_short_of_memory(plain_encoder, limit_memory):
    encoder = Encoder(Checkpoint(str(plain_encoder), None, None, True, False), "cuda")
    tokenised, budget = encoder.tokenise(USAGES.rows() * 20), encoder.token_budget
    expected = encoder.encode(tokenised)
    torch.cuda.empty_cache()
    limit_memory(torch.cuda.memory_reserved() + 8 * 2**20)
    np.testing.assert_allclose(encoder.encode(tokenised), expected, atol=1e-3)
    assert encoder.token_budget < budget


@needs_cuda
def test_a_gpu_with_no_room_for_the_model_is_a_clear_error(plain_encoder, limit_memory):
    limit_memory(1)
    with pytest.raises(UserError, match="does not fit the free memory"):
        [Encoder(Checkpoint(str(plain_encoder), None, None, True, False), "cuda") for _ in range(200)]
