"""The documents of one collection: listing, storing and removing them."""

import uuid
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from citewell.documents.excerpt import Excerpt
from citewell.documents.lexicon import Term
from citewell.documents.outline import Aside, Block, Outline
from citewell.domain import DocumentInfo
from citewell.errors import OtherEmbedderError, StoreError
from citewell.models.runtime import Embed, Floats
from citewell.store import activity
from citewell.store.copying import rename_collection
from citewell.store.database import Database
from citewell.store.finder import Entry
from citewell.store.folders import Folders
from citewell.store.offsets import follow_reading
from citewell.store.tables import BEFORE_ASIDE, collections, contents, documents, former, passages, terms
from citewell.store.unread import UnreadFiles

_ENTRIES_A_BATCH = 2000


class FileRecord(NamedTuple):
    """What tells whether a file has changed since it was stored."""

    path: str
    source: str
    stamp: str
    device: str
    version: str
    reader: str
    url: str | None = None


@dataclass(frozen=True)
class ReadFile:
    record: FileRecord
    original: bytes
    outline: Outline
    excerpts: list[Excerpt]
    terms: Counter[Term]


class Shelf:
    def __init__(self, database: Database, collection: str, embedder: str) -> None:
        self._database = database
        self._collection = collection
        self._embedder = embedder
        self._mine = documents.c.collection == collection
        self._finder = database.finder(collection)
        self.unread = UnreadFiles(database, collection)
        self.folders = Folders(database, collection)

    def files(self, path: str | None = None) -> dict[str, FileRecord]:
        """All, or the one at that path."""
        columns = *documents.c["path", "source", "stamp", "device"], *contents.c["hash", "reader"], documents.c.url
        with self._database.read() as connection:
            current_revision(connection, self._collection, self._embedder)
            query = sa.select(*columns).join(contents).where(self._mine)
            rows = connection.execute(query.where(documents.c.path == path) if path else query)
            return {row.path: FileRecord(*row) for row in rows}

    def describe(self) -> list[DocumentInfo]:
        count = sa.select(sa.func.count()).where(passages.c.document_id == documents.c.id).scalar_subquery()
        query = sa.select(documents, contents.c.hash, count.label("passages")).select_from(documents.join(contents))
        with self._database.read() as connection:
            return [
                DocumentInfo(
                    source=row.source,
                    path=row.path,
                    version=row.hash,
                    passages=row.passages,
                    ingested_at=row.ingested_at,
                    warnings=[each for each in (row.warning or "").split(BEFORE_ASIDE) if each],
                )
                for row in connection.execute(query.where(self._mine).order_by(documents.c.source))
            ]

    def count(self) -> int:
        with self._database.read() as connection:
            return connection.execute(sa.select(sa.func.count()).where(self._mine)).scalar_one()

    def create(self) -> None:
        """Lists the collection, though it may be empty."""
        if not self.exists():
            with self._database.write() as connection:
                renew_revision(connection, self._collection, self._embedder)

    def former(self) -> set[str]:
        """The names of documents that were removed or replaced."""
        with self._database.read() as connection:
            return set(connection.scalars(sa.select(former.c.source).filter_by(collection=self._collection))) - {""}

    def add_former(self, source: str, version: str) -> None:
        """Notes a version that a document had under another name."""
        with self._database.write() as connection:
            connection.execute(former.insert().values(collection=self._collection, source=source, version=version))

    def revision(self) -> str | None:
        with self._database.read() as connection:
            return current_revision(connection, self._collection, self._embedder)

    def exists(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(sa.select(collections.c.name).filter_by(name=self._collection)) is not None

    def stored(self, source: str) -> tuple[str, str] | None:
        """The path and the version of a document."""
        query = sa.select(documents.c.path, contents.c.hash).join(contents).where(documents.c.source == source)
        with self._database.read() as connection:
            row = connection.execute(query.where(self._mine)).first()
        return (row.path, row.hash) if row else None

    def reader_of(self, version: str) -> str | None:
        """None for a version that this collection does not hold."""
        query = sa.select(contents.c.reader).join(documents).where(self._mine, contents.c.hash == version)
        with self._database.read() as connection:
            return connection.scalars(query.limit(1)).first()

    def content(self, version: str) -> tuple[Outline, bytes | None] | None:
        """The outline of a version that this collection holds and, for a PDF or a picture, its bytes."""
        is_printed = contents.c.reader.startswith("pdf") | contents.c.reader.startswith("image")
        query = sa.select(contents.c.id, sa.case((is_printed, contents.c.original)).label("printed")).join(documents)
        with self._database.read() as connection:
            row = connection.execute(query.where(self._mine, contents.c.hash == version).limit(1)).first()
            return (load_outline(connection, row.id), row.printed) if row else None

    def outline_read_before(self, record: FileRecord) -> Outline | None:
        """A file that was renamed or copied needs no second reading."""
        with self._database.read() as connection:
            content_id = self._holds(connection, record)
            return load_outline(connection, content_id) if content_id else None

    def outlines(self, source: str | None = None) -> Iterator[tuple[str, Outline]]:
        """One document, or all of them, each with its source name."""
        query = sa.select(*documents.c["source", "content_id"]).where(self._mine).order_by(documents.c.source)
        with self._database.read() as connection:
            for row in connection.execute(query.where(documents.c.source == source) if source else query).all():
                yield row.source, load_outline(connection, row.content_id)

    def put(self, file: ReadFile, vectors: Floats, read_since: datetime | None = None) -> str | None:
        """Store a file in one transaction, in place of its earlier version. Returns its source name.

        None, and nothing is stored, if it was purged after `read_since`.
        """
        with self._database.write() as connection:
            purged_at = renew_revision(connection, self._collection, self._embedder)
            if read_since and purged_at and purged_at > read_since:
                purged = sa.select(former.c.version).filter_by(collection=self._collection, version=file.record.version)
                if connection.scalar(purged.where(former.c.purged_at > read_since).limit(1)):
                    return None
            return self.put_in(connection, file, vectors)

    def put_in(self, connection: sa.Connection, file: ReadFile, vectors: Floats) -> str:
        record = file.record
        ingested_at = self._delete(connection, record.path, file) or datetime.now(UTC)
        source = self._free_name(connection, record)
        insert = documents.insert().values(
            collection=self._collection,
            path=record.path,
            source=source,
            content_id=_content_id(connection, file),
            stamp=record.stamp,
            device=record.device,
            warning=BEFORE_ASIDE.join(["; ".join(file.outline.gaps), *file.outline.asides]) or None,
            ingested_at=ingested_at,
            url=record.url,
        )
        document_id = connection.execute(insert.returning(documents.c.id)).scalar_one()
        self._finder.add(connection, _store_passages(connection, document_id, file, vectors))
        return source

    def move(self, paths: Mapping[str, str], device: str) -> None:
        """The next ingest compares each file with its stored copy."""
        with self._database.write() as connection:
            for old, new in paths.items():
                taken = sa.select(documents.c.id).where(self._mine, documents.c.path == new)
                if connection.scalar(taken) is None:  # another process may have come first
                    update = documents.update().where(self._mine, documents.c.path == old)
                    connection.execute(update.values(path=new, stamp="", device=device))

    def take_over(self, other: str) -> None:
        """Another collection gets this one's name, unless this one holds anything."""
        earlier = self._database.finder(other)
        with self._database.write() as connection:
            if rename_collection(connection, other, self._collection):
                earlier.clear(connection)
                self._finder.rebuild(connection, entries_of(connection, self._collection))
        earlier.forget()

    def restamp(self, record: FileRecord) -> None:
        with self._database.write() as connection:
            update = documents.update().where(self._mine, documents.c.path == record.path)
            connection.execute(update.values(stamp=record.stamp, device=record.device, url=record.url))

    def remove(self, paths: Sequence[str]) -> None:
        with self._database.write() as connection:
            names = [
                connection.scalar(sa.select(documents.c.source).where(self._mine).filter_by(path=x)) for x in paths
            ]
            activity.record(connection, self._collection, "removed", filter(None, names))
            self.remove_in(connection, paths)

    def remove_in(self, connection: sa.Connection, paths: Sequence[str]) -> None:
        for path in paths:
            self._delete(connection, path)
        self._new_revision(connection)

    def reembed(self, embed: Embed) -> None:
        """Make every vector again from the stored text. The old ones stay until all are ready."""
        revision = sa.select(collections.c.revision).where(collections.c.name == self._collection)
        changes = []
        with self._database.read() as connection:
            started_from = connection.scalar(revision)
            for document in connection.execute(sa.select(documents).where(self._mine)).all():
                outline = load_outline(connection, document.content_id)
                rows = connection.execute(sa.select(passages).where(passages.c.document_id == document.id)).all()
                excerpts = [Excerpt(outline, document.source, row.start_offset, row.end_offset) for row in rows]
                vectors = embed([excerpt.with_topic for excerpt in excerpts])
                changes += [{"row": row.id, "vector": as_blob(v)} for row, v in zip(rows, vectors, strict=True)]
        with self._database.write() as connection:
            if connection.scalar(revision) != started_from:
                raise StoreError("The collection changed while it was re-indexed. Run the command again.")
            if changes:
                connection.execute(passages.update().where(passages.c.id == sa.bindparam("row")), changes)
            self._finder.rebuild(connection, entries_of(connection, self._collection))
            self._new_revision(connection, embedder=self._embedder)

    def _delete(self, connection: sa.Connection, path: str, successor: ReadFile | None = None) -> datetime | None:
        """Gives the time of its ingest, if the successor is only a new reading of the same file."""
        delete = documents.delete().where(self._mine, documents.c.path == path)
        returning = delete.returning(*documents.c["id", "source", "content_id", "ingested_at"])
        if not (gone := connection.execute(returning).first()):
            return None
        self._finder.drop(connection, gone.id)
        version = connection.execute(sa.select(contents.c.hash).filter_by(id=gone.content_id)).scalar_one()
        if not successor or successor.record.version != version:
            connection.execute(former.insert().values(collection=self._collection, source=gone.source, version=version))
        elif not self._holds(connection, successor.record):  # for identical copies, only once
            old = connection.execute(sa.select(contents.c.text).filter_by(id=gone.content_id)).scalar_one()
            if old != successor.outline.text:
                follow_reading(connection, self._collection, version, old, successor.outline.text)
        in_use = sa.exists().where(documents.c.content_id == gone.content_id)
        connection.execute(contents.delete().where(contents.c.id == gone.content_id, ~in_use))
        return gone.ingested_at if successor and successor.record.version == version else None

    def _holds(self, connection: sa.Connection, record: FileRecord) -> int | None:
        """The id of that reading of that version, if a document of this collection has it."""
        query = sa.select(contents.c.id).join(documents).where(self._mine, contents.c.hash == record.version)
        return connection.scalars(query.where(contents.c.reader == record.reader).limit(1)).first()

    def _free_name(self, connection: sa.Connection, record: FileRecord) -> str:
        """The file's name, with as many parent folders as it takes to tell it from another's."""
        parts = PurePath(record.path).parts
        longer = ["/".join(parts[-count:]) for count in range(record.source.count("/") + 2, len(parts))]
        for name in record.source, *longer:
            if not connection.scalar(sa.select(documents.c.id).where(self._mine, documents.c.source == name)):
                return name
        return record.path

    def _new_revision(self, connection: sa.Connection, **changes: str) -> None:
        update = collections.update().where(collections.c.name == self._collection)
        connection.execute(update.values(revision=uuid.uuid4().hex, **changes))


def current_revision(connection: sa.Connection, collection: str, embedder: str) -> str | None:
    """None for a collection that never held a document. Refuses one that another embedder indexed."""
    row = _collection_row(connection, collection, embedder)
    return row.revision if row else None


def renew_revision(connection: sa.Connection, collection: str, embedder: str) -> datetime | None:
    """Marks a change, and makes the collection if it is new. Gives the time of its last purge."""
    row = _collection_row(connection, collection, embedder)
    change = collections.update().where(collections.c.name == collection) if row else collections.insert()
    connection.execute(change.values(name=collection, embedder=embedder, revision=uuid.uuid4().hex))
    return row.purged_at if row else None


def _collection_row(connection: sa.Connection, collection: str, embedder: str) -> sa.Row[Any] | None:
    row = connection.execute(sa.select(collections).where(collections.c.name == collection)).first()
    if row and row.embedder != embedder:
        raise OtherEmbedderError(
            f"The collection '{collection}' was indexed with {row.embedder}, but the embedder is now {embedder}. "
            f'Set CITEWELL_EMBEDDER back, or run: citewell ingest --reindex --collection "{collection}"'
        )
    return row


def collection_sizes(database: Database) -> dict[str, int]:
    query = sa.select(collections.c.name, sa.func.count(documents.c.id)).outerjoin(documents)
    with database.read() as connection:
        return dict(connection.execute(query.group_by(collections.c.name).order_by(collections.c.name)).all())


def load_outline(connection: sa.Connection, content_id: int) -> Outline:
    text, structure = connection.execute(
        sa.select(*contents.c["text", "structure"]).where(contents.c.id == content_id)
    ).one()
    blocks = [
        Block(kind, start, end, tuple(headings), parent, numbered)
        for kind, start, end, headings, parent, numbered in structure["blocks"]
    ]
    warnings = [*map(Aside, structure.get("asides", ())), *structure["warnings"]]
    return Outline(text, blocks, structure["marks"], structure["markdown"], warnings)


def _content_id(connection: sa.Connection, file: ReadFile) -> int:
    key = {"hash": file.record.version, "reader": file.record.reader}
    known: int | None = connection.scalar(sa.select(contents.c.id).filter_by(**key))
    if known:
        return known
    outline = file.outline
    structure = {
        "blocks": [astuple(block) for block in outline.blocks],
        "marks": outline.marks,
        "warnings": outline.gaps,
        "asides": outline.asides,
        "markdown": outline.markdown,
    }
    insert = contents.insert().values(**key, structure=structure, text=outline.text, original=file.original)
    return int(connection.execute(insert.returning(contents.c.id)).scalar_one())


def _store_passages(connection: sa.Connection, document_id: int, file: ReadFile, vectors: Floats) -> list[Entry]:
    rows = [
        {"chunk": chunk, "start_offset": excerpt.start, "end_offset": excerpt.end, "vector": as_blob(vector)}
        for chunk, (excerpt, vector) in enumerate(zip(file.excerpts, vectors, strict=True), 1)
    ]
    insert = passages.insert().values(document_id=document_id)
    ids = connection.scalars(insert.returning(passages.c.id, sort_by_parameter_order=True), rows).all()
    if counted := [{**term._asdict(), "occurrences": count} for term, count in sorted(file.terms.items())]:
        connection.execute(terms.insert().values(document_id=document_id), counted)
    stored = zip(ids, file.excerpts, vectors, strict=True)
    return [Entry(passage_id, document_id, excerpt.with_topic, vector) for passage_id, excerpt, vector in stored]


def entries_of(connection: sa.Connection, collection: str) -> Iterator[list[Entry]]:
    """All that a collection's search index is made from, in batches."""
    batch: list[Entry] = []
    query = sa.select(*documents.c["id", "source", "content_id"]).where(documents.c.collection == collection)
    for document in connection.execute(query.order_by(documents.c.id)).all():
        outline = load_outline(connection, document.content_id)
        for row in connection.execute(sa.select(passages).where(passages.c.document_id == document.id)).all():
            text = Excerpt(outline, document.source, row.start_offset, row.end_offset).with_topic
            batch.append(Entry(row.id, document.id, text, np.frombuffer(row.vector, "<f4")))
        if len(batch) >= _ENTRIES_A_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def as_blob(vector: Any) -> bytes:
    return bytes(vector.astype("<f4").tobytes())
