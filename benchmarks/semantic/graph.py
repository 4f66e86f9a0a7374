"""A BERT's weights as an 8-bit ONNX graph, for one unpadded text at a time.

It is written with onnxruntime's fused operators, so that loading it needs no optimising.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]

_FUSED = "com.microsoft"
_WEIGHT_LEVELS = 63  # with all 8 bits, sums overflow on processors without VNNI
_TABLE_LEVELS = 127


def _quantised(matrix: Array, levels: int) -> tuple[Array, Array]:
    """Whole numbers, and the scale of each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-9) / levels
    return np.round(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class _Builder:
    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        self._weights, self._config = weights, config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def apply(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """The name of the result. An array among the inputs is a constant."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(given, f"constant{len(self.constants)}"))
            names.append(given if isinstance(given, str) else self.constants[-1].name)
        result = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _pair(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _linear(self, states: str, name: str) -> str:
        matrix, bias = self._pair(name)
        levels, scales = _quantised(matrix, _WEIGHT_LEVELS)
        return self.apply("DynamicQuantizeMatMul", states, levels.T, scales, "", bias, domain=_FUSED)

    def _normalised_sum(self, first: str, second: str, name: str) -> str:
        gain, bias = self._pair(f"{name}.LayerNorm")
        epsilon = self._config["layer_norm_eps"]
        return self.apply("LayerNormalization", self.apply("Add", first, second), gain, bias, epsilon=epsilon)

    def embed(self, ids: str, limit: int) -> str:
        levels, scales = _quantised(self._weights["embeddings.word_embeddings.weight"], _TABLE_LEVELS)
        words = self.apply("Cast", self.apply("Gather", levels, ids), to=TensorProto.FLOAT)
        words = self.apply("Mul", words, self.apply("Gather", scales[:, None], ids))
        places = self._weights["embeddings.position_embeddings.weight"][:limit]
        places = places + self._weights["embeddings.token_type_embeddings.weight"][0]
        used = self.apply("Slice", places, np.array([0]), self.apply("Shape", ids, start=1))
        return self._normalised_sum(words, used, "embeddings")

    def layer(self, states: str, name: str) -> str:
        views = (self._linear(states, f"{name}.attention.self.{view}") for view in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        attended = self.apply("MultiHeadAttention", *views, num_heads=heads, domain=_FUSED)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._normalised_sum(states, attended, f"{name}.attention.output")
        inner = self.apply("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._normalised_sum(states, self._linear(inner, f"{name}.output.dense"), f"{name}.output")


def bert_graph(weights: Mapping[str, Array], config: Mapping[str, Any], limit: int) -> onnx.ModelProto:
    """From at most `limit` tokens to the state of each."""
    builder = _Builder(weights, config)
    states = builder.embed("input_ids", limit)
    for layer in range(config["num_hidden_layers"]):
        states = builder.layer(states, f"encoder.layer.{layer}")
    graph = helper.make_graph(
        builder.nodes,
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)
