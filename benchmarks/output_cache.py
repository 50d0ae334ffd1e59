"""Keeps the models' outputs on disk, so that a second run of a benchmark is quick. Never used for timing."""

import hashlib
import io
import sqlite3
import threading
from pathlib import Path

import numpy as np

from citewell.models.encoder import Encoder


def cache_model_outputs(path: Path) -> None:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
    database.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; CREATE TABLE IF NOT EXISTS arrays(key PRIMARY KEY, value)"
    )
    uncached, lock = Encoder.run, threading.Lock()

    def run(encoder, encodings):
        if encoder.source.task == "embed":  # a vector for each token is too much to keep
            return uncached(encoder, encodings)
        keys = [
            hashlib.sha256(f"{encoder.source.folder.name}{encoding.ids}".encode()).digest() for encoding in encodings
        ]
        with lock:
            stored = {key: database.execute("SELECT value FROM arrays WHERE key = ?", [key]).fetchone() for key in keys}
        outputs = {key: np.load(io.BytesIO(row[0])) for key, row in stored.items() if row}
        missing = {key: encoding for key, encoding in zip(keys, encodings, strict=True) if key not in outputs}
        for key, output in zip(missing, uncached(encoder, list(missing.values())), strict=True):
            outputs[key] = output
            np.save(buffer := io.BytesIO(), outputs[key])
            with lock:
                database.execute("INSERT OR REPLACE INTO arrays VALUES (?, ?)", [key, buffer.getvalue()])
        return [outputs[key] for key in keys]

    Encoder.run = run
