"""The documents of one collection that an earlier reader read, and their replacement by a new reading."""

import math
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from citewell.documents.excerpt import Excerpt
from citewell.models.runtime import Floats
from citewell.store.database import Database
from citewell.store.shelf import FileRecord, ReadFile, Shelf, load_outline, renew_revision
from citewell.store.tables import BEFORE_ASIDE, collections, contents, documents, passages


class Stored(NamedTuple):
    """`vectors` are those of its passages, by their text."""

    original: bytes
    vectors: dict[str, Floats]


class Readings:
    """A document is changed only while it is still as it was listed, so no process undoes another's work."""

    def __init__(self, database: Database, collection: str, embedder: str) -> None:
        self._database, self._collection, self._embedder = database, collection, embedder
        self.shelf = Shelf(database, collection, embedder)

    def revision(self) -> str | None:
        with self._database.read() as connection:
            return connection.scalars(sa.select(collections.c.revision).filter_by(name=self._collection)).first()

    def behind(self, reader_version: int) -> list[tuple[int, FileRecord]]:
        """Those that this version has neither read nor failed to read."""
        columns = (
            *documents.c["id", "failed_reader", "path", "source", "stamp", "device"],
            *contents.c["hash", "reader"],
            documents.c.url,
        )
        query = sa.select(*columns).join(contents).where(documents.c.collection == self._collection)
        query = query.where(~(contents.c.reader + " ").contains(f" {reader_version} "))
        with self._database.read() as connection:
            return [
                (row.id, FileRecord(*row[2:]))
                for row in connection.execute(query.order_by(documents.c.id))
                if _version_of(row.failed_reader or row.reader) < reader_version
            ]

    def load(self, document: int, record: FileRecord) -> Stored | None:
        """None if it has been replaced or removed meanwhile."""
        with self._database.read() as connection:
            if not (row := _as_listed(connection, document, record)):
                return None
            original = connection.execute(sa.select(contents.c.original).filter_by(id=row.content_id)).scalar_one()
            outline = load_outline(connection, row.content_id)
            vectors = {
                Excerpt(outline, record.source, each.start_offset, each.end_offset).with_topic: each.vector
                for each in connection.execute(sa.select(passages).filter_by(document_id=document))
            }
        return Stored(original, {text: np.frombuffer(blob, "<f4") for text, blob in vectors.items()})

    def replace(self, document: int, old: FileRecord, file: ReadFile, vectors: Floats) -> None:
        with self._database.write() as connection:
            if _as_listed(connection, document, old):
                renew_revision(connection, self._collection, self._embedder)
                self.shelf.put_in(connection, file, vectors)

    def keep(self, document: int, old: FileRecord, reader: str, warning: str) -> None:
        with self._database.write() as connection:
            if (row := _as_listed(connection, document, old)) and row.failed_reader != reader:
                renew_revision(connection, self._collection, self._embedder)
                gaps, *asides = (row.warning or "").split(BEFORE_ASIDE)
                warnings = BEFORE_ASIDE.join(["; ".join(filter(None, [gaps, warning])), *asides])
                connection.execute(
                    documents.update().filter_by(id=document).values(failed_reader=reader, warning=warnings)
                )


def _version_of(reader: str) -> float:
    """Text that no reader gave cannot be read again."""
    return next((int(part) for part in reader.split()[1:2] if part.isdigit()), math.inf)


def _as_listed(connection: sa.Connection, document: int, record: FileRecord) -> sa.Row[Any] | None:
    # SQLite may give a new row the id of the one that it replaces.
    query = sa.select(documents).join(contents).where(documents.c.id == document, documents.c.path == record.path)
    return connection.execute(
        query.where(contents.c.hash == record.version, contents.c.reader == record.reader)
    ).first()
