"""Whisper's encoder and decoder as ONNX graphs, built from the published weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper

from catalog.arrays import Floats
from indexer.onnx_graph import FUSED, Graph, Weights

_HEAD = 64  # the width of an attention head, in every size of Whisper


def encoder_graph(weights: Weights, config: Mapping[str, Any]) -> onnx.ModelProto:
    """`input` is a spectrogram (1, mels, 3000). The outputs are what the decoder attends to.

    Those are `sound_0`, `sound_1` and so on: the keys, then the values, of each of its layers.
    """
    graph = _Transformer(weights, config["encoder_attention_heads"])
    x = graph.takes("input", TensorProto.FLOAT)
    for stride in (1, 2):
        layer = graph.parameters(f"encoder.conv{stride}")
        x = graph.gelu(graph.node("Conv", x, *layer, pads=[1, 1], strides=[stride]))
    x = graph.node("Transpose", x, perm=[0, 2, 1])
    x = graph.node("Add", x, weights("encoder.embed_positions.weight"))
    for number in range(config["encoder_layers"]):
        at = f"encoder.layers.{number}"
        normed = graph.norm(x, f"{at}.self_attn_layer_norm")
        parts = [graph.coarse(normed, f"{at}.self_attn.{part}_proj") for part in "qkv"]
        x = graph.node("Add", x, graph.coarse(graph.attend(*parts), f"{at}.self_attn.out_proj"))
        hidden = graph.coarse(graph.norm(x, f"{at}.final_layer_norm"), f"{at}.fc1")
        x = graph.node("Add", x, graph.fine(graph.gelu(hidden), f"{at}.fc2"))
    x = graph.norm(x, "encoder.layer_norm")
    for number in range(config["decoder_layers"]):
        at = f"decoder.layers.{number}.encoder_attn"
        key, value = (graph.coarse(x, f"{at}.{part}_proj") for part in "kv")
        graph.gives(f"sound_{2 * number}", graph.by_head(key, [2, 1, 3, 0]))
        graph.gives(f"sound_{2 * number + 1}", graph.by_head(value, [2, 1, 0, 3]))
    return graph.whole


def decoder_graph(weights: Weights, config: Mapping[str, Any]) -> onnx.ModelProto:
    """One step for n `tokens` at their `positions`, both (1, n).

    `past_0`, `past_1` and so on hold the keys and values of all earlier tokens, and `visible`
    (1, 1, n, past + n) is 0 where a token follows another, and else far below. The outputs are
    `logits` (1, n, tokens), the `attention` (heads, n, 1, 1500) that tells times, and the new past.
    """
    graph = _Transformer(weights, config["decoder_attention_heads"])
    embeddings = weights("decoder.embed_tokens.weight")
    tokens, positions = (graph.takes(name, TensorProto.INT64) for name in ("tokens", "positions"))
    visible = graph.takes("visible", TensorProto.FLOAT)
    x = graph.node("Gather", embeddings.astype(np.float16), tokens)
    x = graph.node("Cast", x, to=TensorProto.FLOAT)
    placed = graph.node("Gather", weights("decoder.embed_positions.weight"), positions)
    x = graph.node("Add", x, placed)
    aligned, presents = [], []
    for number in range(config["decoder_layers"]):
        at = f"decoder.layers.{number}"
        past, sound = (
            [graph.takes(f"{name}_{2 * number + half}", TensorProto.FLOAT) for half in (0, 1)]
            for name in ("past", "sound")
        )
        normed = graph.norm(x, f"{at}.self_attn_layer_norm")
        query, key, value = (graph.fine(normed, f"{at}.self_attn.{part}_proj") for part in "qkv")
        attended = graph.attend(query, key, value, "", "", visible, *past)
        presents += graph.further_outputs(2)
        x = graph.node("Add", x, graph.fine(attended, f"{at}.self_attn.out_proj"))
        normed = graph.norm(x, f"{at}.encoder_attn_layer_norm")
        heard, attention = graph.listen(graph.fine(normed, f"{at}.encoder_attn.q_proj"), *sound)
        if heads := [head for layer, head in config["alignment_heads"] if layer == number]:
            aligned.append(graph.node("Gather", attention, np.array(heads)))
        x = graph.node("Add", x, graph.fine(heard, f"{at}.encoder_attn.out_proj"))
        hidden = graph.fine(graph.norm(x, f"{at}.final_layer_norm"), f"{at}.fc1")
        x = graph.node("Add", x, graph.fine(graph.gelu(hidden), f"{at}.fc2"))
    x, no_bias = graph.norm(x, "decoder.layer_norm"), np.zeros(len(embeddings), np.float32)
    graph.gives("logits", graph.blockwise_linear(x, embeddings, no_bias))
    graph.gives("attention", graph.node("Concat", *aligned, axis=0))
    for number, present in enumerate(presents):
        graph.gives(f"present_{number}", present)
    return graph.whole


class _Transformer(Graph):
    def __init__(self, weights: Weights, heads: int) -> None:
        super().__init__("whisper", weights)
        self._heads = heads
        self.whole = self._model

    def takes(self, name: str, kind: int) -> str:
        self.whole.graph.input.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def gives(self, name: str, value: str) -> None:
        self.whole.graph.node.append(helper.make_node("Identity", [value], [name]))
        self.whole.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def further_outputs(self, count: int) -> list[str]:
        """Of the last node."""
        outputs = self.whole.graph.node[-1].output
        outputs.extend([f"{outputs[0]}_{number}" for number in range(count)])
        return list(outputs[1:])

    def parameters(self, module: str) -> tuple[Floats, Floats]:
        if module.endswith("k_proj"):  # keys have no bias
            weight = self.weights(f"{module}.weight")
            return weight, np.zeros(len(weight), np.float32)
        return super().parameters(module)

    def coarse(self, x: str, module: str) -> str:
        return self.quantised_linear(x, *self.parameters(module))

    def fine(self, x: str, module: str) -> str:
        """For values with outliers, and for rows that must not depend on one another."""
        return self.blockwise_linear(x, *self.parameters(module))

    def norm(self, x: str, module: str) -> str:
        return self.node("LayerNormalization", x, *self.parameters(module))

    def gelu(self, x: str) -> str:
        return self.node("FastGelu", x, domain=FUSED)

    def attend(self, *inputs: str) -> str:
        return self.node("MultiHeadAttention", *inputs, num_heads=self._heads, domain=FUSED)

    def by_head(self, x: str, order: list[int]) -> str:
        """The axes (rows, 1, heads, width), put in this order."""
        split = self.node("Reshape", x, np.array([-1, 1, self._heads, _HEAD]))
        return self.node("Transpose", split, perm=order)

    def listen(self, query: str, keys: str, values: str) -> tuple[str, str]:
        """Attention to the sound, and its weights.

        Each row is a product of its own, which unlike one of several rows copies no keys.
        """
        scaled = self.node("Mul", query, np.array(_HEAD**-0.5, np.float32))
        scores = self.node("MatMul", self.by_head(scaled, [2, 0, 1, 3]), keys)
        attention = self.node("Softmax", scores)
        heard = self.node("Transpose", self.node("MatMul", attention, values), perm=[1, 2, 0, 3])
        return self.node("Reshape", heard, np.array([1, -1, self._heads * _HEAD])), attention
