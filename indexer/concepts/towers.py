"""SigLIP's two towers as ONNX graphs, built from the published weights without PyTorch."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from catalog.arrays import Floats

Precision: TypeAlias = Literal["int8", "fp32"]
Weights: TypeAlias = Callable[[str], Floats]
"""Looks up a tensor by its name in the published checkpoint."""

WIDTH = 768
_LAYERS = 12
_HEADS = 12
_FUSED = "com.microsoft"

# Without VNNI, x86 adds two products of a byte and a weight in 16 bits: 2 * 255 * 64 just fits.
WEIGHT_LIMIT = 64

# In one layer of each tower a few hidden units fire 10 to 100 times higher than the rest, and one
# scale for the whole run would round the rest away.
_PICTURE_OUTLIERS = "encoder.layers.5.mlp"
_TEXT_OUTLIERS = "encoder.layers.0.mlp"
_BLOCK = 128


def picture_tower(weights: Weights, precision: Precision) -> onnx.ModelProto:
    """`input` (1, 196, 768): patches of 16 x 16 x RGB from -1 to 1. Output (1, 1, 768)."""
    graph = _Graph(lambda name: weights(f"vision_model.{name}"), precision, _PICTURE_OUTLIERS)
    kernel, bias = graph.parameters("embeddings.patch_embedding")
    x = graph.exact_linear("input", kernel.transpose(0, 2, 3, 1).reshape(WIDTH, -1), bias)
    x = graph.node("Add", x, graph.weights("embeddings.position_embedding.weight"))
    for layer in range(_LAYERS):
        x = graph.encoder_layer(x, f"encoder.layers.{layer}")
    x = graph.attention_pool(graph.norm(x, "post_layernorm"))
    x = graph.node("Add", x, graph.mlp(graph.norm(x, "head.layernorm"), "head.mlp"))
    return graph.model(TensorProto.FLOAT, (1, 196, WIDTH), x)


def text_tower(weights: Weights, precision: Precision) -> onnx.ModelProto:
    """`input` (1, 64): token ids. Output (1, 1, 768), pooled from the last position."""
    graph = _Graph(lambda name: weights(f"text_model.{name}"), precision, _TEXT_OUTLIERS)
    x = graph.node("Gather", graph.weights("embeddings.token_embedding.weight"), "input")
    x = graph.node("Add", x, graph.weights("embeddings.position_embedding.weight"))
    for layer in range(_LAYERS):
        x = graph.encoder_layer(x, f"encoder.layers.{layer}")
    x = graph.norm(graph.node("Gather", x, np.array([-1]), axis=1), "final_layer_norm")
    x = graph.exact_linear(x, *graph.parameters("head"))
    return graph.model(TensorProto.INT64, (1, 64), x)


class _Graph:
    """Collects nodes. Each method takes the name of a value and returns that of its result."""

    def __init__(self, weights: Weights, precision: Precision, outliers: str) -> None:
        self.weights = weights
        self._blockwise_mlp = outliers if precision == "int8" else None
        self.linear = self.quantised_linear if precision == "int8" else self.exact_linear
        self._model = helper.make_model(
            helper.make_graph([], "siglip", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=8,
        )

    def model(self, input_type: int, input_shape: tuple[int, ...], output: str) -> onnx.ModelProto:
        graph = self._model.graph
        graph.input.append(helper.make_tensor_value_info("input", input_type, input_shape))
        graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, (1, 1, WIDTH)))
        return self._model

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        nodes = self._model.graph.node
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(nodes)}"
        nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        constants = self._model.graph.initializer
        name = f"constant_{len(constants)}"
        constants.append(numpy_helper.from_array(value, name))
        return name

    def parameters(self, module: str) -> tuple[Floats, Floats]:
        return self.weights(f"{module}.weight"), self.weights(f"{module}.bias")

    def exact_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        return self.node("Add", self.node("MatMul", x, weight.T), bias)

    def quantised_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """Weights are scaled per output channel, and activations per run."""
        scale = np.abs(weight).max(axis=1) / WEIGHT_LIMIT
        codes = np.rint(weight.T / scale).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", x, codes, scale, "", bias, domain=_FUSED)

    def blockwise_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """Both are scaled per block of a row, at twice the cost."""
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, _BLOCK)
        scale = np.abs(blocks).max(axis=2) / 127
        codes = (np.rint(blocks / scale[..., None]) + 128).astype(np.uint8)
        layout = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self.node(
            "MatMulNBits", x, codes, scale, "", "", bias, accuracy_level=4, domain=_FUSED, **layout
        )

    def norm(self, x: str, module: str) -> str:
        return self.node("LayerNormalization", x, *self.parameters(module), epsilon=1e-6)

    def attend(self, query: str | Floats, key: str, value: str) -> str:
        return self.node("MultiHeadAttention", query, key, value, num_heads=_HEADS, domain=_FUSED)

    def mlp(self, x: str, module: str) -> str:
        x = self.linear(x, *self.parameters(f"{module}.fc1"))
        x = self.node("FastGelu", x, domain=_FUSED)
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
