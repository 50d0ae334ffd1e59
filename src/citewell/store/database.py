"""What every store offers: transactions, a format that is kept current, and failures as clear errors."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from citewell.domain import Answer, EntryKind, Finding
from citewell.errors import StoreError
from citewell.store.finder import Finder

# The newest migration. Knowing it here spares most runs the import of Alembic.
FORMAT = "0010"

Mode = Literal["read", "write", "record"]


class Task(NamedTuple):
    """A piece of a job, for a worker. Those with the same `lock` run one after another, in order."""

    name: Literal["read_file", "split_questionnaire", "answer_rows"]
    arguments: dict[str, Any]
    lock: str | None = None
    delay_s: float = 0


class Database(ABC):
    """`place` names the store in messages. `on_answer` is told of each question that this process files."""

    place: str
    _engine: sa.Engine
    _schema: str | None = None

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_current = False
        self.on_answer: Callable[[EntryKind, Answer], None] = lambda *_: None

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A snapshot, which no writer disturbs."""
        return self._current("read")

    def write(self) -> AbstractContextManager[sa.Connection]:
        """One at a time in the whole store, so what it has read stays true."""
        return self._current("write")

    def record(self) -> AbstractContextManager[sa.Connection]:
        """For answers and progress, which need not wait for an ingest. It must lock any row that it relies on."""
        return self._current("record")

    def stored_format(self) -> str | None:
        """None for an empty store. One from a newer release is refused."""
        with self._transaction("read") as connection:
            return self._format_in(connection)

    def close(self) -> None:
        self._engine.dispose()

    @abstractmethod
    def finder(self, collection: str) -> Finder: ...

    @abstractmethod
    def defer(self, connection: sa.Connection, tasks: Sequence[Task]) -> None:
        """Queues the tasks if the transaction commits."""

    @abstractmethod
    def live_workers(self) -> int | None:
        """None where there is no queue."""

    @abstractmethod
    def wipe_deleted_text(self) -> list[str]:
        """Clears it out of the store's files. Gives notes on what is out of reach."""

    @abstractmethod
    def examine(self) -> list[Finding]:
        """Raises if the store cannot be used."""

    @abstractmethod
    def _transaction(self, mode: Mode) -> AbstractContextManager[sa.Connection]: ...

    @abstractmethod
    def _migrating(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that no other process's migration runs beside."""

    @contextmanager
    def _current(self, mode: Mode) -> Iterator[sa.Connection]:
        self._make_current()
        with self._transaction(mode) as connection:
            self._known_format(connection)  # a newer release may have migrated it since
            yield connection

    def _make_current(self) -> None:
        if self._is_current:
            return
        # Outside the lock, so that requests do not queue up behind a server that is out of reach.
        if self.stored_format() != FORMAT:
            with self._lock:
                self._migrate()
        self._is_current = True

    def _format_in(self, connection: sa.Connection) -> str | None:
        if not sa.inspect(connection).has_table("alembic_version", self._schema):
            return None
        return self._known_format(connection)

    def _known_format(self, connection: sa.Connection) -> str | None:
        stored: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if stored and not (stored.isdigit() and len(stored) == len(FORMAT)):
            raise StoreError(f"{self.place} holds another program's tables. Give citewell a place of its own.")
        if stored and stored > FORMAT:
            raise StoreError(f"The store {self.place} was written by a newer citewell. Upgrade citewell to open it.")
        return stored

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "citewell.store:migrations")
        with _alembic_lock, self._migrating() as connection:
            if self._format_in(connection) != FORMAT:
                config.attributes |= {"connection": connection, "schema": self._schema}
                command.upgrade(config, "head")


_alembic_lock = threading.Lock()  # Alembic keeps its context in module globals
