"""A model's published weights, by the names that all its families share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open
from safetensors.numpy import load_file

from citewell.models.runtime import Floats

Tensors = Callable[[str], Floats]

_FAMILY_PREFIXES = "bert.", "roberta.", "electra.", "deberta."


def from_safetensors(path: Path) -> Tensors:
    file: Any = safe_open(path, "np")
    names = {name.split(".", 1)[1] if name.startswith(_FAMILY_PREFIXES) else name: name for name in file.keys()}  # noqa: SIM118
    return lambda name: np.asarray(file.get_tensor(names[name]), dtype=np.float32)


def adapted(tensors: Tensors, adapter: Path) -> Tensors:
    """Each matrix with the product of its two low-rank factors added, where the adapter has them."""
    factors = {name: each.astype(np.float32) for name, each in load_file(adapter).items()}

    def tensor(name: str) -> Floats:
        up, down = (factors.get(name.replace(".weight", part)) for part in (".up", ".down"))
        return tensors(name) if up is None or down is None else tensors(name) + up @ down

    return tensor


def from_export(path: Path) -> Tensors:
    """PyTorch's ONNX export renames and transposes each matrix, but the node that multiplies by it keeps the name."""
    graph = onnx.load(path).graph
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in arrays:
            arrays[node.name.strip("/").replace("/", ".").replace("MatMul", "weight")] = arrays[node.input[1]].T
    return arrays.__getitem__
