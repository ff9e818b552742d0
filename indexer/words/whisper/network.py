"""Running the two graphs. One pass over the sound serves its language, words and times."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from catalog.arrays import Floats
from indexer.models import open_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from threadpoolctl import ThreadpoolController

RATE = 16_000
WINDOW = 30 * RATE  # what Whisper hears at once

_HIDDEN = -1e9


class Network:
    def __init__(self, folder: Path, threads: int | None) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        self.config = json.loads((folder / "config.json").read_bytes())
        self._spectrogram = FeatureExtractor(self.config["num_mel_bins"])
        # A plan of memory would be kept for each length of text.
        self._encoder = open_session(folder / "encoder.onnx", threads, plans_memory=False)
        self._decoder = open_session(folder / "decoder.onnx", threads, plans_memory=False)

    def hear(self, samples: Floats) -> "Decoding":
        """Of one window at most."""
        with _blas().limit(limits=1):  # its other threads would only spin
            mels = self._spectrogram(np.pad(samples, (0, WINDOW - len(samples))), padding=0)
        return Decoding(self._decoder, self._encoder.run(None, {"input": mels[np.newaxis]}))


class Decoding:
    """The tokens that were tried for one window, as a tree. Each is known by its row.

    Texts share what they have in common, so another wording costs only the tokens that differ.
    """

    def __init__(self, decoder: "InferenceSession", sound: Sequence[Floats]) -> None:
        self._decoder = decoder
        self._sound = {f"sound_{number}": half for number, half in enumerate(sound)}
        heads, _, width, _ = sound[0].shape
        self._past = [np.empty((1, heads, 0, width), np.float32)] * len(sound)
        self._paths: list[list[int]] = []  # for each row, the rows from the root to it
        self._attention: list[Floats] = []

    def append(self, parent: int | None, tokens: Sequence[int]) -> tuple[int, Floats]:
        """Add a run of tokens. Returns the row of the last, and the logits that follow each."""
        first = len(self._paths)
        rows, logits = self.extend([parent, *range(first, first + len(tokens) - 1)], tokens)
        return rows[-1], logits

    def extend(self, parents: Sequence[int | None], tokens: Sequence[int]) -> tuple[range, Floats]:
        """Add each token after its parent's row. Returns their rows, and the logits of the next."""
        rows = range(len(self._paths), len(self._paths) + len(tokens))
        visible = np.full((1, 1, len(rows), rows.stop), _HIDDEN, np.float32)
        for number, (row, parent) in enumerate(zip(rows, parents, strict=True)):
            self._paths.append([row] if parent is None else [*self._paths[parent], row])
            visible[0, 0, number, self._paths[row]] = 0
        inputs = {
            "tokens": np.array([tokens], np.int64),
            "positions": np.array([[len(self._paths[row]) - 1 for row in rows]], np.int64),
            "visible": visible,
            **{f"past_{number}": half for number, half in enumerate(self._past)},
        }
        logits, attention, *self._past = self._decoder.run(None, inputs | self._sound)
        self._attention += list(attention[:, :, 0].swapaxes(0, 1))
        return rows, logits[0]

    def attention(self, row: int) -> Floats:
        """(tokens from the root to this row, heads, frames of sound)"""
        return np.stack([self._attention[earlier] for earlier in self._paths[row]])


@cache
def _blas() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
