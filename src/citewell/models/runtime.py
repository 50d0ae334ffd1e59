"""What ONNX Runtime and the tokenizers need: their settings, and a model's inputs for one sequence."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

Floats = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Floats]

_starting = threading.Lock()


class Vocabulary:
    """A tokenizer that models of one base can share, whatever their limits. DeBERTa's takes 100 MB."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.tokenizer: Tokenizer | None = None

    def open(self, folder: Path) -> Self:
        with self._lock:
            if self.tokenizer is None:
                self.tokenizer = tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
                tokenizer.no_padding()
                # A document that spells out "[SEP]" or "</s>" holds text, not a separator.
                tokenizer.encode_special_tokens = True
        return self

    def encode(self, text: str, pair: str | None = None, *, max_tokens: int, is_bare: bool = False) -> Encoding:
        with self._lock:
            assert self.tokenizer
            self.tokenizer.enable_truncation(max_tokens)
            return self.tokenizer.encode(text, pair, add_special_tokens=not is_bare)


@cache
def _onnxruntime() -> Any:
    # Only this variable, set before the import, stops ONNX Runtime's telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    # One arena for all models. Each would otherwise keep the memory of its own longest run.
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg(0, -1, -1, -1))
    return ort


class Session:
    """With `is_brief`, it opens at once and runs slowly."""

    def __init__(self, folder: Path, config: dict[str, Any], threads: int, *, is_brief: bool = False) -> None:
        with _starting:
            onnxruntime = _onnxruntime()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = threads
        # Idle threads of one model would otherwise spin while the next model needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # A longer wait between operators is no quicker, and costs other processes on these cores a third.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "50")
        options.add_session_config_entry("session.disable_prepacking", str(int(is_brief)))
        options.add_session_config_entry("session.use_env_allocators", str(int(not is_brief)))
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
    buckets = relative_buckets(np.arange(1 - length, length), config) + config["position_buckets"]
    nearest, farthest = buckets.min(), buckets.max() + 1
    places = np.arange(length)
    distances = (buckets - nearest)[np.subtract.outer(places, places) + length - 1]
    per_head = (1, config["num_attention_heads"], length, length)
    return {
        "nearest": np.array([nearest]),
        "farthest": np.array([farthest]),
        "distances": np.broadcast_to(distances, per_head).copy(),
        "distances_reversed": np.broadcast_to(distances.T.copy(), per_head).copy(),
    }
