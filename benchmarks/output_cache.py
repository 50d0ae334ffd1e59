"""Keeps the models' outputs on disk, so that a second run of a benchmark is quick. Never used for timing."""

import hashlib
import pickle
import sqlite3
import threading
from contextvars import ContextVar
from pathlib import Path

import numpy as np

from citewell.models.encoder import Encoder
from citewell.models.local import Embedder


def cache_model_outputs(path: Path) -> None:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
    database.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; CREATE TABLE IF NOT EXISTS arrays(key PRIMARY KEY, value)"
    )
    run, embed, lock = Encoder.run, Embedder.embed, threading.Lock()
    is_pooling = ContextVar("is_pooling", default=False)

    def cached(encoder, names, inputs, compute):
        model = encoder.source.folder.name
        keys = [hashlib.sha256(f"{model}{name!r}".encode()).digest() for name in names]
        with lock:
            stored = {key: database.execute("SELECT value FROM arrays WHERE key = ?", [key]).fetchone() for key in keys}
        outputs = {key: pickle.loads(row[0]) for key, row in stored.items() if row}
        missing = {key: each for key, each in zip(keys, inputs, strict=True) if key not in outputs}
        for key, output in zip(missing, compute([*missing.values()]) if missing else [], strict=True):
            outputs[key] = output
            with lock:
                database.execute("INSERT OR REPLACE INTO arrays VALUES (?, ?)", [key, pickle.dumps(output)])
        return [outputs[key] for key in keys]

    def cached_run(encoder, encodings):
        if is_pooling.get():  # a whole passage's vector is kept, and not one for each of its tokens
            return run(encoder, encodings)
        return cached(encoder, [each.ids for each in encodings], encodings, lambda new: run(encoder, new))

    def cached_embed(embedder, texts):
        token = is_pooling.set(True)
        try:
            return np.array(cached(embedder.encoder, texts, texts, lambda new: embed(embedder, new)))
        finally:
            is_pooling.reset(token)

    Encoder.run, Embedder.embed = cached_run, cached_embed
