"""Tiny random encoders that need no download. They know the made-up corpora's words."""

from string import ascii_letters, digits, punctuation

from lsc_platform_tests.corpora import LINKS, PLANTED, TOPICS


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
    # Large weights let the context show in a word's vector, though nothing is trained.
    sizes = {"hidden_size": 32, "num_hidden_layers": 6, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(tokenizer), initializer_range=0.2, **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
