"""FTS5 for keywords, and an exact scan for vectors."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from citewell.models.runtime import Floats
from citewell.store.finder import Entry, Scope, check_size, indexed_text, query_words
from citewell.store.sqlite.vectors import VectorMatrix
from citewell.store.tables import passages

keywords = sa.table("keywords", sa.column("rowid"), sa.column("body"))

_SPARES = 4


class SqliteFinder:
    """A trigger takes a deleted passage out of the keywords, and the matrix follows the collection's revision."""

    def __init__(self, folder: Path, collection: str) -> None:
        self._collection = collection
        self._matrix = VectorMatrix(folder, collection)

    def add(self, connection: sa.Connection, entries: Sequence[Entry]) -> None:
        rows = [{"rowid": entry.passage, "body": indexed_text(entry.text)} for entry in entries]
        connection.execute(keywords.insert().prefix_with("OR REPLACE"), rows)

    def drop(self, connection: sa.Connection, document: int) -> None:
        pass

    def clear(self, connection: sa.Connection) -> None:
        pass

    def rebuild(self, connection: sa.Connection, batches: Iterable[Sequence[Entry]]) -> None:
        for entries in batches:
            self.add(connection, entries)

    def forget(self) -> None:
        self._matrix.discard()

    def by_keywords(self, connection: sa.Connection, scope: Scope, query: str, limit: int) -> Sequence[int]:
        if not (terms := query_words(query)):
            return []
        # Each term is quoted, so nothing in a query is FTS5 syntax.
        has_a_term = keywords.c.body.match(" OR ".join(f'"{term}"' for term in terms))
        ranked = sa.select(keywords.c.rowid).where(has_a_term).order_by(sa.text("bm25(keywords)"), keywords.c.rowid)
        # The addition keeps the planner from running the match once for each passage.
        is_in_scope = (passages.c.document_id + 0).in_(scope.documents)
        if scope.chosen is None:
            # Finding every match's collection takes twice as long as ranking them all, so the store's best go first.
            best = connection.scalars(ranked.limit(limit * _SPARES)).all()
            own = set(connection.scalars(sa.select(passages.c.id).where(passages.c.id.in_(best), is_in_scope)))
            if len(own) >= limit or len(best) < limit * _SPARES:
                return [passage for passage in best if passage in own][:limit]
        return connection.scalars(
            ranked.join(passages, passages.c.id == keywords.c.rowid).where(is_in_scope).limit(limit)
        ).all()

    def by_vector(self, connection: sa.Connection, scope: Scope, vector: Floats, limit: int) -> Sequence[int]:
        rows = self._matrix.rows(connection, scope.revision)
        if scope.chosen is not None:
            rows = rows[np.isin(rows["document"], scope.chosen)]
        if not len(rows):
            return []
        check_size(vector, rows["vector"].shape[1], self._collection)
        # einsum runs on this thread, where a matrix product would leave BLAS threads spinning.
        distance = -np.einsum("ij,j->i", rows["vector"], vector)
        last = min(limit, len(rows)) - 1
        near = np.flatnonzero(distance <= np.partition(distance, last)[last])
        return [int(passage) for passage in rows["passage"][near[np.argsort(distance[near], kind="stable")[:limit]]]]
