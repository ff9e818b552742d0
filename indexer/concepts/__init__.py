"""Embeddings, concept scores and filing."""
