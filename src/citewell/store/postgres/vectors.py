"""One collection's vectors at half precision, under an HNSW index."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from pgvector import HalfVector
from psycopg import errors

from citewell.models.runtime import Floats
from citewell.store.finder import Entry, check_size

# So few are scanned exactly in about the time of a walk through the index.
_SCANNED_EXACTLY = 25_000
_LARGEST_INDEXED = 4000
# A question lies apart from every passage, so a short walk ends among the wrong ones. The more there are, the longer.
_PASSAGES_A_STEP, _SHORTEST_WALK, _LONGEST_WALK = 200, 1000, 10_000
# Without the iterative scan, the index stops at ef_search rows, and a filter leaves too few of those.
_WALK = """
SELECT set_config('hnsw.ef_search', '1000', true), set_config('hnsw.iterative_scan', 'relaxed_order', true),
    set_config('hnsw.max_scan_tuples', '200000', true), set_config('hnsw.scan_mem_multiplier', '16', true)
"""
_GRAPH_BYTES_A_PASSAGE = 700
_MOST_BUILD_MB = 2000


class Vectors:
    def __init__(self, tag: str, collection: str) -> None:
        self.table = f"vectors_{tag}"
        self._collection = collection

    def size(self, connection: sa.Connection) -> int:
        """Of one vector. 0 while there is no table."""
        query = "SELECT atttypmod FROM pg_attribute WHERE attrelid = to_regclass(:table) AND attname = 'vector'"
        return connection.scalar(sa.text(query), {"table": self.table}) or 0

    def create(self, connection: sa.Connection, size: int) -> None:
        connection.exec_driver_sql(
            f"CREATE TABLE {self.table} (passage bigint NOT NULL, document integer NOT NULL, vector halfvec({size}))"
        )

    def index(self, connection: sa.Connection, count: int) -> None:
        connection.exec_driver_sql(f"CREATE INDEX ON {self.table} (document)")
        if (size := self.size(connection)) <= _LARGEST_INDEXED:
            # The build slows tenfold once the graph outgrows its memory. An administrator's higher setting stands.
            wanted = min(count * (2 * size + _GRAPH_BYTES_A_PASSAGE) // 1000, _MOST_BUILD_MB * 1000)
            raised = "SELECT set_config(name, greatest(setting::bigint, :kb)::text, true) FROM pg_settings"
            connection.execute(sa.text(f"{raised} WHERE name = 'maintenance_work_mem'"), {"kb": wanted})
            self._build_graph(connection)
        connection.exec_driver_sql(f"ANALYZE {self.table}")

    def _build_graph(self, connection: sa.Connection) -> None:
        """A parallel build takes all its memory as shared memory at the start, and Docker gives 64 MB of that."""
        build = f"CREATE INDEX ON {self.table} USING hnsw (vector halfvec_ip_ops)"
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(build)
        except sa.exc.DBAPIError as exc:
            if not isinstance(exc.orig, errors.DiskFull | errors.OutOfMemory):
                raise
            connection.exec_driver_sql("SET LOCAL max_parallel_maintenance_workers = 0")
            connection.exec_driver_sql(build)

    def add(self, connection: sa.Connection, entries: Sequence[Entry]) -> None:
        check_size(entries[0].vector, self.size(connection), self._collection)
        driver: Any = connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(f"COPY {self.table} FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["int8", "int4", "bytea"])
            for entry in entries:
                copy.write_row([entry.passage, entry.document, HalfVector(entry.vector).to_binary()])

    def drop(self, connection: sa.Connection, document: int) -> None:
        connection.execute(sa.text(f"DELETE FROM {self.table} WHERE document = :document"), {"document": document})

    def search(
        self, connection: sa.Connection, chosen: list[int] | None, count: int, vector: Floats, limit: int
    ) -> Sequence[int]:
        """`count` is the collection's number of passages."""
        check_size(vector, self.size(connection), self._collection)
        values = {"vector": HalfVector(vector).to_text(), "chosen": chosen, "limit": limit}
        rows = self.table + (" WHERE document = ANY(:chosen)" if chosen else "")
        distance = "vector <#> CAST(:vector AS halfvec)"
        searched = connection.execute(sa.text(f"SELECT count(*) FROM {rows}"), values).scalar_one() if chosen else count
        if searched > _SCANNED_EXACTLY:
            walk = min(max(count // _PASSAGES_A_STEP, _SHORTEST_WALK), _LONGEST_WALK)
            kept = max(min(walk, 2 * walk * searched // count), limit)
            connection.exec_driver_sql(_WALK)
            near = f"SELECT passage, {distance} AS distance FROM {rows} ORDER BY distance LIMIT {kept}"
            best = f"SELECT passage FROM ({near}) near ORDER BY distance + 0, passage LIMIT :limit"
            if len(found := connection.scalars(sa.text(best), values).all()) == limit:
                return found
        # The addition keeps the planner off the index.
        exact = f"SELECT passage FROM {rows} ORDER BY ({distance}) + 0, passage LIMIT :limit"
        return connection.scalars(sa.text(exact), values).all()
