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
from tokenizers import Encoding, Tokenizer

from citewell.errors import ModelError
from citewell.models.cache import ModelSource
from citewell.models.runtime import Floats, Session, Vocabulary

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


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _most_threads)


class Encoder:
    """With `side_by_side`, each core takes its own sequence, which suits small models. Otherwise they share it."""

    def __init__(
        self, source: ModelSource, *, max_tokens: int, side_by_side: bool, vocabulary: Vocabulary | None = None
    ) -> None:
        self.source = source
        self._max_tokens, self.vocabulary = max_tokens, vocabulary or Vocabulary()
        self.side_by_side = side_by_side
        self._lock = threading.Lock()
        self._session: Session | None = None

    @property
    def config(self) -> dict[str, Any]:
        self.open()
        return self._config

    @property
    def tokenizer(self) -> Tokenizer:
        self.open()
        assert self.vocabulary.tokenizer
        return self.vocabulary.tokenizer

    def encode(self, text: str, pair: str | None = None, *, is_bare: bool = False) -> Encoding:
        """Cut to the model's length. If it `is_bare`, it has no separators."""
        self.open()
        return self.vocabulary.encode(text, pair, max_tokens=self._max_tokens, is_bare=is_bare)

    def open(self) -> None:
        with self._lock:
            if self._session is not None:
                return
            folder = self.source.prepare()
            try:
                self._config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
                self.vocabulary.open(folder)
                self._session = Session(folder, self._config, threads=1 if self.side_by_side else usable_cores())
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
        if not self.side_by_side or len(new) <= 1:
            known.update({key: self._run_one(encoding) for key, encoding in new.items()})
        else:
            new = dict(sorted(new.items(), key=lambda item: -len(item[1])))  # so that the cores finish together
            with ThreadPoolExecutor(usable_cores()) as pool:
                known.update(zip(new, pool.map(self._run_one, new.values()), strict=True))
        return [known[key] for key in keys]

    def _run_one(self, encoding: Encoding) -> Floats:
        assert self._session
        try:
            outputs = self._session.run(encoding)
        except Exception as exc:
            raise ModelError(f"The model {self.source.name} failed: {exc}. Run: citewell doctor") from exc
        # Published readers give the start and the end logits as two outputs.
        output = np.stack(outputs, -1) if self.source.task == "read" and len(outputs) == 2 else outputs[0]
        return output.squeeze(0)
