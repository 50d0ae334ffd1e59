"""Full-text search and HNSW. Each collection has its own tables, so no search wades through another's passages."""

import hashlib
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from citewell.errors import StoreUnavailableError
from citewell.models.runtime import Floats
from citewell.store.finder import Entry, Scope
from citewell.store.postgres.keywords import Keywords
from citewell.store.postgres.vectors import Vectors


class PostgresFinder:
    """The tables are made with the first passage, which tells the size of the vectors."""

    def __init__(self, collection: str) -> None:
        tag = hashlib.sha256(collection.encode()).hexdigest()[:16]
        self._keywords, self._vectors = Keywords(tag), Vectors(tag, collection)

    def add(self, connection: sa.Connection, entries: Sequence[Entry]) -> None:
        if self._vectors.size(connection):
            self._insert(connection, entries)
        else:
            self.rebuild(connection, [entries])

    def drop(self, connection: sa.Connection, document: int) -> None:
        self._keywords.drop(connection, document)
        self._vectors.drop(connection, document)

    def clear(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {', '.join([self._vectors.table, *self._keywords.tables])}")

    def rebuild(self, connection: sa.Connection, batches: Iterable[Sequence[Entry]]) -> None:
        """An index is built several times faster than it is filled."""
        self.clear(connection)
        count = 0
        for entries in batches:
            if not count:
                self._keywords.create(connection)
                self._vectors.create(connection, len(entries[0].vector))
            self._insert(connection, entries)
            count += len(entries)
        if count:
            self._keywords.index(connection)
            self._vectors.index(connection, count)

    def forget(self) -> None:
        pass

    def by_keywords(self, connection: sa.Connection, scope: Scope, query: str, limit: int) -> Sequence[int]:
        found = self._vectors.size(connection) and self._keywords.search(connection, scope.chosen, query, limit)
        return found or self._nothing(connection, scope)

    def by_vector(self, connection: sa.Connection, scope: Scope, vector: Floats, limit: int) -> Sequence[int]:
        count = self._vectors.size(connection) and self._keywords.count(connection)
        found = count and self._vectors.search(connection, scope.chosen, count, vector, limit)
        return found or self._nothing(connection, scope)

    def _nothing(self, connection: sa.Connection, scope: Scope) -> list[int]:
        """Tables that were made after the snapshot look empty to it, which must not pass for "not found"."""
        if not self._vectors.size(connection) and connection.scalar(scope.documents.limit(1)):
            raise StoreUnavailableError("The collection's index was being rebuilt. Try again.")
        return []

    def _insert(self, connection: sa.Connection, entries: Sequence[Entry]) -> None:
        self._keywords.add(connection, entries)
        self._vectors.add(connection, entries)
