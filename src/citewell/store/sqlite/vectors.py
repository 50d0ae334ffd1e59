"""A collection's vectors as one memory-mapped matrix, derived from the blobs in the store."""

import hashlib
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from citewell.store.tables import documents, passages


class VectorMatrix:
    def __init__(self, home: Path, collection: str) -> None:
        self._folder = home / "vectors"
        self._collection = collection
        self._prefix = hashlib.sha256(collection.encode()).hexdigest()[:16]
        self._loaded: tuple[str, NDArray[Any]] | None = None

    def rows(self, connection: sa.Connection, revision: str) -> NDArray[Any]:
        """Records of `passage`, `document` and `vector`, as the store has them at `revision`."""
        loaded = self._loaded
        if loaded is None or loaded[0] != revision:
            path = self._folder / f"{self._prefix}-{revision}.npy"
            try:
                loaded = revision, np.load(path, mmap_mode="r")
            except (OSError, ValueError, EOFError):
                loaded = revision, self._derive(connection, path)
            self._loaded = loaded
        return loaded[1]

    def discard(self) -> None:
        self._loaded = None
        for path in self._folder.glob(f"{self._prefix}-*"):
            with suppress(OSError):  # Windows keeps a file that another process has mapped
                path.unlink()

    def _derive(self, connection: sa.Connection, path: Path) -> NDArray[Any]:
        found = connection.execute(
            sa.select(passages.c.id, passages.c.document_id, passages.c.vector)
            .join(documents)
            .where(documents.c.collection == self._collection)
        ).all()
        size = len(found[0].vector) // 4 if found else 0
        layout = np.dtype([("passage", "<i8"), ("document", "<i8"), ("vector", "<f4", (size,))])
        rows = np.array([(row.id, row.document_id, np.frombuffer(row.vector, "<f4")) for row in found], layout)
        self.discard()
        draft = self._folder / f"{self._prefix}-{uuid.uuid4().hex}.npy"
        try:
            self._folder.mkdir(exist_ok=True)
            np.save(draft, rows)
            draft.replace(path)
        except OSError:  # the file only saves time, so a full disk does not stop a search
            self.discard()
        return rows
