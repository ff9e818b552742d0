"""ModernBERT as an ONNX graph in 8 bits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto

from catalog.arrays import Floats, Ints
from indexer.onnx_graph import FUSED, Graph, Weights
from indexer.tree.spaces import chunks

_UNSEEN = -1e4  # added to the attention between tokens that lie too far apart


def token_table(weights: Weights) -> Ints:
    """(vocabulary, width) bytes. The graph begins by normalising each row, so no scale is kept."""
    table = weights("embeddings.tok_embeddings.weight")
    codes = np.empty(table.shape, np.int8)
    for rows in chunks(len(table)):
        values = table[rows].astype(np.float32)
        codes[rows] = np.rint(127 * values / np.abs(values).max(axis=1, keepdims=True).clip(1e-9))
    return codes


def text_graph(weights: Weights, config: Mapping[str, Any], most_tokens: int) -> onnx.ModelProto:
    """`input` (1, tokens, width): rows of `token_table`. Output (1, 1, width), of the first."""
    graph = _ModernBert(lambda name: weights(name).astype(np.float32), config, most_tokens)
    x, width = graph.norm("input", "embeddings.norm"), config["hidden_size"]
    for layer in range(config["num_hidden_layers"]):
        module, is_global = f"layers.{layer}", layer % config["global_attn_every_n_layers"] == 0
        normed = graph.norm(x, f"{module}.attn_norm") if layer else x
        x = graph.node("Add", x, graph.attention(normed, f"{module}.attn", is_global=is_global))
        x = graph.node("Add", x, graph.mlp(graph.norm(x, f"{module}.mlp_norm"), f"{module}.mlp"))
    x = graph.norm(graph.node("Gather", x, np.array([0]), axis=1), "final_norm")
    return graph.model(TensorProto.FLOAT, (1, "tokens", width), x, width)


class _ModernBert(Graph):
    def __init__(self, weights: Weights, config: Mapping[str, Any], most_tokens: int) -> None:
        super().__init__("modernbert", weights)
        self._config, self._heads = config, config["num_attention_heads"]
        self._positions = np.arange(most_tokens)
        is_far = np.abs(self._positions[:, None] - self._positions) > config["local_attention"] // 2
        bias = np.where(is_far, _UNSEEN, 0).astype(np.float32)[None, None]
        length = self.node("Shape", "input", start=1, end=2)
        square = self.node("Concat", length, length, axis=0)
        self._window = self.node("Slice", bias, np.array([0, 0]), square, np.array([2, 3]))

    def norm(self, x: str, module: str) -> str:
        scale = self.weights(f"{module}.weight")
        return self.node("LayerNormalization", x, scale, epsilon=self._config["norm_eps"])

    def attention(self, x: str, module: str, *, is_global: bool) -> str:
        query, key, value = self._linears(x, f"{module}.Wqkv", 3)
        theta = self._config["global_rope_theta" if is_global else "local_rope_theta"]
        inputs = [self._rotated(query, theta), self._rotated(key, theta), value]
        inputs += [] if is_global else ["", "", self._window]
        heard = self.node("MultiHeadAttention", *inputs, num_heads=self._heads, domain=FUSED)
        return self._linears(heard, f"{module}.Wo")[0]

    def mlp(self, x: str, module: str) -> str:
        hidden, gate = self._linears(x, f"{module}.Wi", 2)
        hidden = self.node("Gelu", hidden, domain=FUSED)
        return self._linears(self.node("Mul", hidden, gate), f"{module}.Wo")[0]

    def _rotated(self, x: str, theta: float) -> str:
        size = self._config["hidden_size"] // self._heads
        angles: Floats = self._positions[:, None] / theta ** (np.arange(0, size, 2) / size)
        turns = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return self.node("RotaryEmbedding", x, np.array([0]), *turns, domain=FUSED)

    def _linears(self, x: str, module: str, parts: int = 1) -> list[str]:
        """Of a layer whose outputs lie side by side. It has no bias."""
        return [
            self.blockwise_linear(x, weight, np.zeros(len(weight), np.float32))
            for weight in np.split(self.weights(f"{module}.weight"), parts)
        ]
