"""Vocabulary and storage: what every other package speaks of."""
