import json
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from transformers import AutoModel, AutoTokenizer

from lsc_platform.cli.train_encoder import train_encoder
from lsc_platform.compute.arrays import unit_rows
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Workers
from lsc_platform.contextual.checkpoints import Checkpoint, find_checkpoint
from lsc_platform.contextual.linear_layers import IntegerLinear
from lsc_platform.contextual.sense.passages import CORE, MARGIN, passage_around
from lsc_platform.contextual.sense.training.examples import read_training_data
from lsc_platform.contextual.sense.training.fitting import SHARPNESS, ranking_loss
from lsc_platform.contextual.sense.training.lessons import Pair
from lsc_platform.contextual.sense.training.network import discriminants
from lsc_platform.contextual.sense.weights import SHIPPED, Base, load_weights
from lsc_platform.contextual.settling import settle
from lsc_platform.contextual.tokenising import load_tokeniser
from lsc_platform.contextual.vectors import encode_usages
from lsc_platform.errors import UserError
from lsc_platform.study.schema import Contextual
from lsc_platform_tests.support.corpora import TOPIC_WORDS
from lsc_platform_tests.support.needs import require

x86_only = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs an x86 processor")


def encode(site, model, marked, precision="auto"):
    """Encode sentences in which the target stands in [brackets]."""
    rows = [(text.replace("[", "").replace("]", ""), text.index("["), text.index("]") - 1) for text in marked]
    checkpoint = find_checkpoint(Contextual(model=str(model), precision=precision), site.folder)
    usages = pl.DataFrame(rows, ["sentence", "start", "end"], orient="row")
    work = Work(site.folder, site.workers)
    return encode_usages(usages, settle(checkpoint, work), work)


@pytest.mark.parametrize(("precision", "least_cosine"), [("full", 0.9999), ("auto", 0.999)])
def test_a_vector_is_the_head_of_the_adapted_models_mean_over_the_targets_sub_words(
    site, plain_encoder, sense_encoder, precision, least_cosine
):
    weights, model = load_weights(sense_encoder), AutoModel.from_pretrained(plain_encoder)
    up, down = (torch.from_numpy(weights[f"encoder.layer.4.output.dense.{side}"]) for side in ("up", "down"))
    model.encoder.layer[4].output.dense.register_forward_hook(lambda _, given, out: out + given[0] @ down.T @ up.T)
    inputs = AutoTokenizer.from_pretrained(plain_encoder)("The river xyz of the bank.", return_tensors="pt")
    states = model(**inputs, output_hidden_states=True).hidden_states[5][0].detach().numpy()
    expected = np.stack([states[3:6].mean(axis=0), states[8]]) @ weights["head.weight"].T + weights["head.bias"]
    found = encode(site, sense_encoder, ["The river [xyz] of the bank.", "The river xyz of the [bank]."], precision)
    assert (found.matrix() * unit_rows(expected)).sum(axis=1).min() > least_cosine


def test_a_sentence_is_encoded_once_for_all_its_words_and_whatever_is_beside_it(site, sense_encoder, tmp_path):
    long = "the water of the " * 40
    first = encode(site, sense_encoder, ["The [river] of the bank.", f"{long}[song] {long}"])
    again = encode(site, sense_encoder, ["The river of the [bank].", "The [river] of the bank.", "The [king]."])
    assert (first.newly_encoded, again.newly_encoded) == (2, 1)
    site.root = tmp_path / "other"
    alone = encode(site, sense_encoder, ["The [river] of the bank."])
    np.testing.assert_allclose(alone.matrix()[0], first.matrix()[0], atol=0.01)


@given(st.integers(1, 500), st.data())
def test_every_sub_word_is_read_in_a_short_passage_with_context_on_both_sides(length, data):
    position = data.draw(st.integers(0, length - 1))
    passage = passage_around(position, length)
    assert passage.start <= max(0, position - MARGIN) and min(length, position + MARGIN + 1) <= passage.stop
    assert passage.stop - passage.start <= CORE + 3 * MARGIN


@x86_only
def test_products_of_bytes_are_near_the_exact_ones_at_any_scale():
    torch.manual_seed(0)
    layer, values = torch.nn.Linear(256, 64), torch.randn(2, 4, 256) * torch.tensor([0, 1e-3, 1, 1e3])[:, None]
    exact = layer(values).detach()
    errors = (IntegerLinear(layer)(values) - exact).norm(dim=-1)
    assert (errors <= 0.02 * (exact - layer.bias).norm(dim=-1)).all()


@x86_only
@pytest.mark.slow
def test_products_of_bytes_do_not_overflow_without_vnni():
    script = (
        "import torch; from lsc_platform.contextual.linear_layers import IntegerLinear;"
        "torch.cpu.get_capabilities = dict;"
        "layer = torch.nn.Linear(256, 64); layer.weight.data[:] = 1; layer.bias.data[:] = 0;"
        "print(IntegerLinear(layer)(torch.ones(1, 8, 256)).min().item())"
    )
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True).stdout
    assert float(printed) == pytest.approx(256, rel=1e-3)


