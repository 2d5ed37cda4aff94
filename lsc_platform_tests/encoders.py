"""Tiny encoders that need no download. They know the made-up corpora's words."""

from string import ascii_letters, digits, punctuation

from lsc_platform_tests.corpora import LINKS, PLANTED, TOPIC_WORDS, TOPICS


def save_tiny_encoder(folder, markers=()):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = ascii_letters + digits + punctuation
    words = " ".join([*TOPICS, *LINKS, PLANTED, "The"]).split()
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
    for layer in model.encoder.layer:
        layer.attention.self.value.weight.data = torch.eye(32)
        layer.attention.output.dense.weight.data = 0.4 * torch.eye(32)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
