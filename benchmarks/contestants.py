"""One side of one comparison, in a process of its own. Each prints its seconds, loading aside, as JSON."""

import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import loky
import numpy as np
import polars as pl

from lsc_platform.compute.workers import Workers
from lsc_platform.study.schema import Contextual, Sgns

CORES = loky.cpu_count()


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def _training_text(path):
    from lsc_platform.sgns.text import TrainingText

    arrays = np.load(f"{path}.npz")
    return TrainingText(pl.read_parquet(f"{path}.parquet"), arrays["ids"], arrays["starts"])


def _train_ours(path, settings, warm_up=False):
    from dataclasses import replace

    from lsc_platform.sgns.training import TRAINERS

    text = _training_text(path)
    TRAINERS["numba"](replace(text, starts=text.starts[:2]) if warm_up else text, settings, 1)


def sgns_ours(path, settings):
    """As many models as cores, side by side."""
    settings = Sgns(**json.loads(settings))
    with Workers() as workers:
        workers.map("", [partial(_train_ours, path, settings, warm_up=True)] * 2 * CORES)
        return timed(lambda: workers.map("", [partial(_train_ours, path, settings)] * CORES))[0]


def _train_gensim(path, settings, threads):
    from gensim.models import Word2Vec

    model = Word2Vec(sg=1, vector_size=settings.dimensions, window=settings.window, workers=threads)
    model.build_vocab(corpus_file=f"{path}.txt")
    return timed(
        lambda: model.train(corpus_file=f"{path}.txt", total_words=model.corpus_total_words, epochs=settings.epochs)
    )[0]


def sgns_peer(path, settings):
    """The same models with `corpus_file`: side by side or in turn on all cores, whichever is faster."""
    settings = Sgns(**json.loads(settings))
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        side_by_side = max(pool.map(partial(_train_gensim, path, settings), [1] * CORES))
    return min(side_by_side, CORES * _train_gensim(path, settings, CORES))


def _annotate_ours(pipeline, texts):
    from lsc_platform.corpus.annotation import annotate_texts

    annotate = partial(annotate_texts, annotator=pipeline, language=pipeline[:2])
    annotate([("", "a")])
    seconds, tokens = timed(lambda: annotate([("", "\n\n".join(texts))]))
    return seconds, tokens.select("lemma", "pos").rows()


def _annotate_peer(pipeline, texts):
    import spacy

    from lsc_platform.corpus.annotators.passages import passages
    from lsc_platform.corpus.typography import plain_spelling

    # The peer is given the plain spelling ready made, so that both sides tag the same text.
    texts = [passage.text for passage in passages(plain_spelling("\n\n".join(texts), pipeline[:2]))]
    nlp = spacy.load(pipeline)
    return timed(lambda: [(token.lemma_, token.pos_) for doc in nlp.pipe(texts) for token in doc if not token.is_space])


def _annotate(annotate, pipeline, source, target):
    texts = json.loads(Path(source).read_bytes())
    with Workers() as workers:
        parts = workers.map("", [partial(annotate, pipeline, texts[number::CORES]) for number in range(CORES)])
    Path(target).write_text(json.dumps([token for _, tokens in parts for token in tokens]))
    return max(seconds for seconds, _ in parts)


def encode_ours(folder, source, target):
    from lsc_platform.contextual.checkpoints import Checkpoint
    from lsc_platform.contextual.devices import choose_device
    from lsc_platform.contextual.encoder import Encoder

    encoder = Encoder(Checkpoint(folder, None, None, False, True), choose_device("auto"))
    usages = json.loads(Path(source).read_bytes())
    encoder.encode(encoder.tokenise(usages[:2]))
    seconds, vectors = timed(lambda: encoder.encode(encoder.tokenise(usages), CORES))
    np.save(target, vectors)
    return seconds


def every_word_ours(source):
    """From usages to vectors in an empty cache, as a study does it."""
    from lsc_platform.compute.work import Work
    from lsc_platform.contextual.checkpoints import find_checkpoint
    from lsc_platform.contextual.settling import settle
    from lsc_platform.contextual.vectors import encode_usages
    from lsc_platform.study.folder import DataFolder

    usages = pl.read_parquet(source)
    with TemporaryDirectory() as root, Workers() as workers:
        work = Work(DataFolder.locate(root), workers)
        checkpoint = settle(find_checkpoint(Contextual(model="sense"), work.folder), work)
        encode_usages(usages.head(1), checkpoint, work)
        return timed(lambda: encode_usages(usages, checkpoint, work).matrix())[0]


def every_word_peer(source, count):
    """The usual way: each usage's sentence through the base model, in batches of 32. Only a random part is timed."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name, usages = "FacebookAI/xlm-roberta-base", pl.read_parquet(source)
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    @torch.inference_mode()
    def encode(batch):
        inputs = tokenizer(
            batch["sentence"].to_list(), padding=True, truncation=True, max_length=128, return_tensors="pt"
        )
        return model(**inputs).last_hidden_state

    encode(usages.head(1))
    part = usages.sample(int(count), seed=0, shuffle=True)
    return timed(lambda: [encode(batch) for batch in part.iter_slices(32)])[0] * len(usages) / len(part)


def _metrics(measure_block, words=13_000, usages=25, dimensions=1_024, block=500):
    """Blocks of random vectors; their values do not affect the time."""
    vectors = np.random.default_rng(0).random((block * 2 * usages, dimensions), np.float32)
    starts = np.arange(block)[:, None] * 2 * usages
    spans = starts + np.array([0, usages, usages, 2 * usages])
    measure_block(vectors, spans[:1])
    return timed(lambda: [measure_block(vectors, spans) for _ in range(words // block)])[0]


def metrics_ours():
    from lsc_platform.contextual.metrics import apd_and_prt

    return _metrics(apd_and_prt)


def metrics_peer():
    from sklearn.metrics.pairwise import cosine_similarity

    def loop(vectors, spans):
        for first, middle, _, end in spans:
            earlier, later = vectors[first:middle], vectors[middle:end]
            yield (
                1 - cosine_similarity(earlier, later).mean(),
                1 - cosine_similarity([earlier.mean(axis=0)], [later.mean(axis=0)]),
            )

    return _metrics(lambda vectors, spans: list(loop(vectors, spans)))


annotate_ours, annotate_peer = partial(_annotate, _annotate_ours), partial(_annotate, _annotate_peer)

if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