@pytest.mark.slow
def test_the_shipped_encoder_is_small_and_tells_senses_apart_in_three_languages(site):
    assert SHIPPED.stat().st_size < 5e6
    try:
        settle(find_checkpoint(Contextual(model="sense"), site.folder), Work(site.folder, site.workers))
    except UserError:
        require(False, "needs xlm-roberta-base from the hub")
    triples = [
        "We fished from the [bank] of the stream.", "Reeds grew along the muddy [banks].", "The [bank] refused her a loan.",
        "Le [vol] pour Rome a décollé à midi.", "Tous les [vols] sont retardés par le brouillard.", "Il est en prison pour le [vol] d'une montre.",
        "Król mieszkał w [zamku] na wzgórzu.", "Zwiedzaliśmy ruiny średniowiecznego [zamku].", "Klucz złamał się w [zamku].",
    ]  # fmt: skip
    exact = encode(site, "sense", triples, precision="full").matrix()
    for first, alike, other in exact.reshape(3, 3, -1):
        assert first @ alike > max(first @ other, alike @ other) + 0.1
    assert (exact * encode(site, "sense", triples).matrix()).sum(axis=1).mean() > 0.97


def test_weights_that_cannot_serve_are_a_clear_error(site):
    site.write("mine.safetensors", "not weights")
    for name in ("mine.safetensors", "absent.safetensors"):
        with pytest.raises(UserError, match=f"{name}: no weights of a sense encoder"):
            find_checkpoint(Contextual(model=name), site.folder)
    with pytest.raises(ValueError, match="trained for one layer"):
        Contextual(model="sense", layer=3)


def test_the_loss_ranks_pairs_by_relatedness_and_keeps_translations_apart():
    angles = torch.tensor([0, 0.5, 1.2, 3.0])
    vectors = torch.stack([angles.cos(), angles.sin()], dim=1)
    pairs = [Pair(0, 1, 3), Pair(0, 2, 1), Pair(0, 3, 3, is_translation=True)]
    expected = -np.log(expit(SHARPNESS * (np.cos(0.5) - np.cos(1.2))))
    assert ranking_loss(vectors, pairs).item() == pytest.approx(expected, rel=1e-5)


def test_the_starting_head_looks_where_senses_differ_and_not_where_words_or_usages_do():
    generator, senses = np.random.default_rng(0), np.repeat(np.arange(200), 5)
    by_word, by_usage = generator.normal(0, 5, 100)[senses // 2], generator.normal(0, 5, 1_000)
    vectors = np.column_stack([by_word, by_usage, generator.normal(0, 8, 200)[senses]])
    assert abs(unit_rows(discriminants(vectors, senses // 2, senses, 1))[0, 2]) > 0.99


def write_training_data(site):
    """Words whose sense shows only in the last word of the sentence."""
    generator, rows = np.random.default_rng(0), []
    for lemma in TOPIC_WORDS[0]:
        for sense, cue in enumerate(("king", "horse")):
            for _ in range(6):
                text = " ".join([lemma, *generator.choice(np.ravel(TOPIC_WORDS[4:]), 5), cue])
                usage = {"lemma": lemma, "pos": "NOUN", "sense": f"{lemma}.{sense}", "text": text}
                rows.append(usage | {"start": 0, "end": len(lemma)})
    for name, more in {"noad": {}, "semcor": {}, "oewn": {"lexfile": "noun.act", "gloss": "the song"}}.items():
        site.write(f"senses/{name}/usages.jsonl", "\n".join(json.dumps(row | more) for row in rows))
    lines = [f"the <word>river</word> king\tthe <word>water</word> {end}" for end in ("king\tT", "horse\tF")]
    site.write("senses/am2ico/xx/dev.tsv", "\n".join(["context1\tcontext2\tlabel", *lines]))
    return site.root / "senses"


def test_training_gives_weights_that_heed_what_the_tags_depend_on(site, plain_encoder, monkeypatch):
    monkeypatch.setenv("LSC_DATA", str(site.root))
    data, out, threads = write_training_data(site), site.root / "mine.safetensors", torch.get_num_threads()
    arguments = Base(str(plain_encoder), 4), 60, 0
    train_encoder(data, out, *arguments, Workers(1, device="cpu"))
    torch.set_num_threads(threads)
    sentences = ["[river] song drum flute bread soup king", "[river] oven salt cheese dance sugar king", "[river] song drum flute bread soup horse"]  # fmt: skip
    first, same_cue, same_topic = encode(site, out, sentences).matrix()
    assert first @ same_cue > first @ same_topic
    with pytest.raises(UserError, match="name a new file"):
        train_encoder(data, out, *arguments, Workers(1, device="cpu"))
    with pytest.raises(UserError, match="training data is not whole"):
        train_encoder(site.root, site.root / "other.safetensors", *arguments, Workers(1, device="cpu"))


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("am2ico/xx/dev.tsv", "the <word>river</word>\tthe water\tT", "line 4: not a pair"),
        ("am2ico/xx/dev.tsv", "a <word>river</word>\ta <word>water</word>\tyes", "line 4: not a pair"),
        ("noad/usages.jsonl", '{"lemma":"a","pos":"X","sense":"a.1","text":"a","start":3,"end":4}', "incomplete"),
        ("noad/usages.jsonl", '{"lemma":"a","pos":"X","text":"a","start":0,"end":1}', "incomplete"),
    ],
)
def test_a_faulty_line_of_training_data_is_named(site, plain_encoder, name, line, message):
    data, tokeniser = (
        write_training_data(site),
        load_tokeniser(Checkpoint(str(plain_encoder), None, None, False, False)),
    )
    site.write(f"senses/{name}", f"{(data / name).read_text()}\n{line}")
    with pytest.raises(UserError, match=f"{name}, .*{message}"):
        read_training_data(data, tokeniser, seed=0)
