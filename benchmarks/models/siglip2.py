"""SigLIP 2, at its best: in fp32. It has the same towers as SigLIP, and another tokenizer."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import ModelProto
from safetensors import safe_open
from tokenizers import Tokenizer

from catalog.arrays import Floats, Picture, unit_rows
from indexer.concepts.encoder import patches
from indexer.concepts.towers import Precision, picture_tower, text_tower
from indexer.models import PublishedModel, open_session
from indexer.onnx_graph import Weights

SIGLIP_2 = PublishedModel(
    "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
)
_TOKENS = 64


class Siglip2:
    def __init__(self, models: Path) -> None:
        self._models = models

    def embed_picture(self, picture: Picture) -> Floats:
        return unit_rows(self._picture_tower.run(None, {"input": patches(picture)})[0][0, 0])

    def embed_text(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text.lower()).ids], np.int64)
        return unit_rows(self._text_tower.run(None, {"input": ids})[0][0, 0])

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(SIGLIP_2.download(self._models, "tokenizer.json")))
        tokenizer.enable_truncation(_TOKENS)
        return tokenizer

    @cached_property
    def _picture_tower(self) -> onnxruntime.InferenceSession:
        return self._session(picture_tower)

    @cached_property
    def _text_tower(self) -> onnxruntime.InferenceSession:
        return self._session(text_tower)

    def _session(
        self, build: Callable[[Weights, Precision], ModelProto]
    ) -> onnxruntime.InferenceSession:
        with safe_open(SIGLIP_2.download(self._models, "model.safetensors"), "numpy") as weights:
            graph = build(weights.get_tensor, "fp32").SerializeToString()
        return open_session(graph, threads=1)
