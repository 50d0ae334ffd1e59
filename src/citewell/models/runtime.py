"""What ONNX Runtime and the tokenizers need: their settings, and a model's inputs for one sequence."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

Floats = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Floats]


def open_tokenizer(folder: Path, max_tokens: int) -> Tokenizer:
    tokenizer: Tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    # A document that spells out "[SEP]" or "</s>" holds text, not a separator.
    tokenizer.encode_special_tokens = True
    return tokenizer


class Session:
    """With `is_brief`, it opens at once and runs slowly."""

    def __init__(self, folder: Path, config: dict[str, Any], threads: int, *, is_brief: bool = False) -> None:
        # Only this variable, set before the import, stops ONNX Runtime's telemetry.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = threads
        # Idle threads of one model would otherwise spin while the next model needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.disable_prepacking", str(int(is_brief)))
        options.enable_mem_pattern = False
        if (folder / "weights.bin").exists():  # a graph built here is fused already, where that is faster
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._config = config
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._input_names = [node.name for node in self._session.get_inputs()]

    def run(self, encoding: Encoding) -> list[Floats]:
        feed = _inputs(encoding, self._config)
        outputs: list[Floats] = self._session.run(None, {name: feed[name] for name in self._input_names})
        return outputs


def _inputs(encoding: Encoding, config: dict[str, Any]) -> dict[str, NDArray[np.int64]]:
    ids = np.array([encoding.ids], dtype=np.int64)
    family = config["model_type"]
    first_position = config["pad_token_id"] + 1 if family.endswith("roberta") else 0
    has_segments = config.get("type_vocab_size", 0) > 1
    feed = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.array([encoding.type_ids], dtype=np.int64) * has_segments,
        "position_ids": np.arange(ids.size, dtype=np.int64)[None] + first_position,
    }
    return feed | _relative_positions(ids.size, config) if family == "deberta-v2" else feed


def relative_buckets(distance: NDArray[np.int64], config: dict[str, Any]) -> NDArray[np.int64]:
    """DeBERTa's bucket for each distance between tokens: exact when near, logarithmic when far."""
    span = config["position_buckets"]
    near = span // 2
    growth = np.log(np.maximum(abs(distance), near) / near) / np.log((config["max_position_embeddings"] - 1) / near)
    far = np.sign(distance) * (np.ceil(growth * (near - 1)) + near)
    return np.clip(np.where(abs(distance) <= near, distance, far), -span, span - 1).astype(np.int64)


def _relative_positions(length: int, config: dict[str, Any]) -> dict[str, NDArray[np.int64]]:
    places = np.arange(length, dtype=np.int64)
    buckets = relative_buckets(np.subtract.outer(places, places), config) + config["position_buckets"]
    nearest, farthest = buckets.min(), buckets.max() + 1
    per_head = (1, config["num_attention_heads"], 1, 1)
    return {
        "nearest": np.array([nearest]),
        "farthest": np.array([farthest]),
        "distances": np.tile(buckets - nearest, per_head),
        "distances_reversed": np.tile((buckets - nearest).T, per_head),
    }
