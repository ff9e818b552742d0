"""Concept scores that confirm the pixel measures, from the fixed phrases of looks.yaml."""

from pathlib import Path

import numpy as np
import yaml

from catalog.arrays import Floats
from indexer.concepts.encoder import Encoder

_SHARPNESS = 100  # logits per unit of cosine, near the scale at which SigLIP was trained


def look_scores(embeddings: Floats, encoder: Encoder) -> dict[str, Floats]:
    """For each look, (pictures,) scores that sum to one over the looks."""
    looks = yaml.safe_load(Path(__file__).with_name("looks.yaml").read_bytes())
    phrases = [phrase for phrases in looks.values() for phrase in phrases]
    owners = np.array([look for look, phrases in looks.items() for _ in phrases])
    logits = _SHARPNESS * (embeddings @ encoder.embed_phrases(phrases).T)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return {look: weights[:, owners == look].sum(axis=1) / weights.sum(axis=1) for look in looks}
