"""Builds a fused ONNX graph from the safetensors of a BERT, RoBERTa, ELECTRA or DeBERTa-v3 model, without torch.

A graph takes one unpadded sequence a call, so it needs no attention mask.
"""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from citewell.models.task import Task

_FUSED = "com.microsoft"
# ONNX Runtime maps a tensor from disk only if it starts on an allocation boundary (64 KiB on Windows).
_ALIGNMENT = 1 << 16
_INLINE_BYTES = 1 << 14


def build_graph(safetensors: Path, config: dict[str, Any], task: Task, folder: Path) -> None:
    """Write `model.onnx` and its `weights.bin` into `folder`. Raises KeyError for a missing tensor."""
    with safe_open(safetensors, "np") as tensors, (folder / "weights.bin").open("wb") as weights:
        model = _Builder(tensors, weights, config).build(task)
    (folder / "model.onnx").write_bytes(model)


class _Builder:
    def __init__(self, tensors: Any, weights: BinaryIO, config: dict[str, Any]) -> None:
        self._tensors = tensors
        self._weights = weights
        self._config = config
        self._family = config["model_type"]
        self._heads = config["num_attention_heads"]
        self._head_size = config["hidden_size"] // self._heads
        self._epsilon = config["layer_norm_eps"]
        self._relative = self._family == "deberta-v2"
        prefixes = ("bert.", "roberta.", "electra.", "deberta.")
        names = tensors.keys()
        self._names = {name.split(".", 1)[1] if name.startswith(prefixes) else name: name for name in names}
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: dict[str, int] = {}

    def build(self, task: Task) -> bytes:
        hidden = self._embeddings()
        layers = self._config["num_hidden_layers"]
        for index in range(layers):
            first_token_only = task == "classify" and index == layers - 1
            hidden = self._layer(hidden, f"encoder.layer.{index}.", first_token_only)
        output = self._head(hidden, task)
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [None] * rank) for name, rank in self._inputs.items()
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, self._family, inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        serialized: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        return serialized

    def _embeddings(self) -> str:
        summed = self._lookup("word_embeddings", "input_ids")
        if not self._relative:
            summed = self._op("Add", summed, self._lookup("position_embeddings", "position_ids"))
            summed = self._op("Add", summed, self._lookup("token_type_embeddings", "token_type_ids"))
        norm = self._norm_weights("embeddings.LayerNorm")
        return self._op("LayerNormalization", summed, *norm, epsilon=self._epsilon)

    def _layer(self, hidden: str, layer: str, first_token_only: bool) -> str:
        attended = self._attention(hidden, layer + "attention.self.")
        if first_token_only:
            # A classifier reads nothing but the first token of the last layer.
            first = self._constant(np.array([0]))
            attended, hidden = (self._op("Gather", x, first, axis=1) for x in (attended, hidden))
        hidden = self._project_and_normalise(attended, hidden, layer + "attention.output.")
        name = layer + "intermediate.dense"
        inner = self._op("BiasGelu", self._matmul(hidden, name), self._bias(name), domain=_FUSED)
        return self._project_and_normalise(inner, hidden, layer + "output.")

    def _attention(self, hidden: str, prefix: str) -> str:
        names = [prefix + part + ("_proj" if self._relative else "") for part in ("query", "key", "value")]
        query, key, value = (self._linear(hidden, name) for name in names)
        scale = (self._head_size * (3 if self._relative else 1)) ** -0.5
        inputs = [query, key, value]
        if self._relative:
            to_position = self._position_scores(query, names[1], scale, self._input("distances", 4))
            to_content = self._position_scores(key, names[0], scale, self._input("distances_reversed", 4))
            inputs += ["", "", self._op("Add", to_position, self._op("Transpose", to_content, perm=[0, 1, 3, 2]))]
        return self._op("MultiHeadAttention", *inputs, domain=_FUSED, num_heads=self._heads, scale=scale)

    def _position_scores(self, content: str, projection: str, scale: float, distances: str) -> str:
        """DeBERTa's score of each token against relative positions, whose projections are constants."""
        table = self._tensor("encoder.rel_embeddings.weight")
        table = (table - table.mean(-1, keepdims=True)) / np.sqrt(table.var(-1, keepdims=True) + self._epsilon)
        table = table * self._tensor("encoder.LayerNorm.weight") + self._tensor("encoder.LayerNorm.bias")
        table = table @ self._tensor(projection + ".weight").T + self._tensor(projection + ".bias")
        per_head = (table * scale).reshape(-1, self._heads, self._head_size).transpose(1, 2, 0)
        bounds = self._input("nearest", 1), self._input("farthest", 1), self._constant(np.array([2]))
        in_reach = self._op("Slice", self._constant(per_head.astype(np.float32)), *bounds)
        split = self._op("Reshape", content, self._constant(np.array([1, -1, self._heads, self._head_size])))
        scores = self._op("MatMul", self._op("Transpose", split, perm=[0, 2, 1, 3]), in_reach)
        return self._op("GatherElements", scores, distances, axis=3)

    def _project_and_normalise(self, value: str, residual: str, prefix: str) -> str:
        projected = self._matmul(value, prefix + "dense")
        weights = *self._norm_weights(prefix + "LayerNorm"), self._bias(prefix + "dense")
        return self._op("SkipLayerNormalization", projected, residual, *weights, domain=_FUSED, epsilon=self._epsilon)

    def _head(self, hidden: str, task: Task) -> str:
        if task == "embed":
            return hidden
        if task == "read":
            return self._linear(hidden, "qa_outputs")
        if self._family in ("roberta", "xlm-roberta", "electra"):
            dense = self._linear(hidden, "classifier.dense")
            dense = self._op("Gelu", dense, domain=_FUSED) if self._family == "electra" else self._op("Tanh", dense)
            return self._linear(dense, "classifier.out_proj")
        pooled = self._linear(hidden, "pooler.dense")
        pooled = self._op("Gelu", pooled, domain=_FUSED) if self._relative else self._op("Tanh", pooled)
        return self._linear(pooled, "classifier")

    def _lookup(self, table: str, ids: str) -> str:
        return self._op("Gather", self._constant(self._tensor(f"embeddings.{table}.weight")), self._input(ids, 2))

    def _linear(self, value: str, name: str) -> str:
        return self._op("Add", self._matmul(value, name), self._bias(name))

    def _matmul(self, value: str, name: str) -> str:
        return self._op("MatMul", value, self._constant(self._tensor(name + ".weight").T))

    def _bias(self, name: str) -> str:
        return self._constant(self._tensor(name + ".bias"))

    def _norm_weights(self, name: str) -> tuple[str, str]:
        return self._constant(self._tensor(name + ".weight")), self._bias(name)

    def _tensor(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._tensors.get_tensor(self._names[name]), dtype=np.float32)

    def _input(self, name: str, rank: int) -> str:
        self._inputs[name] = rank
        return name

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        offset = self._weights.seek(-self._weights.tell() % _ALIGNMENT, 1)
        self._weights.write(np.ascontiguousarray(array).data)
        tensor = TensorProto(
            name=name, data_type=TensorProto.FLOAT, dims=array.shape, data_location=TensorProto.EXTERNAL
        )
        for key, value in ("location", "weights.bin"), ("offset", offset), ("length", array.nbytes):
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name
