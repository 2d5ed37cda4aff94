"""Tiny encoders that need no download. They know the made-up corpora's words."""

from string import ascii_letters, digits, punctuation

import numpy as np
from sklearn.linear_model import Ridge

from lsc_platform.contextual.sense.weights import Base, save_weights
from lsc_platform_tests.support.corpora import GUESTS, LINKS, PLANTED, TOPIC_WORDS, TOPICS, made_up_text


def save_tiny_encoder(folder, markers=()):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = ascii_letters + digits + punctuation
    words = " ".join([*TOPICS, *LINKS, PLANTED, "The", *GUESTS]).split()
    tokens = dict.fromkeys(
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{each}" for each in letters), *words]
    )
    tokenizer = BertTokenizer(
        vocab={token: number for number, token in enumerate(tokens)},
        do_lower_case=False,
        model_max_length=128,
    )
    tokenizer.add_tokens(list(markers), special_tokens=True)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 6, "num_attention_heads": 2, "intermediate_size": 32}
    model = BertModel(BertConfig(vocab_size=len(tokenizer), **sizes))
    # In place of training: a topic's words start alike, and each layer mixes in the sentence's mean.
    for words in TOPIC_WORDS:
        model.embeddings.word_embeddings.weight.data[tokenizer.convert_tokens_to_ids(words)] += 0.1 * torch.randn(32)
    embeddings = model.embeddings.word_embeddings.weight.data
    embeddings[tokenizer.convert_tokens_to_ids(GUESTS)] = embeddings[tokenizer.convert_tokens_to_ids(PLANTED)].clone()
    for layer in model.encoder.layer:
        layer.attention.self.value.weight.data = torch.eye(32)
        layer.attention.output.dense.weight.data = 0.4 * torch.eye(32)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_tiny_sense_encoder(path, base):
    """Slight random adapters on the top layer of a tiny encoder, and a head fitted to tell a sentence's topic."""
    from transformers import AutoModel, AutoTokenizer

    sentences = [text for year in (1800, 1900) for text in made_up_text(year, 0, 150).split(". ")]
    tokenizer = AutoTokenizer.from_pretrained(base)
    inputs = tokenizer(sentences, padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(base)(**inputs, output_hidden_states=True).hidden_states[5].detach().numpy()
    topics = np.array([[bool(set(text.split()) & set(words)) for words in TOPIC_WORDS] for text in sentences])
    rows = states[:, 1:10].reshape(-1, 32)
    is_planted = inputs["input_ids"][:, 1:10].numpy().ravel() == tokenizer.convert_tokens_to_ids(PLANTED)
    fit = Ridge(0.1).fit(rows, np.repeat(topics - topics.mean(axis=0), 9, axis=0), 1 + 20 * is_planted)
    generator, adapted = np.random.default_rng(0), "encoder.layer.4.output.dense"
    tensors = {
        f"{adapted}.up": generator.normal(0, 0.04, (32, 2)),
        f"{adapted}.down": generator.normal(0, 0.5, (2, 32)),
        "head.weight": fit.coef_,
        "head.bias": fit.intercept_,
    }
    save_weights(path, Base(str(base), 5), tensors)
    return path
