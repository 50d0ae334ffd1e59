"""What one collection remembers of the folders that it was filled from."""

import hashlib
import os
import re
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path, PurePath
from typing import NamedTuple

import sqlalchemy as sa

from citewell.store.database import Database
from citewell.store.tables import collections, contents, documents, folders, unread


class Folder(NamedTuple):
    """A file or a web page has one too, if an encoding was named for it.

    `origin` is the collection that the choices were made in, if it is another. `identity` outlasts a rename.
    `unrecorded_until` is when a release that stored no patterns last took in a file of it, in seconds since 1970.
    """

    path: str
    origin: str = ""
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    encoding: str = ""
    identity: str = ""
    unrecorded_until: float = 0


class StoredFile(NamedTuple):
    source: str
    version: str
    size: int
    device: str
    ingested_at: datetime


class Folders:
    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self.collection = collection

    def all(self) -> list[Folder]:
        return self._load(folders.c.collection == self.collection, folders.c.origin)

    def of_others(self) -> list[Folder]:
        """Each has its collection as its origin, unless it came from a third."""
        origin = sa.case((folders.c.origin == "", folders.c.collection), else_=folders.c.origin)
        return self._load(folders.c.collection != self.collection, origin)

    def other_collections(self) -> list[str]:
        with self._database.read() as connection:
            return [*connection.scalars(sa.select(collections.c.name).where(collections.c.name != self.collection))]

    def files(self, collection: str) -> dict[str, StoredFile]:
        """Those of any collection, by their paths."""
        size = sa.func.length(contents.c.original)
        columns = documents.c.source, contents.c.hash, size, documents.c.device, documents.c.ingested_at
        query = sa.select(documents.c.path, *columns).join(contents).where(documents.c.collection == collection)
        with self._database.read() as connection:
            return {row[0]: StoredFile(*row[1:]) for row in connection.execute(query)}

    def tried(self, collection: str) -> set[str]:
        """The paths of any collection's documents, and of the files that it could not read."""
        paths = (sa.select(table.c.path).filter_by(collection=collection) for table in (documents, unread))
        with self._database.read() as connection:
            return set(connection.scalars(sa.union(*paths)))

    def save(self, changed: Collection[Folder], forgotten: Collection[Folder] = ()) -> None:
        if not (changed or forgotten):
            return
        with self._database.write() as connection:
            for folder in *changed, *forgotten:
                key = {"collection": self.collection, "path": folder.path, "origin": folder.origin}
                connection.execute(folders.delete().filter_by(**key))
            for folder in changed:
                connection.execute(folders.insert().values(collection=self.collection, **folder._asdict()))

    def _load(self, wanted: sa.ColumnElement[bool], origin: sa.ColumnElement[str]) -> list[Folder]:
        query = sa.select(folders, origin.label("made_in")).where(wanted)
        with self._database.read() as connection:
            # Of two with the same path and origin, the origin's own comes last.
            return [
                Folder(
                    row.path,
                    row.made_in,
                    tuple(row.include),
                    tuple(row.exclude),
                    row.encoding,
                    row.identity,
                    row.unrecorded_until,
                )
                for row in connection.execute(query.order_by(folders.c.origin == "", folders.c.path))
            ]


def moved_to(path: str, old: str, new: str) -> str | None:
    """Where a path is once the folder `old` has become `new`. None if it lies elsewhere.

    The old one may be written as on another system.
    """
    inner, outer = (each.replace("\\", "/").rstrip("/") + "/" for each in (path, old))
    if not inner.startswith(outer):
        return None
    rest = path[len(outer) :]
    return str(PurePath(new, rest if old.startswith("/") else rest.replace("\\", "/")))


def collection_of(folder: Path) -> str:
    """The name of the collection that mirrors one folder."""
    resolved = folder.expanduser().resolve()
    label = "".join(character if character.isalnum() else "-" for character in resolved.name)[:40]
    return f"docs-{label}-{hashlib.sha256(os.fsencode(resolved)).hexdigest()[:8]}"


def is_of_a_folder(collection: str) -> bool:
    return bool(re.fullmatch(r"docs-.*-[0-9a-f]{8}", collection))
