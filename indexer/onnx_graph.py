"""Building an ONNX graph from published weights, without PyTorch."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from catalog.arrays import Floats

Weights: TypeAlias = Callable[[str], Floats]
"""Looks up a tensor by its name in the published checkpoint."""

FUSED = "com.microsoft"

# Without VNNI, x86 adds two products of a byte and a weight in 16 bits: 2 * 255 * 64 just fits.
WEIGHT_LIMIT = 64

_BLOCK = 128


class Graph:
    """Collects nodes. Each method takes the name of a value and returns that of its result."""

    def __init__(self, name: str, weights: Weights) -> None:
        self.weights = weights
        self._model = helper.make_model(
            helper.make_graph([], name, [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )

    def model(
        self, input_type: int, input_shape: tuple[int | str, ...], output: str, width: int
    ) -> onnx.ModelProto:
        graph = self._model.graph
        graph.input.append(helper.make_tensor_value_info("input", input_type, input_shape))
        graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, (1, 1, width)))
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
        return self.node("DynamicQuantizeMatMul", x, codes, scale, "", bias, domain=FUSED)

    def blockwise_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """Both are scaled per block of a row, at twice the cost."""
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, _BLOCK)
        scale = np.abs(blocks).max(axis=2) / 127
        codes = (np.rint(blocks / scale[..., None]) + 128).astype(np.uint8)
        layout = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self.node(
            "MatMulNBits", x, codes, scale, "", "", bias, accuracy_level=4, domain=FUSED, **layout
        )
