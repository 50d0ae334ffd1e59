"""Takes documents or a whole collection out of the store, and out of every table that names them."""

from collections.abc import Sequence
from pathlib import Path

from citewell.errors import CitewellError, UsageError
from citewell.store.approvals import Approvals
from citewell.store.copying import delete_collection, holds_collection
from citewell.store.database import Database
from citewell.store.history import History
from citewell.store.index import Index, matches
from citewell.store.jobs import Jobs
from citewell.store.shelf import Shelf, collection_sizes


class Removal:
    def __init__(
        self, database: Database, collection: str, shelf: Shelf, approvals: Approvals, index: Index, history: History
    ) -> None:
        self._database, self._collection = database, collection
        self._shelf, self._approvals, self._index, self._history = shelf, approvals, index, history
        self._uploads = Jobs(database, collection, "upload")

    def removable(self, *, purge: bool) -> set[str]:
        """A document that is gone can still be purged."""
        stored = {each.source for each in self._shelf.describe() + self._approvals.describe()}
        unread = {each.source for each in self._shelf.unread.all().values()}
        quoted = self._history.quoted_sources() if purge else set()
        return stored | unread | self._uploads.waiting_names() | quoted

    def named_by(self, names: Sequence[str], *, purge: bool) -> set[str]:
        """The sources that names, paths or globs stand for."""
        stored = self._shelf.describe() + self._approvals.describe()
        known, chosen = self.removable(purge=purge), set[str]()
        for name in names:
            path = Path(name).expanduser().resolve()
            exact = {name} & known or {document.source for document in stored if Path(document.path) == path}
            named = exact or {source for source in known if matches(source, name)}
            if not named:
                raise UsageError(f"No document in '{self._collection}' matches {name}. List them with: citewell docs")
            chosen |= named
        return chosen

    def remove(self, chosen: set[str], *, purge: bool) -> list[str]:
        self._uploads.withdraw({name for source in chosen for name in (source, source.removeprefix("uploads/"))})
        self._approvals.remove(chosen)
        self._shelf.unread.forget([each.path for each in self._shelf.unread.all().values() if each.source in chosen])
        self._shelf.remove([document.path for document in self._shelf.describe() if document.source in chosen])
        if purge:
            self._history.purge(chosen)
            self._index.forget()
            self._database.wipe_deleted_text()
        return sorted(chosen)


def drop_collection(store: Database, name: str) -> None:
    finder, is_listed = store.finder(name), name in collection_sizes(store)
    with store.write() as connection:
        if not (is_listed or holds_collection(connection, name)):
            raise no_such_collection(store, name)
        finder.clear(connection)
        delete_collection(connection, name)
    finder.forget()


def no_such_collection(store: Database, name: str) -> CitewellError:
    others = ", ".join(collection_sizes(store)) or "none"
    return CitewellError(f"The store has no collection '{name}'. For --collection, it has: {others}.")
