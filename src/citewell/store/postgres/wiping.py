"""Clears deleted rows out of PostgreSQL's files, as far as a client can."""

import time

import sqlalchemy as sa

from citewell.language.words import counted

# A table is locked while it is written anew, so a larger one only has its dead rows freed.
_MOST_REWRITTEN_BYTES = 500_000_000
_WAIT_S = 10
_TABLES = """
SELECT oid::regclass::text, pg_total_relation_size(oid) <= :most, pg_has_role(relowner, 'USAGE') FROM pg_class
WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = :schema) AND relkind = 'r'
    AND relname !~ '^(procrastinate|alembic)' ORDER BY 1
"""
_OLDER_READERS = """
SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND backend_type <> 'autovacuum worker' AND age(backend_xmin) >= age(CAST(:now AS xid))
"""
_BEYOND_REACH = (
    "PostgreSQL's write-ahead log and statistics, its replicas and your backups keep the text until they are replaced."
)


def wipe_dead_rows(connection: sa.Connection, schema: str) -> list[str]:
    """Outside any transaction. Gives notes on what is left."""
    has_readers = _outlasting_readers(connection)
    left = []
    connection.exec_driver_sql(f"SET lock_timeout = '{_WAIT_S}s'")
    try:
        tables = connection.execute(sa.text(_TABLES), {"most": _MOST_REWRITTEN_BYTES, "schema": schema}).all()
        for table, is_small, is_own in tables:
            is_vacuumed = is_own and _vacuumed(connection, f"VACUUM ({'FULL, ' * is_small}ANALYZE) {table}")
            left += [table] * (has_readers or not (is_vacuumed and is_small))
    finally:
        connection.invalidate()  # so that no other work gets the short timeout
    advice = f"Its dead rows may remain in {counted(len(left), 'table')}. When the store is idle, have its owner run: "
    return [f"{advice}VACUUM FULL {', '.join(left)}"] * bool(left) + [_BEYOND_REACH]


def _outlasting_readers(connection: sa.Connection) -> bool:
    """A row is kept for as long as a transaction that began before its deletion runs."""
    now = connection.exec_driver_sql("SELECT pg_current_xact_id()::xid::text").scalar_one()
    deadline = time.monotonic() + _WAIT_S
    while connection.scalar(sa.text(_OLDER_READERS), {"now": now}):
        if time.monotonic() > deadline:
            return True
        time.sleep(0.1)
    return False


def _vacuumed(connection: sa.Connection, statement: str) -> bool:
    try:
        connection.execution_options(no_parameters=True).exec_driver_sql(statement)
    except sa.exc.DBAPIError as exc:
        if exc.connection_invalidated:
            raise
        return False
    return True
