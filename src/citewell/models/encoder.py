"""One ONNX model with its tokenizer, opened on first need and safe to share between threads."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from citewell.errors import ModelError
from citewell.models.cache import ModelSource

Floats = NDArray[np.float32]

_most_threads = 8

_remembered: ContextVar[dict[tuple["Encoder", tuple[int, ...]], Floats] | None] = ContextVar("outputs", default=None)


@contextmanager
def remembering_outputs() -> Iterator[None]:
    """Within the work on one question, no model runs twice on the same text."""
    token = _remembered.set({} if _remembered.get() is None else _remembered.get())
    try:
        yield
    finally:
        _remembered.reset(token)


def limit_threads(most: int) -> None:
    """For the whole process. Call it before a model is opened."""
    global _most_threads
    _most_threads = most


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _most_threads)


class Encoder:
    """With `side_by_side`, each core takes its own sequence, which suits small models and many inputs.

    Otherwise all cores share one sequence.
    """

    def __init__(self, source: ModelSource, *, max_tokens: int, side_by_side: bool) -> None:
        self.source = source
        self._max_tokens = max_tokens
        self._side_by_side = side_by_side
        self._lock = threading.Lock()
        self._session: Any = None

    @property
    def config(self) -> dict[str, Any]:
        self.open()
        return self._config

    @property
    def tokenizer(self) -> Tokenizer:
        self.open()
        return self._tokenizer

    def open(self) -> None:
        with self._lock:
            if self._session is not None:
                return
            folder = self.source.prepare()
            try:
                self._config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
                self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
                self._tokenizer.no_padding()
                self._tokenizer.enable_truncation(self._max_tokens)
                # A document that spells out "[SEP]" or "</s>" holds text, not a separator.
                self._tokenizer.encode_special_tokens = True
                self._session = self._start_session(str(folder / "model.onnx"))
            except Exception as exc:  # both libraries raise plain exceptions
                raise ModelError(
                    f"Cannot open the model {self.source.name} ({exc}). Delete {folder} and it will be made again."
                ) from exc

    def open_ahead(self) -> None:
        """Open a model that is on this machine, on another thread. A failure is raised when the model is needed."""

        def try_to_open() -> None:
            with suppress(ModelError):
                self.open()

        if self._session is None and self.source.ready:
            threading.Thread(target=try_to_open).start()

    def run(self, encodings: Sequence[Encoding]) -> list[Floats]:
        """The model's output for each sequence, without the batch axis."""
        self.open()
        known = {} if (remembered := _remembered.get()) is None else remembered
        keys = [(self, tuple(encoding.ids)) for encoding in encodings]
        new = {key: encoding for key, encoding in zip(keys, encodings, strict=True) if key not in known}
        if not self._side_by_side or len(new) <= 1:
            known.update({key: self._run_one(encoding) for key, encoding in new.items()})
        else:
            with ThreadPoolExecutor(_cores()) as pool:
                known.update(zip(new, pool.map(self._run_one, new.values()), strict=True))
        return [known[key] for key in keys]

    def _start_session(self, path: str) -> Any:
        # Only this variable, set before the import, stops ONNX Runtime's telemetry.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1 if self._side_by_side else _cores()
        # Idle threads of one model would otherwise spin while the next model needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def _run_one(self, encoding: Encoding) -> Floats:
        feed = self._inputs(encoding)
        try:
            outputs = self._session.run(None, {node.name: feed[node.name] for node in self._session.get_inputs()})
        except Exception as exc:
            raise ModelError(f"The model {self.source.name} failed: {exc}. Run: citewell doctor") from exc
        # Published readers give the start and the end logits as two outputs.
        output: Floats = np.stack(outputs, -1) if self.source.task == "read" and len(outputs) == 2 else outputs[0]
        return output.squeeze(0)

    def _inputs(self, encoding: Encoding) -> dict[str, NDArray[np.int64]]:
        ids = np.array([encoding.ids], dtype=np.int64)
        family = self._config["model_type"]
        first_position = self._config["pad_token_id"] + 1 if family.endswith("roberta") else 0
        has_segments = self._config.get("type_vocab_size", 0) > 1
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.array([encoding.type_ids], dtype=np.int64) * has_segments,
            "position_ids": np.arange(ids.size, dtype=np.int64)[None] + first_position,
        }
        return feed | _relative_positions(ids.size, self._config) if family == "deberta-v2" else feed


def _relative_positions(length: int, config: dict[str, Any]) -> dict[str, NDArray[np.int64]]:
    """DeBERTa's bucket for each pair of tokens: exact when near, logarithmic when far."""
    span = config["position_buckets"]
    near = span // 2
    distance = np.subtract.outer(np.arange(length), np.arange(length))
    growth = np.log(np.maximum(abs(distance), near) / near) / np.log((config["max_position_embeddings"] - 1) / near)
    far = np.sign(distance) * (np.ceil(growth * (near - 1)) + near)
    buckets = np.clip(np.where(abs(distance) <= near, distance, far) + span, 0, 2 * span - 1).astype(np.int64)
    nearest, farthest = buckets.min(), buckets.max() + 1
    per_head = (1, config["num_attention_heads"], 1, 1)
    return {
        "nearest": np.array([nearest]),
        "farthest": np.array([farthest]),
        "distances": np.tile(buckets - nearest, per_head),
        "distances_reversed": np.tile((buckets - nearest).T, per_head),
    }
