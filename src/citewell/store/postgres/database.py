"""A store that many servers and workers share."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, cast

import psycopg
import sqlalchemy as sa
from psycopg import errors
from psycopg.types.string import StrDumperUnknown

from citewell.domain import Finding
from citewell.errors import StoreError, StoreUnavailableError
from citewell.language.words import counted
from citewell.store.database import Database, Mode, Task
from citewell.store.postgres.address import Address
from citewell.store.postgres.finder import PostgresFinder
from citewell.store.postgres.wiping import wipe_dead_rows

# A worker that has been silent for so long is taken for dead.
STALLED_S = 15

_OLDEST_PGVECTOR = 0, 8
_UPLOADS_FIRST = 1
# Compiling a query takes longer than any of these run.
_SESSION = """
SELECT set_config('timezone', 'UTC', false), set_config('jit', 'off', false), set_config('lock_timeout', '120s', false),
    set_config('search_path', quote_ident(%s) || ', ' || coalesce(
        (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'), 'public'), false)
"""
_FIXES: dict[type[psycopg.Error], str] = {
    errors.InsufficientPrivilege: "Let its user create a schema in that database, or make it the schema's owner.",
    errors.DiskFull: "The server's disk is full. Free some space and try again; nothing stored was lost.",
    errors.LockNotAvailable: "Another program holds it. Wait for that to end, then try again.",
    errors.ProgramLimitExceeded: "A name or a question is longer than PostgreSQL can index. Shorten it.",
    errors.ReadOnlySqlTransaction: "That server is read-only. Name the primary in CITEWELL_DATABASE_URL.",
    errors.DuplicateTable: "That schema holds other tables. Leave search_path out of CITEWELL_DATABASE_URL.",
    psycopg.OperationalError: "Check that the server runs, and the address and password in CITEWELL_DATABASE_URL.",
}


class PostgresDatabase(Database):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.address = Address.of(url)
        self.place, self._schema = self.address.shown, self.address.schema
        self._engine = _open_engine(self.address)

    def finder(self, collection: str) -> PostgresFinder:
        return PostgresFinder(collection)

    def defer(self, connection: sa.Connection, tasks: Sequence[Task]) -> None:
        from procrastinate import SyncPsycopgConnector, exceptions, jobs, manager

        queued = [
            jobs.Job(
                queue="default",
                task_name=task.name,
                task_kwargs=task.arguments,
                lock=task.lock,
                queueing_lock=None,
                priority=0 if task.name == "answer_rows" else _UPLOADS_FIRST,
                scheduled_at=datetime.now(UTC) + timedelta(seconds=task.delay_s) if task.delay_s else None,
            )
            for task in tasks
        ]
        try:
            manager.JobManager(SyncPsycopgConnector()).batch_defer_jobs(queued, connection.connection.driver_connection)
        except exceptions.ConnectorException as exc:
            raise exc.__cause__ or exc from None

    def live_workers(self) -> int:
        query = "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => :s)"
        with self.read() as connection:
            return int(connection.execute(sa.text(query), {"s": STALLED_S}).scalar_one())

    def wipe_deleted_text(self) -> list[str]:
        try:
            with self._engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                return wipe_dead_rows(connection, self.address.schema)
        except sa.exc.DBAPIError as exc:
            raise self._explained(cast(psycopg.Error, exc.orig)) from exc

    def examine(self) -> list[Finding]:
        with self.record() as connection:
            server = connection.exec_driver_sql("SHOW server_version").scalar_one().split()[0]
            detail = f"{self.place} (PostgreSQL {server}, pgvector {_pgvector_version(connection)})"
        workers = Finding(name="workers", status="ok", detail=counted(live := self.live_workers(), "worker"))
        fix = "A server's uploads and questionnaires wait for one. Run: citewell worker"
        none = Finding(name="workers", status="note", detail="none is running", fix=fix)
        return [Finding(name="store", status="ok", detail=detail), workers if live else none]

    @contextmanager
    def _transaction(self, mode: Mode) -> Iterator[sa.Connection]:
        isolation = "REPEATABLE READ" if mode == "read" else "READ COMMITTED"
        try:
            with self._engine.connect().execution_options(isolation_level=isolation) as connection, connection.begin():
                if mode == "write":
                    connection.execute(sa.select(_lock(f"citewell {self._schema}")))
                yield connection
        except (sa.exc.DBAPIError, psycopg.Error) as exc:
            cause = getattr(exc, "orig", exc)
            if not isinstance(cause, psycopg.Error):  # it came from the other store of an export or an import
                raise
            raise self._explained(cause) from exc

    def _explained(self, cause: psycopg.Error) -> StoreError:
        fix = next((fix for kind, fix in _FIXES.items() if isinstance(cause, kind)), "Run: citewell doctor")
        said = cause.diag.message_primary or str(cause).partition("\n")[0].rpartition(" failed: ")[2]
        if re.search(r'database "[^"]*" does not exist', said):
            fix = "Create it with CREATE DATABASE, or mend its name in CITEWELL_DATABASE_URL."
        may_pass = isinstance(cause, psycopg.OperationalError) and not isinstance(cause, errors.ProgramLimitExceeded)
        kind = StoreUnavailableError if may_pass else StoreError
        return kind(f"Cannot use the store {self.place} ({' '.join(said.split())}). {fix}")

    @contextmanager
    def _migrating(self) -> Iterator[sa.Connection]:
        with self._transaction("write") as connection:
            # The extension is the whole database's, so stores in other schemas must wait too.
            connection.execute(sa.select(_lock("citewell migration")))
            if connection.exec_driver_sql("SHOW server_encoding").scalar_one() != "UTF8":
                raise StoreError(
                    f"{self.place} does not store UTF-8. Create a database with ENCODING 'UTF8' TEMPLATE template0."
                )
            self._install_pgvector(connection)
            if not sa.inspect(connection).has_schema(self.address.schema):
                connection.execute(sa.schema.CreateSchema(self.address.schema))
            yield connection

    def _install_pgvector(self, connection: sa.Connection) -> None:
        try:
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
        except sa.exc.DBAPIError as exc:
            if exc.connection_invalidated:
                raise
            raise StoreError(
                f"{self.place} lacks pgvector ({str(exc.orig).splitlines()[0]}). "
                "Install it on the server, and have an administrator run this in that database: CREATE EXTENSION vector"
            ) from exc
        version = _pgvector_version(connection)
        if tuple(map(int, version.split(".")[:2])) < _OLDEST_PGVECTOR:
            raise StoreError(
                f"{self.place} has pgvector {version}, and citewell needs 0.8 or later. "
                "Upgrade it, and run: ALTER EXTENSION vector UPDATE"
            )


def _lock(name: str) -> sa.Function[Any]:
    return sa.func.pg_advisory_xact_lock(sa.func.hashtextextended(name, 0))


def _pgvector_version(connection: sa.Connection) -> str:
    return str(connection.scalar(sa.text("SELECT extversion FROM pg_extension WHERE extname = 'vector'")))


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL. One character takes its place, so offsets stay true."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


def _json_without_nul(value: object) -> str:
    return re.sub(r"\\\\|\\u0000", lambda found: r"\ufffd" if found[0] == r"\u0000" else found[0], json.dumps(value))


def _open_engine(address: Address) -> sa.Engine:
    engine = sa.create_engine(
        "postgresql+psycopg://",
        # A prepared search would keep one plan for rare words and common ones.
        connect_args=address.arguments | {"prepare_threshold": None},
        json_serializer=_json_without_nul,
        pool_pre_ping=True,
        max_overflow=-1,
    )

    # First, since SQLAlchemy reads the default schema from a new connection.
    @sa.event.listens_for(engine, "connect", insert=True)
    def configure(connection: psycopg.Connection[Any], _: Any) -> None:
        connection.adapters.register_dumper(str, _WithoutNul)
        connection.execute(_SESSION, [address.schema])
        connection.commit()

    return engine
