"""Builds a fused ONNX graph from the weights of a BERT, RoBERTa, ELECTRA or DeBERTa-v3 model, without torch.

A graph takes one unpadded sequence a call, so it needs no attention mask.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto

from citewell.models.int8 import SAMPLE_PAIRS, rounded
from citewell.models.onnx_graph import FUSED, WEIGHTS_FILE, Graph
from citewell.models.runtime import Floats, Session, Vocabulary
from citewell.models.task import Task
from citewell.models.tensors import Tensors

# GELU is never below -0.17, so a token's largest value plus this is positive, and stands for its size.
_BELOW_ZERO = 0.35


def build_graph(tensors: Tensors, config: dict[str, Any], task: Task, folder: Path, *, int8: bool) -> None:
    """Write the graph and its weights beside the tokenizer in `folder`. Raises KeyError for a missing tensor."""

    def write(samples: Mapping[str, Floats], *, shows_layer_inputs: bool = False) -> list[str]:
        with (folder / WEIGHTS_FILE).open("wb") as weights:
            builder = _Builder(tensors, weights, config, samples)
            output = builder.build(task)
        outputs = [*builder.layer_inputs.values()] if shows_layer_inputs else [output]
        (folder / "model.onnx").write_bytes(builder.graph.serialized(outputs))
        return [*builder.layer_inputs]

    layers = write({}, shows_layer_inputs=int8)
    if int8:
        write(dict(zip(layers, _outputs_for_samples(folder, config), strict=True)))


def _outputs_for_samples(folder: Path, config: dict[str, Any]) -> list[Floats]:
    """The session ends with this call, since Windows cannot replace a file that is mapped."""
    session, vocabulary = Session(folder, config, threads=0, is_brief=True), Vocabulary().open(folder)
    runs = [session.run(vocabulary.encode(*pair, max_tokens=128)) for pair in SAMPLE_PAIRS]
    return [np.concatenate(outputs, axis=1)[0] for outputs in zip(*runs, strict=True)]


class _Builder:
    """A layer for which there are `samples` of its input is multiplied in 8-bit integers."""

    def __init__(self, tensors: Tensors, weights: BinaryIO, config: dict[str, Any], samples: Mapping[str, Floats]):
        self.graph = graph = Graph(weights)
        self.layer_inputs: dict[str, str] = {}
        self._op, self._constant, self._input = graph.op, graph.constant, graph.input
        self._tensor = tensors
        self._samples = samples
        self._config = config
        self._family = config["model_type"]
        self._heads = config["num_attention_heads"]
        self._head_size = config["hidden_size"] // self._heads
        self._epsilon = config["layer_norm_eps"]
        self._relative = self._family == "deberta-v2"

    def build(self, task: Task) -> str:
        hidden = self._embeddings()
        layers = self._config["num_hidden_layers"]
        for index in range(layers):
            first_token_only = task == "classify" and index == layers - 1
            hidden = self._layer(hidden, f"encoder.layer.{index}.", first_token_only)
        return self._head(hidden, task)

    def _embeddings(self) -> str:
        summed = self._lookup("word_embeddings", "input_ids")
        if not self._relative:
            summed = self._op("Add", summed, self._lookup("position_embeddings", "position_ids"))
            summed = self._op("Add", summed, self._lookup("token_type_embeddings", "token_type_ids"))
        return self._normalised(summed, "embeddings.LayerNorm")

    def _layer(self, hidden: str, layer: str, first_token_only: bool) -> str:
        attended = self._attention(hidden, layer + "attention.self.")
        if first_token_only:
            # A classifier reads nothing but the first token of the last layer.
            first = self._constant(np.array([0]))
            attended, hidden = (self._op("Gather", x, first, axis=1) for x in (attended, hidden))
        # Two plain operators take a quarter of the time of ONNX Runtime's SkipLayerNormalization.
        hidden = self._op("Add", self._dense(attended, layer + "attention.output.dense"), hidden)
        hidden = self._normalised(hidden, layer + "attention.output.LayerNorm")
        inner = self._op("Gelu", self._dense(hidden, layer + "intermediate.dense"), domain=FUSED)
        hidden = self._op("Add", self._dense(inner, layer + "output.dense", by_token=True), hidden)
        return self._normalised(hidden, layer + "output.LayerNorm")

    def _attention(self, hidden: str, prefix: str) -> str:
        names = [prefix + part + ("_proj" if self._relative else "") for part in ("query", "key", "value")]
        inputs = query, key, _ = self.graph.split(self._dense(hidden, *names), 3)
        scale = (self._head_size * (3 if self._relative else 1)) ** -0.5
        if self._relative:
            to_position = self._position_scores(query, names[1], scale, self._input("distances", 4))
            to_content = self._position_scores(key, names[0], scale, self._input("distances_reversed", 4))
            inputs += ["", "", self._op("Add", to_position, self._op("Transpose", to_content, perm=[0, 1, 3, 2]))]
        return self._op("MultiHeadAttention", *inputs, domain=FUSED, num_heads=self._heads, scale=scale)

    def _position_scores(self, content: str, projection: str, scale: float, distances: str) -> str:
        """DeBERTa's score of each token against relative positions, whose projections are constants."""
        table = self._tensor("encoder.rel_embeddings.weight")
        table = (table - table.mean(-1, keepdims=True)) / np.sqrt(table.var(-1, keepdims=True) + self._epsilon)
        table = table * self._tensor("encoder.LayerNorm.weight") + self._tensor("encoder.LayerNorm.bias")
        table = table @ self._tensor(projection + ".weight").T + self._tensor(projection + ".bias")
        # With the positions first, those in reach lie together, and only they are read from the disk.
        per_position = (table * scale).reshape(-1, self._heads, self._head_size).astype(np.float32)
        in_reach = self._op(
            "Slice", self._constant(per_position), self._input("nearest", 1), self._input("farthest", 1)
        )
        split = self._op("Reshape", content, self._constant(np.array([1, -1, self._heads, self._head_size])))
        by_head = self._op("Transpose", split, perm=[0, 2, 1, 3]), self._op("Transpose", in_reach, perm=[1, 0, 2])
        scores = self._op("FusedMatMul", *by_head, domain=FUSED, transB=1)
        return self._op("GatherElements", scores, distances, axis=3)

    def _head(self, hidden: str, task: Task) -> str:
        if task == "embed":
            return hidden
        if task == "read":
            return self._linear(hidden, "qa_outputs")
        if self._family in ("roberta", "xlm-roberta", "electra"):
            dense = self._linear(hidden, "classifier.dense")
            dense = self._op("Gelu", dense, domain=FUSED) if self._family == "electra" else self._op("Tanh", dense)
            return self._linear(dense, "classifier.out_proj")
        pooled = self._linear(hidden, "pooler.dense")
        pooled = self._op("Gelu", pooled, domain=FUSED) if self._relative else self._op("Tanh", pooled)
        return self._linear(pooled, "classifier")

    def _lookup(self, name: str, ids: str) -> str:
        table = self._tensor(f"embeddings.{name}.weight")
        rows = self._constant(table.astype(np.float16) if self._samples else table)
        return self._op("Cast", self._op("Gather", rows, self._input(ids, 2)), to=TensorProto.FLOAT)

    def _dense(self, value: str, *names: str, by_token: bool = False) -> str:
        """One or more of an encoder layer's projections of `value`, side by side."""
        self.layer_inputs[names[0]] = value
        if names[0] not in self._samples:
            return self._linear(value, *names)
        weights, bias = self._weights_and_bias(names)
        layer = rounded(weights, self._samples[names[0]], by_token=by_token)
        operands = self._constant(layer.integers), self._constant(layer.scales)
        corrected = self._constant(bias + layer.correction)
        evened = self._op("Mul", value, self._constant(layer.evening))
        if not by_token:
            return self._op("DynamicQuantizeMatMul", evened, *operands, "", corrected, domain=FUSED)
        # A separator's values can be a hundred times those of a word, which one scale for all would round to nothing.
        margin = self._constant(np.array(_BELOW_ZERO * np.median(layer.evening), np.float32))
        sizes = self._op("Add", self._op("ReduceMax", evened, axes=[-1]), margin)
        product = self._op("DynamicQuantizeMatMul", self._op("Div", evened, sizes), *operands, domain=FUSED)
        return self._op("Add", self._op("Mul", product, sizes), corrected)

    def _linear(self, value: str, *names: str) -> str:
        weights, bias = map(self._constant, self._weights_and_bias(names))
        return self._op("Add", self._op("MatMul", value, weights), bias)

    def _weights_and_bias(self, names: tuple[str, ...]) -> tuple[Floats, Floats]:
        weights, bias = (np.concatenate([self._tensor(name + part) for name in names]) for part in (".weight", ".bias"))
        return weights.T, bias

    def _normalised(self, value: str, name: str) -> str:
        weights = (self._constant(self._tensor(name + part)) for part in (".weight", ".bias"))
        return self._op("LayerNormalization", value, *weights, epsilon=self._epsilon)
