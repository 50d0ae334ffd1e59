"""The files of one collection that could not be read."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from citewell.documents.formats import READERS
from citewell.store.database import Database
from citewell.store.tables import UNFINISHED, collections, documents, jobs, unread

NO_TEXT = "holds no text"


class Unread(NamedTuple):
    """`attempt` stands for all that decided the failure. It is empty if another try might end otherwise."""

    path: str
    source: str
    attempt: str
    reason: str


class UnreadFiles:
    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self._collection = collection
        self._mine = unread.c.collection == collection

    def all(self, path: str | None = None) -> dict[str, Unread]:
        query = sa.select(*unread.c[Unread._fields]).where(self._mine).order_by(unread.c.source)
        with self._database.read() as connection:
            rows = connection.execute(query.where(unread.c.path == path) if path else query)
            return {row.path: Unread(*row) for row in rows}

    def listed(self) -> dict[str, Unread]:
        """By a name that no document has, so that removing one of these never removes a document."""
        taken = sa.select(documents.c.source).filter_by(collection=self._collection)
        with self._database.read() as connection:
            names = set(connection.scalars(taken.where(documents.c.source.in_(sa.select(unread.c.source)))))
        return {each.source + " (not read)" * (each.source in names): each for each in self.all().values()}

    def locked(self, path: str) -> bytes | None:
        with self._database.read() as connection:
            return connection.scalars(sa.select(unread.c.locked).where(self._mine, unread.c.path == path)).first()

    def put(self, file: Unread, locked: bytes | None = None) -> None:
        with self._database.write() as connection:
            self._mark_change(connection, file.path)
            connection.execute(unread.delete().where(self._mine, unread.c.path == file.path))
            connection.execute(unread.insert().values(collection=self._collection, locked=locked, **file._asdict()))

    def forget(self, paths: Sequence[str]) -> None:
        if paths:
            with self._database.write() as connection:
                for path in paths:
                    if connection.execute(unread.delete().where(self._mine, unread.c.path == path)).rowcount:
                        self._mark_change(connection, path)

    def _mark_change(self, connection: sa.Connection, path: str) -> None:
        """The answers that quote its earlier version get or lose a warning, so no saved row may be taken again."""
        is_stored = sa.exists().where(documents.c.collection == self._collection, documents.c.path == path)
        update = collections.update().where(collections.c.name == self._collection, is_stored)
        connection.execute(update.values(revision=uuid.uuid4().hex))


def still_being_read(connection: sa.Connection, collection: str) -> str | None:
    """What a reader of an answer should be told while uploads are read."""
    query = sa.select(sa.func.sum(jobs.c.total - jobs.c.done)).where(jobs.c.status.in_(UNFINISHED))
    if not (count := connection.scalar(query.where(jobs.c.collection == collection, jobs.c.kind == "upload"))):
        return None
    files = "1 file was" if count == 1 else f"{count:,} files were"
    return f"{files} still being read, and so not searched. Ask again when that is done."


def unread_warnings(connection: sa.Connection, collection: str) -> list[str]:
    """A picture is mostly a photo or a logo, so pictures come last."""
    query = sa.select(*unread.c["path", "source", "reason"]).filter_by(collection=collection)
    rows = connection.execute(query.where(unread.c.reason != NO_TEXT).order_by(unread.c.source))
    pictures = tuple(READERS["image"].suffixes.split())
    return [f"{row.source}: {row.reason}" for row in sorted(rows, key=lambda row: row.path.lower().endswith(pictures))]
