"""Looks up passages and terms in one collection."""

import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, TypeVar

import numpy as np
import sqlalchemy as sa

from citewell import remedies
from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Outline
from citewell.errors import EmptyCollectionError, UsageError
from citewell.models.runtime import Floats
from citewell.store.database import Database
from citewell.store.finder import Scope
from citewell.store.shelf import current_revision, load_outline
from citewell.store.tables import BEFORE_ASIDE, contents, documents, passages, terms, unread
from citewell.store.unread import still_being_read, unread_warnings

_CACHED_OUTLINES = 256
_NAMES_SHOWN = 30
_WARNINGS_SHOWN = 10
_CACHED_TERM_LISTS = 64

_Terms = TypeVar("_Terms")


# Built once, since building it takes longer than running it.
_PASSAGE = (
    sa.select(passages, *documents.c["source", "content_id", "url"], *contents.c["hash", "reader"])
    .select_from(passages.join(documents).join(contents))
    .where(passages.c.id == sa.bindparam("id"))
)


class Index:
    def __init__(self, database: Database, collection: str, embedder: str) -> None:
        self.collection = collection
        self.finder = database.finder(collection)
        self.term_lists: dict[tuple[str, str], Any] = {}
        self.outlines: dict[tuple[str, str], Outline] = {}
        self.before_search: Callable[[], None] = lambda: None
        self._database = database
        self._embedder = embedder

    def forget(self) -> None:
        """Drop all that was derived from the store."""
        self.finder.forget()
        self.term_lists.clear()
        self.outlines.clear()

    def has_documents(self) -> bool:
        with self._database.read() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(documents.c.collection == self.collection))))

    def outdated(self, sources: Collection[str]) -> list[str]:
        """A warning for each of these documents whose stored text may not be what its file shows."""
        if not sources:
            return []
        with self._database.read() as connection:
            return _outdated(connection, self.collection, sources)

    def coverage(self) -> list[str]:
        """The names of some documents, spread over the collection, which hint at what it covers."""
        names = sa.select(documents.c.source).where(documents.c.collection == self.collection)
        with self._database.read() as connection:
            every = connection.scalars(names.order_by(documents.c.source)).all()
        return list(every[:: 1 + len(every) // _NAMES_SHOWN])

    @contextmanager
    def snapshot(self, sources: Sequence[str] | None = None) -> Iterator["Snapshot"]:
        """The collection at one moment, narrowed to the sources that match a glob."""
        self.before_search()
        with self._database.read() as connection:
            revision = current_revision(connection, self.collection, self._embedder)
            if revision is None:
                if waiting := still_being_read(connection, self.collection):
                    raise EmptyCollectionError(waiting)
                raise EmptyCollectionError(
                    f"The collection '{self.collection}' is empty. "
                    + "".join(f"{each}. " for each in unread_warnings(connection, self.collection)[:3])
                    + how_to_fill(self.collection)
                )
            yield Snapshot(self, connection, revision, sources)


class Snapshot:
    def __init__(self, index: Index, connection: sa.Connection, revision: str, sources: Sequence[str] | None) -> None:
        self._index = index
        self._connection = connection
        self._documents = sa.select(documents.c.id).where(documents.c.collection == index.collection)
        self._chosen: list[int] | None = None
        if sources:
            named = connection.execute(self._documents.add_columns(documents.c.source))
            self._chosen = [row.id for row in named if any(matches(row.source, glob) for glob in sources)]
            if not self._chosen:
                raise UsageError(f"No document matches {', '.join(sources)}. {remedies.LIST_DOCUMENTS()}")
            ids: sa.BindParameter[Any] = sa.bindparam("chosen", self._chosen, literal_execute=True)
            self._documents = self._documents.where(documents.c.id.in_(ids))
        self._scope = Scope(revision, self._documents, self._chosen)

    def by_keywords(self, query: str, limit: int) -> Sequence[int]:
        return self._index.finder.by_keywords(self._connection, self._scope, query, limit)

    def by_vector(self, vector: Floats, limit: int) -> Sequence[int]:
        return self._index.finder.by_vector(self._connection, self._scope, vector, limit)

    def passage(self, passage_id: int) -> Excerpt:
        return self.passage_with_vector(passage_id)[0]

    def passage_with_vector(self, passage_id: int) -> tuple[Excerpt, Floats]:
        row = self._connection.execute(_PASSAGE, {"id": passage_id}).one()
        passage = Excerpt(
            self._outline(row), row.source, row.start_offset, row.end_offset, row.hash, row.chunk, row.url
        )
        return passage, np.frombuffer(row.vector, "<f4")

    def first_passages(self, is_wanted: Callable[[str, str], bool]) -> Iterator[tuple[int, Excerpt]]:
        """Of each document that is wanted by its name and its text, with the document's id. It reads them all."""
        listed = self._documents.add_columns(*documents.c["source", "content_id"]).order_by(documents.c.source)
        text = sa.select(contents.c.text).where(contents.c.id == sa.bindparam("id"))
        for row in self._connection.execute(listed).all():
            is_chosen = is_wanted(row.source, self._connection.scalars(text, {"id": row.content_id}).one())
            if is_chosen and (first := self.passage_at(row.id, 0)):
                yield row.id, first

    def passage_at(self, document: int, offset: int) -> Excerpt | None:
        """The first one that ends after an offset."""
        later = sa.select(passages.c.id).where(passages.c.document_id == document, passages.c.end_offset > offset)
        found = self._connection.scalar(later.order_by(passages.c.chunk).limit(1))
        return None if found is None else self.passage(found)

    def passages_around(self, passage: Excerpt, characters: int) -> list[Excerpt]:
        """Those within so many characters of it, and at least the next on each side. They are rated as it is."""
        is_near = (passages.c.end_offset > passage.start - characters) & (
            passages.c.start_offset < passage.end + characters
        )
        return self._beside(passage, is_near | passages.c.chunk.between(passage.chunk - 1, passage.chunk + 1))

    def opening(self, passage: Excerpt) -> list[Excerpt]:
        """The first two passages of its document."""
        return self._beside(passage, passages.c.chunk <= 2)

    def passages_of(self, names: Sequence[str], characters: int) -> tuple[list[Excerpt], int]:
        """The documents that match, from their start to so many characters in all, and their full length."""
        listed = self._connection.execute(self._documents.add_columns(documents.c.source).order_by(documents.c.source))
        found, length = list[Excerpt](), 0
        for document in [row.id for row in listed if any(matches(row.source, name) for name in names)]:
            first = self.passage_at(document, 0) if length < characters else None
            own = sa.select(*passages.c["start_offset", "end_offset", "chunk"]).where(
                passages.c.document_id == document
            )
            for start, end, chunk in self._connection.execute(own.order_by(passages.c.chunk)):
                length += end - start
                found += [replace(first, start=start, end=end, chunk=chunk)] if first and length <= characters else []
        return found, length

    def _beside(self, passage: Excerpt, condition: sa.ColumnElement[bool]) -> list[Excerpt]:
        same = self._documents.join(contents).where(documents.c.source == passage.source)
        query = sa.select(*passages.c["start_offset", "end_offset", "chunk"]).where(condition)
        query = query.where(passages.c.document_id.in_(same.where(contents.c.hash == passage.version)))
        rows = self._connection.execute(query.order_by(passages.c.chunk))
        return [replace(passage, start=start, end=end, chunk=chunk) for start, end, chunk in rows]

    def warnings(self) -> list[str]:
        """What a reader of "I don't know" should be told about the collection."""
        name = self._index.collection
        waiting = [] if self._chosen else [*filter(None, [still_being_read(self._connection, name)])]
        if self._connection.scalar(self._documents.limit(1)) is None:
            return waiting or [f"The collection '{name}' is now empty. {how_to_fill(name)}"]
        flawed = self._documents.add_columns(*documents.c["source", "warning"]).where(documents.c.warning.is_not(None))
        gaps = ((row.source, row.warning.partition(BEFORE_ASIDE)[0]) for row in self._connection.execute(flawed))
        found = [f"{source}: {gap}" for source, gap in gaps if gap]
        found += [] if self._chosen else unread_warnings(self._connection, name)
        more = len(found) - _WARNINGS_SHOWN
        rest = [f"{more:,} more files were not read whole. {remedies.LIST_UNREAD()}"] if more > 0 else []
        return waiting + found[:_WARNINGS_SHOWN] + rest

    def outdated(self, sources: Collection[str]) -> list[str]:
        return _outdated(self._connection, self._index.collection, sources)

    def phrases(self, kind: str, key: str) -> dict[str, int]:
        """The phrases that a key stands for, commonest first."""
        return self._count(terms.c.phrase, terms.c.kind == kind, terms.c.key == key)

    def commonest_words(self, prefix: str, wanted: Callable[[str], bool]) -> list[str]:
        """The wanted words that start with `prefix`, commonest first."""
        # Counting reads a row for each document that has a word, so only the wanted ones are counted.
        keys = [*filter(wanted, self._kept(f"words {prefix}", lambda: _words_in_store(self._connection, prefix)))]
        listed: sa.BindParameter[Any] = sa.bindparam("words", keys, literal_execute=True)
        return [*self._count(terms.c.key, terms.c.kind == "word", terms.c.key.in_(listed))] if keys else []

    def acronyms(self) -> list[tuple[str, str]]:
        query = sa.select(terms.c.key, terms.c.phrase).distinct().where(terms.c.kind == "acronym")
        query = query.where(self._holds_term).order_by(*terms.c["key", "phrase"])
        return self._kept("acronyms", lambda: [(row.key, row.phrase) for row in self._connection.execute(query)])

    def _kept(self, name: str, listing: Callable[[], _Terms]) -> _Terms:
        """These lists take time in step with the collection's size, and change only with its revision."""
        if self._chosen:
            return listing()
        cache, key = self._index.term_lists, (self._scope.revision, name)
        listed: _Terms | None = cache.get(key)
        if listed is None:
            if len(cache) >= _CACHED_TERM_LISTS:
                cache.clear()
            listed = cache[key] = listing()
        return listed

    def _count(self, column: sa.Column[str], *conditions: sa.ColumnElement[bool]) -> dict[str, int]:
        total = sa.func.sum(terms.c.occurrences)
        query = sa.select(column, total).where(*conditions).group_by(column).order_by(total.desc(), column)
        return dict(self._connection.execute(query.where(self._holds_term)).all())

    @property
    def _holds_term(self) -> sa.ColumnElement[bool]:
        # The addition keeps the planner on the index of keys.
        return (terms.c.document_id + 0).in_(self._documents)

    def _outline(self, row: sa.Row[Any]) -> Outline:
        cache, key = self._index.outlines, (row.hash, row.reader)
        outline = cache.get(key)
        if outline is None:
            if len(cache) >= _CACHED_OUTLINES:
                cache.clear()
            outline = cache[key] = load_outline(self._connection, row.content_id)
        return outline


def _outdated(connection: sa.Connection, collection: str, sources: Collection[str]) -> list[str]:
    same_file = (unread.c.collection == documents.c.collection) & (unread.c.path == documents.c.path)
    query = sa.select(*documents.c["source", "ingested_at", "failed_reader"], unread.c.reason)
    query = query.outerjoin(unread, same_file).where(documents.c.collection == collection)
    found = []
    for row in connection.execute(query.where(documents.c.source.in_(sources)).order_by(documents.c.source)):
        if row.reason:
            earlier = f"This quotes the earlier version of {row.source}, from {row.ingested_at:%Y-%m-%d}"
            found.append(f"{earlier}. The file can no longer be read: {row.reason}.")
        elif row.failed_reader:
            found.append(f"This quotes {row.source} as an earlier citewell read it, perhaps wrongly. Ingest it again.")
    return found


def _words_in_store(connection: sa.Connection, prefix: str) -> Sequence[str]:
    """Of all collections. It steps from word to word in the index, where DISTINCT would read every row."""
    first = sa.select(terms.c.key).where(terms.c.kind == "word", terms.c.key <= prefix + "\uffff")
    first = first.order_by(terms.c.key).limit(1)
    found = sa.select(first.where(terms.c.key >= prefix).scalar_subquery().label("word")).cte(recursive=True)
    following = first.where(terms.c.key > found.c.word).scalar_subquery()
    found = found.union_all(sa.select(following).where(found.c.word.is_not(None)))
    return connection.scalars(sa.select(found.c.word).where(found.c.word.is_not(None))).all()


def how_to_fill(collection: str) -> str:
    option = "" if collection == "default" else f' --collection "{collection}"'
    return remedies.ADD_DOCUMENTS(option)


class Exactly(str):
    """Among globs, the whole name of one document."""


def matches(source: str, glob: str) -> bool:
    """Whether a glob, in any letter case, names a source, its file name or a folder that holds it."""
    if isinstance(glob, Exactly):
        return source == glob
    # macOS may list an accented letter as two code points, where a keyboard gives one.
    source, glob = (unicodedata.normalize("NFC", text).lower() for text in (source, glob))
    glob = glob.replace("\\", "/").removeprefix("./")
    names = source, source.rpartition("/")[2]
    return any(name == glob or fnmatchcase(name, glob) for name in names) or source.startswith(glob.rstrip("/") + "/")
