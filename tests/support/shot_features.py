"""Shots with made-up features, spelt as a word: `ABab` is two subjects in two views each."""

import numpy as np

from catalog.arrays import unit_rows
from catalog.shots import Shot
from indexer.structure.similarity import ShotFeatures


def spelt(word, *, one_take=False, seconds=4.0):
    """Equal letters look the same, `A` and `a` are related, and other letters are unrelated."""
    random = np.random.default_rng(0)
    axes = np.eye(128)
    shared, subject, view = (np.sqrt(share) for share in (0.3, 0.4, 0.3))
    rows = [
        shared * axes[0] + subject * axes[ord(c.upper()) - 64] + view * axes[ord(c)] for c in word
    ]
    semantic = unit_rows(np.reshape(rows, (-1, 128)) + random.normal(0, 0.01, (len(word), 128)))
    visual = np.zeros((len(word), 266), np.float32)
    visual[np.arange(len(word)), [ord(c.upper()) for c in word]] = 0.7
    visual[:, 0] = 0.3
    times = np.append(0, np.cumsum(np.broadcast_to(seconds, len(word)))).tolist()
    shots = [
        Shot(round(25 * times[i]), times[i], times[i + 1], times[i + 1], one_take and i > 0)
        for i in range(len(word))
    ]
    return ShotFeatures(shots, visual, semantic.astype(np.float32))


def from_matrix(matrix):
    """The `Similarity` that looks its values up."""
    return lambda first, second: np.asarray(matrix)[np.ix_(first, second)]


def on_a_line(*places):
    """The `Similarity` of shots at these places: one minus their distance."""
    return from_matrix(1 - np.abs(np.subtract.outer(places, places)))


def digits(labels):
    return "".join(str(int(label)) for label in labels)
