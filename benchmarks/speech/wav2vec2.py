"""wav2vec 2.0 (Baevski et al. 2020): a second opinion on when English words are said.

It names a letter for each 20 ms of sound, so its times owe nothing to attention, as Whisper's do.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file
from scipy.special import ndtr, softmax

from catalog.arrays import Floats
from catalog.words import Line
from indexer.models import PublishedModel
from indexer.words.whisper.network import RATE

WAV2VEC2 = PublishedModel("facebook/wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156")

_STRIDES = (5, 2, 2, 2, 2, 2, 2)
_FRAME = 0.02  # seconds
_LAYERS, _HEADS, _GROUPS = 12, 12, 16
_AT_ONCE = 15 * RATE


class Wav2Vec2:
    def __init__(self, models: Path) -> None:
        weights = load_file(WAV2VEC2.download(models, "model.safetensors"))
        self._weights = {name.removeprefix("wav2vec2."): one for name, one in weights.items()}
        letters = json.loads(WAV2VEC2.download(models, "vocab.json").read_bytes())
        self._letters = {number: "_" if len(one) > 1 else one for one, number in letters.items()}

    def words(self, samples: Floats) -> Iterator[Line]:
        """Each from its first letter to its last."""
        for first in range(0, len(samples) - RATE, _AT_ONCE):
            numbers = self._logits(samples[first : first + _AT_ONCE]).argmax(axis=1).tolist()
            frames = "".join(self._letters[number] for number in numbers)
            for word in re.finditer(r"[^|_]([^|]*[^|_])?", frames):
                start, end = (first / RATE + _FRAME * frame for frame in word.span())
                yield Line(start, end, re.sub(r"(.)\1+", r"\1", word[0]).replace("_", ""))

    def _logits(self, samples: Floats) -> Floats:
        x = _standard(samples, axis=0)[:, None]
        for layer, stride in enumerate(_STRIDES):
            name = f"feature_extractor.conv_layers.{layer}"
            x = _convolved(x, self._weights[f"{name}.conv.weight"], stride)
            x = _gelu(x if layer else self._norm(f"{name}.layer_norm", x, axis=0))
        x = self._norm("feature_projection.layer_norm", x)
        x = self._linear("feature_projection.projection", x)
        x = self._norm("encoder.layer_norm", x + self._positions(x))
        for name in (f"encoder.layers.{layer}" for layer in range(_LAYERS)):
            x = self._norm(f"{name}.layer_norm", x + self._attention(f"{name}.attention", x))
            inner = _gelu(self._linear(f"{name}.feed_forward.intermediate_dense", x))
            x = x + self._linear(f"{name}.feed_forward.output_dense", inner)
            x = self._norm(f"{name}.final_layer_norm", x)
        return self._linear("lm_head", x)

    def _positions(self, x: Floats) -> Floats:
        names = (f"encoder.pos_conv_embed.conv.{part}" for part in ("weight_g", "weight_v", "bias"))
        gain, kernels, bias = (self._weights[name] for name in names)
        kernels = gain * kernels / np.linalg.norm(kernels, axis=(0, 1))
        half = kernels.shape[2] // 2
        groups = np.hsplit(np.pad(x, ((half, half - 1), (0, 0))), _GROUPS)
        return _gelu(np.hstack(list(map(_convolved, groups, np.split(kernels, _GROUPS)))) + bias)

    def _attention(self, name: str, x: Floats) -> Floats:
        query, key, value = (
            self._linear(f"{name}.{part}_proj", x).reshape(len(x), _HEADS, -1).swapaxes(0, 1)
            for part in "qkv"
        )
        mixed = softmax(query @ key.swapaxes(1, 2) / key.shape[2] ** 0.5, axis=2) @ value
        return self._linear(f"{name}.out_proj", mixed.swapaxes(0, 1).reshape(x.shape))

    def _linear(self, name: str, x: Floats) -> Floats:
        return np.asarray(x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _norm(self, name: str, x: Floats, axis: int = 1) -> Floats:
        scaled = _standard(x, axis) * self._weights[f"{name}.weight"]
        return np.asarray(scaled + self._weights[f"{name}.bias"])


def _convolved(x: Floats, kernels: Floats, stride: int = 1) -> Floats:
    """`x` is (frames, inputs), and `kernels` (outputs, inputs, width)."""
    windows = sliding_window_view(x, kernels.shape[2], axis=0)[::stride]
    return np.tensordot(windows, kernels, axes=([1, 2], [1, 2]))


def _standard(x: Floats, axis: int) -> Floats:
    centred = x - x.mean(axis, keepdims=True)
    return np.asarray(centred / np.sqrt(centred.var(axis, keepdims=True) + 1e-5))


def _gelu(x: Floats) -> Floats:
    return np.asarray(x * ndtr(x), np.float32)
