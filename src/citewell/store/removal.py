"""Takes documents or a whole collection out of the store, and out of every table that names them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from citewell import remedies
from citewell.addresses import Address, is_remote, may_hold_a_password, without_password
from citewell.domain import DocumentInfo
from citewell.errors import CitewellError, NotFoundError, UsageError
from citewell.language.words import counted
from citewell.people import acting
from citewell.store.activity import WHOLE_STORE, record
from citewell.store.approvals import Approvals
from citewell.store.copying import delete_collection, holds_collection
from citewell.store.database import Database
from citewell.store.history import History
from citewell.store.index import Index, matches
from citewell.store.jobs import Jobs
from citewell.store.offsets import origins_in, text_of
from citewell.store.purging import PURGED
from citewell.store.purging.sweep import Sweep
from citewell.store.shelf import Shelf, collection_sizes
from citewell.store.tables import collections, contents, documents, history
from citewell.store.users import revoke_collection

_NAMED = 3


class Removed(NamedTuple):
    """`notes` say what else a purge took, and what it could not reach."""

    sources: list[str]
    notes: list[str]


class Removal:
    """`logs` is the folder of the tutor's traces."""

    def __init__(self, database: Database, shelf: Shelf, approvals: Approvals, index: Index, logs: Path) -> None:
        self._database, self._collection = database, index.collection
        self._shelf, self._approvals, self._index, self._logs = shelf, approvals, index, logs
        self._uploads = Jobs(database, self._collection, "upload")

    def removable(self, *, purge: bool) -> set[str]:
        """A document that is gone can still be purged."""
        stored = {each.source for each in self._shelf.describe() + self._approvals.describe()}
        gone = History(self._database, self._collection).quoted_sources() | self._shelf.former() if purge else set()
        gone |= {each.source for each in self._approvals.decisions().values()} if purge else set()
        return stored | self._shelf.unread.listed().keys() | self._uploads.waiting_names() | gone

    def last_purge(self) -> datetime | None:
        with self._database.read() as connection:
            return connection.scalars(sa.select(collections.c.purged_at).filter_by(name=self._collection)).first()

    def named_by(self, names: Sequence[str], *, purge: bool) -> set[str]:
        """The sources that names, paths or globs stand for."""
        paths = {each.source: each.path for each in self._shelf.describe() + self._approvals.describe()}
        paths |= {source: each.path for source, each in self._shelf.unread.listed().items()}
        known, chosen = self.removable(purge=purge), set[str]()
        for name in names:
            path = Path(name).expanduser().resolve()
            exact = {name} & known or {source for source, own in paths.items() if Path(own) == path}
            named = exact or {source for source in known if matches(source, name)}
            named = named or {source for source, own in paths.items() if name and path in Path(own).parents[:-1]}
            is_secret = may_hold_a_password(name)
            if not named and "://" in name:
                name = Address.typed_as(name).plain if is_remote(name) else without_password(name)
                named = {source for source, own in paths.items() if f"{own}/".startswith(f"{name.rstrip('/')}/")}
            if not named:
                fix = _kept_from_the_same_server(name, paths.values()) or remedies.LIST_DOCUMENTS()
                shown = "that address" if is_secret else name
                raise UsageError(f"No document in '{self._collection}' matches {shown}. {fix}")
            chosen |= named
        return chosen

    def remove(self, chosen: set[str], *, purge: bool) -> Removed:
        self._uploads.withdraw({name for source in chosen for name in (source, source.removeprefix("uploads/"))})
        stored = self._shelf.describe()
        with self._database.write() as connection:
            sweep = Sweep(connection, self._collection, chosen) if purge else None
            gone = [each for each in stored if each.source in (sweep.lineage.names if sweep else chosen)]
            self._shelf.remove_in(connection, [each.path for each in gone])
            self._approvals.remove(connection, chosen)
            if sweep:
                sweep.wipe()
            removed = sorted(chosen | {each.source for each in gone})
            record(connection, self._collection, "purged" if purge else "removed", removed)
            notes = self._notes(connection, sweep, gone, chosen) if sweep else []
        unread = [each.path for name, each in self._shelf.unread.listed().items() if name in chosen]
        self._shelf.unread.forget([*unread, *(each.path for each in gone)])
        if sweep:
            self._uploads.withdraw_copies(sweep.lineage.versions)
            self._delete_traces(sweep.lessons)
            try:
                notes += self._database.wipe_deleted_text()
            finally:
                self._index.forget()
        return Removed(removed, notes)

    def delete_history(self, thread: str | None) -> None:
        """One conversation, or all."""
        if not (deleted := History(self._database, self._collection).delete(thread)) and thread:
            raise NotFoundError("The history has no such conversation. It may have been deleted.")
        self._delete_traces(deleted)

    def _delete_traces(self, lessons: Iterable[str]) -> None:
        starts = {id[:8] for id in lessons}
        for trace in self._logs.glob("tutor-*-*-*.log"):
            if trace.name.split("-")[2] in starts:
                trace.unlink(missing_ok=True)

    def _notes(self, connection: sa.Connection, sweep: Sweep, gone: list[DocumentInfo], chosen: set[str]) -> list[str]:
        notes = []
        if copies := [each.source for each in gone if each.source not in chosen]:
            notes.append(f"Purged too, as identical copies: {_some(copies)}.")
        if sweep.withdrawn:
            notes.append(f"Approved answers that drew on it are withdrawn: {_some(sweep.withdrawn)}")
        if sweep.dropped_forms:
            notes.append(f"It was also uploaded as a questionnaire, which is deleted: {_some(sweep.dropped_forms)}.")
        if sweep.lineage.kept:
            notes.append(
                f"An earlier version of it is still stored as {_some(sorted(sweep.lineage.kept))}. Purge that too."
            )
        if others := sweep.repeating_documents():
            notes.append(f"Some of its sentences also stand in {_some(others)}. To wipe them, purge those too.")
        if files := [each.path for each in gone if Path(each.path).is_absolute() and Path(each.path).exists()]:
            notes.append(
                f"Your own file is not touched, and the next ingest of its folder brings it back: {_some(files)}. "
                + remedies.EXCLUDE()
            )
        if count := sweep.repeating_questions():
            notes.append(f"Typed questions stay in the history. Words of its text are in {counted(count, 'question')}.")
        holders = _other_holders(connection, self._collection, sweep.lineage.versions)
        for name in (each for each in holders if acting().may("reader", each)):
            notes.append(f"The collection '{name}' also holds or quotes it. {remedies.PURGE_THERE(name)}")
        return notes


