"""Contextual embeddings: usages, encoders, metrics and senses."""
