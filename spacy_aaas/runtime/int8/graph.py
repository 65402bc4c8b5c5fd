"""A small builder of ONNX graphs, with a linear layer whose result does not depend on the batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

FLOAT, INT = TensorProto.FLOAT, TensorProto.INT64

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPS = ("FastGelu", "FusedMatMul", "MatMulIntegerToFloat")
# AVX2 adds pairs of products in 16 bits, which weights of a full 8 bits would overflow.
_MAX_WEIGHT = 63
_MAX_ACTIVATION = 127
_LOWEST_GELU = -0.1701


class Graph:
    """Values are passed around by name. `quantise=False` keeps float32, to test the wiring."""

    def __init__(self, *, quantise: bool) -> None:
        self._quantise = quantise
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []
        self._quantised: dict[str, tuple[str, str]] = {}
        # A known lower bound saves a pass over the values.
        self._lowest: dict[str, float] = {}

    def input(self, name: str, kind: int, *shape: int | None) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, FLOAT, None))

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs that are not names become constants."""
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        output = f"{kind}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if kind in _RUNTIME_OPS else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def linear(self, rows: str, layer: nn.Linear) -> str:
        return self.op("Add", self.product(rows, layer), layer.bias)

    def gelu(self, rows: str, layer: nn.Linear) -> str:
        activated = self.op("FastGelu", self.product(rows, layer), layer.bias)
        self._lowest[activated] = _LOWEST_GELU
        return activated

    def product(self, rows: str, layer: nn.Linear) -> str:
        """A linear layer without its bias, for the operators that add one themselves."""
        weights = layer.weight.detach().numpy()
        if not self._quantise:
            return self.op("MatMul", rows, weights.T)
        scales = np.abs(weights).max(axis=1).clip(min=1e-12) / _MAX_WEIGHT
        integers = np.rint(weights / scales[:, None]).astype(np.int8).T
        quantised, row_scales = self._quantise_rows(rows)
        product = self.op(
            "MatMulIntegerToFloat", quantised, integers, np.float32(1), scales, np.uint8(128)
        )
        return self.op("Mul", product, row_scales)

    def _quantise_rows(self, rows: str) -> tuple[str, str]:
        """Scale each row by its own maximum. One scale for all would tie a row to its batch."""
        if rows not in self._quantised:
            bounds = [self.op("ReduceMax", rows, [1], keepdims=0)]
            if rows not in self._lowest:
                bounds.append(self.op("Neg", self.op("ReduceMin", rows, [1], keepdims=0)))
            largest = self.op("Max", *bounds, np.float32(-self._lowest.get(rows, -1e-12)))
            scales = self.op("Div", largest, np.float32(_MAX_ACTIVATION))
            zeros = self.op("Expand", np.uint8(128), self.op("Shape", scales))
            quantised = self.op("QuantizeLinear", rows, scales, zeros, axis=0)
            self._quantised[rows] = quantised, self.op("Unsqueeze", scales, [1])
        return self._quantised[rows]

    def _constant(self, value: Tensor | Sequence[int] | np.ndarray | np.generic) -> str:
        if isinstance(value, Tensor):
            value = value.detach().numpy()
        array = np.asarray(value, dtype=np.int64 if isinstance(value, list) else None)
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name

    def serialise(self) -> bytes:
        graph = helper.make_graph(self._nodes, "aaas", self._inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString()
