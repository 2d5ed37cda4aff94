"""Static embeddings: training, alignment, change and neighbours."""
