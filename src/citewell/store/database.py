"""Opens the store, keeps its format current, and turns its failures into clear errors."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa

from citewell.errors import StoreError
from citewell.store import sqlite

# The newest migration. Knowing it here spares most runs the import of Alembic.
FORMAT = "0005"

_FIXES = {
    "SQLITE_FULL": "The disk is full. Free some space and run the command again; nothing stored was lost.",
    "SQLITE_IOERR": "The disk may be full. Free some space and run the command again; nothing stored was lost.",
    "SQLITE_BUSY": "Another program holds it. Wait for that to end, then run the command again.",
    "SQLITE_NOTADB": "The file is damaged. Restore a backup, or move it away and ingest again.",
    "SQLITE_CORRUPT": "The file is damaged. Restore a backup, or move it away and ingest again.",
}
_OTHER_FIX = "Check that the folder is writable and has space, or set CITEWELL_HOME to another."


class Database:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "citewell.db"
        self._engine = sqlite.open_engine(self.path)
        self._lock = threading.Lock()
        self._is_current = False

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A snapshot, which no writer disturbs."""
        self._make_current()
        return self._transaction("DEFERRED")

    def write(self) -> AbstractContextManager[sa.Connection]:
        self._make_current()
        return self._transaction("IMMEDIATE")

    def wipe_deleted_text(self) -> None:
        with self._transaction("NONE") as connection:
            if not sqlite.wipe_deleted_text(connection):
                raise StoreError(
                    f"The text was removed, but another program is reading {self.path}, so its log still "
                    "holds a copy. The copy goes when every citewell process has ended."
                )

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect().execution_options(mode=mode) as connection, connection.begin():
                yield connection
        except (sa.exc.DBAPIError, sqlite3.Error) as exc:
            cause = getattr(exc, "orig", exc)
            code = "_".join(getattr(cause, "sqlite_errorname", "").split("_")[:2])
            raise StoreError(f"Cannot use the store {self.path} ({cause}). {_FIXES.get(code, _OTHER_FIX)}") from exc

    def _make_current(self) -> None:
        with self._lock:
            if self._is_current:
                return
            try:
                self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
                if self._stored_format() != FORMAT:
                    self._migrate()
            except OSError as exc:
                raise StoreError(f"Cannot use the folder {self.home} ({exc.strerror}). {_OTHER_FIX}") from exc
            self._is_current = True

    def _stored_format(self) -> str | None:
        with self._transaction("DEFERRED") as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            stored: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if stored and stored > FORMAT:
            raise StoreError(f"The store {self.path} was written by a newer citewell. Upgrade citewell to open it.")
        return stored

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from filelock import FileLock

        config = Config()
        config.set_main_option("script_location", "citewell.store:migrations")
        with _alembic_lock, FileLock(self.home / "migration.lock"):
            with self._transaction("NONE") as connection:
                sqlite.enable_concurrent_readers(connection)
            with self._transaction("IMMEDIATE") as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")


_alembic_lock = threading.Lock()  # Alembic keeps its context in module globals
