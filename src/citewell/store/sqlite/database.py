"""A store in one file."""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from citewell import remedies
from citewell.domain import Finding
from citewell.errors import StoreError
from citewell.store.database import Database, Mode, Task
from citewell.store.sqlite.finder import SqliteFinder

_WAIT_FOR_WRITER_S = 120
_FREE_SPACE = f"Nothing stored was lost. Free some space. {remedies.RUN_AGAIN('')}"
_LOW_DISK_BYTES = 200_000_000
_IF_DAMAGED = "Restore a backup, or move the file away and ingest again."
_FIXES = {
    "SQLITE_FULL": f"The disk is full. {_FREE_SPACE}",
    "SQLITE_IOERR": f"The disk may be full. {_FREE_SPACE}",
    "SQLITE_BUSY": f"Another program holds it. Wait for that to end. {remedies.RUN_AGAIN('')}",
    "SQLITE_NOTADB": f"The file is damaged. {_IF_DAMAGED}",
    "SQLITE_CORRUPT": f"The file is damaged. {_IF_DAMAGED}",
}
_OTHER_FIX = "Check that the folder is writable and has space, or set CITEWELL_HOME to another."


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.place, self.folder = str(path), path.parent
        self._engine = _open_engine(path)

    def stored_format(self) -> str | None:
        with self._in_folder():
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        return super().stored_format()

    def finder(self, collection: str) -> SqliteFinder:
        return SqliteFinder(self.folder, collection)

    def defer(self, connection: sa.Connection, tasks: Sequence[Task]) -> None:
        """The server finds its work in the table of jobs."""

    def live_workers(self) -> None:
        return None

    def wipe_deleted_text(self) -> list[str]:
        """The keyword index and the write-ahead log still hold it, and so may the unused middle of a page."""
        notes = []
        with self._begun(None) as connection:
            connection.exec_driver_sql("INSERT INTO keywords(keywords) VALUES ('optimize')")
            try:
                connection.exec_driver_sql("VACUUM")
            except sa.exc.OperationalError as exc:
                cause = f"{self.place} could not be written anew ({exc.orig}), so scraps of the text may remain in it"
                notes.append(f"{cause}. Free as much space as it takes up, and purge again.")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise StoreError(
                    f"The text was removed, but another program is reading {self.place}, so its log still "
                    "holds a copy. The copy goes when every citewell process has ended."
                )
        return notes

    def examine(self) -> list[Finding]:
        with self.write() as connection:
            if (verdict := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()) != "ok":
                raise StoreError(f"{self.place} is damaged: {verdict}. {_IF_DAMAGED}")
        findings = [Finding(name="store", status="ok", detail=self.place)]
        if (free := shutil.disk_usage(self.folder).free) < _LOW_DISK_BYTES:
            fix = "Free some space, or set CITEWELL_HOME to a folder on another disk."
            findings.append(Finding(name="disk", status="note", detail=f"only {free / 1e6:.0f} MB free", fix=fix))
        return findings

    def _transaction(self, mode: Mode) -> AbstractContextManager[sa.Connection]:
        # A writer takes the lock at once: SQLite fails, rather than waits, when a reader turns writer.
        return self._begun("DEFERRED" if mode == "read" else "IMMEDIATE")

    @contextmanager
    def _begun(self, kind: str | None) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect().execution_options(begin=kind) as connection, connection.begin():
                yield connection
        except (sa.exc.DBAPIError, sqlite3.Error) as exc:
            cause = getattr(exc, "orig", exc)
            if not isinstance(cause, sqlite3.Error):  # it came from the other store of an export or an import
                raise
            code = "_".join(getattr(cause, "sqlite_errorname", "").split("_")[:2])
            raise StoreError(f"Cannot use the store {self.place} ({cause}). {_FIXES.get(code, _OTHER_FIX)}") from exc

    @contextmanager
    def _migrating(self) -> Iterator[sa.Connection]:
        from filelock import FileLock

        with self._in_folder(), FileLock(self.folder / "migration.lock"):
            with self._begun(None) as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self._transaction("write") as connection:
                yield connection

    @contextmanager
    def _in_folder(self) -> Iterator[None]:
        try:
            yield
        except OSError as exc:
            raise StoreError(f"Cannot use the folder {self.folder} ({exc.strerror}). {_OTHER_FIX}") from exc


def _open_engine(path: Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, connect_args={"timeout": _WAIT_FOR_WRITER_S}, max_overflow=-1)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.isolation_level = None
        for pragma in "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON":
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        if kind := connection.get_execution_options().get("begin"):
            connection.exec_driver_sql(f"BEGIN {kind}")

    return engine
