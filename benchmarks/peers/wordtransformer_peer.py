"""Runs in the environment of requirements.txt: XL-Lexeme as its authors load and run it.

make BASE FOLDER          save BASE with the two markers, in the real checkpoint's older layout
encode FOLDER IN OUT      token ids, vectors and seconds for the usages in IN (JSON), to OUT (npz)
"""

import json
import sys
import time

import numpy as np
import torch
from sentence_transformers import SentenceTransformer, models
from WordTransformer import InputExample, WordTransformer


def make(base, folder, layers=None):
    torch.manual_seed(0)
    transformer = models.Transformer(base, max_seq_length=128)
    if layers:
        transformer.auto_model.encoder.layer = transformer.auto_model.encoder.layer[:layers]
        transformer.auto_model.config.num_hidden_layers = layers
    transformer.tokenizer.add_tokens(["<t>", "</t>"], special_tokens=True)
    transformer.auto_model.resize_token_embeddings(len(transformer.tokenizer), mean_resizing=False)
    pooling = models.Pooling(transformer.get_word_embedding_dimension(), "mean")
    SentenceTransformer(modules=[transformer, pooling]).save(folder, create_model_card=False, safe_serialization=False)


def encode(folder, source, target):
    model = WordTransformer(folder)
    with open(source, encoding="utf-8") as file:  # noqa: PTH123
        examples = [InputExample(texts=text, positions=[start, end]) for text, start, end in json.load(file)]
    ids = [model.tokenize_batch([example])["input_ids"][0].tolist() for example in examples]
    model.encode(examples[:2], show_progress_bar=False)
    started = time.perf_counter()
    vectors = model.encode(examples, batch_size=32, show_progress_bar=False)
    np.savez(target, vectors=vectors, seconds=time.perf_counter() - started, ids=json.dumps(ids))


if __name__ == "__main__":
    {"make": make, "encode": encode}[sys.argv[1]](*sys.argv[2:])
