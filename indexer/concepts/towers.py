"""SigLIP's two towers as ONNX graphs, built from the published weights without PyTorch."""

from typing import Literal, TypeAlias

import numpy as np
import onnx
from onnx import TensorProto

from catalog.arrays import Floats
from indexer.onnx_graph import FUSED, Graph, Weights

Precision: TypeAlias = Literal["int8", "fp32"]

WIDTH = 768
_LAYERS = 12
_HEADS = 12

# In one layer of each tower a few hidden units fire 10 to 100 times higher than the rest, and one
# scale for the whole run would round the rest away.
_PICTURE_OUTLIERS = "encoder.layers.5.mlp"
_TEXT_OUTLIERS = "encoder.layers.0.mlp"


def picture_tower(weights: Weights, precision: Precision) -> onnx.ModelProto:
    """`input` (1, 196, 768): patches of 16 x 16 x RGB from -1 to 1. Output (1, 1, 768)."""
    graph = _Tower(lambda name: weights(f"vision_model.{name}"), precision, _PICTURE_OUTLIERS)
    kernel, bias = graph.parameters("embeddings.patch_embedding")
    x = graph.exact_linear("input", kernel.transpose(0, 2, 3, 1).reshape(WIDTH, -1), bias)
    x = graph.node("Add", x, graph.weights("embeddings.position_embedding.weight"))
    for layer in range(_LAYERS):
        x = graph.encoder_layer(x, f"encoder.layers.{layer}")
    x = graph.attention_pool(graph.norm(x, "post_layernorm"))
    x = graph.node("Add", x, graph.mlp(graph.norm(x, "head.layernorm"), "head.mlp"))
    return graph.model(TensorProto.FLOAT, (1, 196, WIDTH), x, WIDTH)


def text_tower(weights: Weights, precision: Precision) -> onnx.ModelProto:
    """`input` (1, 64): token ids. Output (1, 1, 768), pooled from the last position."""
    graph = _Tower(lambda name: weights(f"text_model.{name}"), precision, _TEXT_OUTLIERS)
    x = graph.node("Gather", graph.weights("embeddings.token_embedding.weight"), "input")
    x = graph.node("Add", x, graph.weights("embeddings.position_embedding.weight"))
    for layer in range(_LAYERS):
        x = graph.encoder_layer(x, f"encoder.layers.{layer}")
    x = graph.norm(graph.node("Gather", x, np.array([-1]), axis=1), "final_layer_norm")
    x = graph.exact_linear(x, *graph.parameters("head"))
    return graph.model(TensorProto.INT64, (1, 64), x, WIDTH)


class _Tower(Graph):
    def __init__(self, weights: Weights, precision: Precision, outliers: str) -> None:
        super().__init__("siglip", weights)
        self._blockwise_mlp = outliers if precision == "int8" else None
        self.linear = self.quantised_linear if precision == "int8" else self.exact_linear

    def norm(self, x: str, module: str) -> str:
        return self.node("LayerNormalization", x, *self.parameters(module), epsilon=1e-6)

    def attend(self, query: str | Floats, key: str, value: str) -> str:
        return self.node("MultiHeadAttention", query, key, value, num_heads=_HEADS, domain=FUSED)

    def mlp(self, x: str, module: str) -> str:
        x = self.linear(x, *self.parameters(f"{module}.fc1"))
        x = self.node("FastGelu", x, domain=FUSED)
        linear = self.blockwise_linear if module == self._blockwise_mlp else self.linear
        return linear(x, *self.parameters(f"{module}.fc2"))

    def encoder_layer(self, x: str, module: str) -> str:
        normed = self.norm(x, f"{module}.layer_norm1")
        query, key, value = (
            self.linear(normed, *self.parameters(f"{module}.self_attn.{part}_proj"))
            for part in "qkv"
        )
        attended = self.attend(query, key, value)
        update = self.linear(attended, *self.parameters(f"{module}.self_attn.out_proj"))
        x = self.node("Add", x, update)
        return self.node("Add", x, self.mlp(self.norm(x, f"{module}.layer_norm2"), f"{module}.mlp"))

    def attention_pool(self, x: str) -> str:
        """One learnt probe attends to all patches."""
        weight = np.split(self.weights("head.attention.in_proj_weight"), 3)
        bias = np.split(self.weights("head.attention.in_proj_bias"), 3)
        query = self.weights("head.probe") @ weight[0].T + bias[0]
        key, value = (self.linear(x, weight[part], bias[part]) for part in (1, 2))
        pooled = self.attend(query, key, value)
        return self.exact_linear(pooled, *self.parameters("head.attention.out_proj"))
