"""Our own encoder, `sense`: adapters and a narrow head on xlm-roberta-base. See MODEL_CARD.md."""