def drop_collection(store: Database, name: str) -> list[str]:
    """Gives notes on what is out of reach."""
    finder, is_listed = store.finder(name), name in collection_sizes(store)
    with store.write() as connection:
        if not (is_listed or holds_collection(connection, name)):
            raise no_such_collection(store, name)
        finder.clear(connection)
        delete_collection(connection, name)
        revoke_collection(connection, name)
        record(connection, WHOLE_STORE, "deleted the collection", [name])
    finder.forget()
    return store.wipe_deleted_text()


def no_such_collection(store: Database, name: str) -> CitewellError:
    others = ", ".join(collection_sizes(store)) or "none"
    return CitewellError(f"The store has no collection '{name}'. {remedies.OTHER_COLLECTIONS(others)}")


def _other_holders(connection: sa.Connection, collection: str, versions: set[str]) -> list[str]:
    found: set[str] = set()
    for version in versions:
        found.update(connection.scalars(sa.select(documents.c.collection).join(contents).filter_by(hash=version)))
    entries = sa.select(history.c.collection, history.c.answer).where(history.c.collection != collection)
    for name, answer in connection.execute(entries):
        quotes = (each for each in origins_in(answer) if text_of(each) != PURGED)
        found.update(name for each in quotes if each["version"] in versions)
    return sorted(found - {collection})


def _kept_from_the_same_server(name: str, paths: Iterable[str]) -> str:
    """Only the server could say where a home folder or a link leads."""

    def server(address: str) -> list[str]:
        return without_password(address).split("/")[:3]

    folders = {path.rpartition("/")[0] for path in paths if is_remote(name) and server(path) == server(name)}
    outermost = sorted(folder for folder in folders if folder.rpartition("/")[0] not in folders)
    outermost.sort(key=lambda folder: folder.split("/")[2] != name.split("/")[2])  # the named user's come first
    return f"Those from that server are under {_some(outermost)}." if outermost else ""


def _some(names: Sequence[str]) -> str:
    return "; ".join(names[:_NAMED]) + f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
