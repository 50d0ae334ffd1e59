"""The answers that people approved for one collection. A question has one, the latest."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import sqlalchemy as sa

from citewell.domain import Answer, Citation, DocumentInfo, Place
from citewell.errors import StoreError
from citewell.language.words import counted, words
from citewell.models.runtime import Embed, Floats
from citewell.store.database import Database
from citewell.store.shelf import as_blob, renew_revision
from citewell.store.tables import PURGED, approvals, history

SOURCE_MARK = " (approved)"


@dataclass(frozen=True)
class Approval:
    """`citations` are the quotes that it rested on when citewell wrote it. `known` is from `known_now`."""

    question: str
    answer: str
    source: str
    path: str
    sheet: str | None
    row: int
    answer_id: str | None
    approved_at: datetime
    known: str = ""
    citations: Sequence[Citation] = field(default=(), compare=False)

    def cite(self) -> Citation:
        return Citation(
            source=self.source,
            version=hashlib.sha256(self.answer.encode()).hexdigest(),
            chunk=self.row,
            relevance=1,
            place=Place(section=self.question, sheet=self.sheet, row=self.row),
            quote=self.answer,
            start=0,
            end=len(self.answer),
        )


def key_of(question: str) -> str:
    """Signs stay, since "C++" is not "C#" and "> 5" is not "< 5"."""
    return " ".join([*words(question), *(sign for sign in question if sign in "+#<>=%$€£")])


class Approvals:
    def __init__(self, database: Database, collection: str, embedder: str) -> None:
        self._database = database
        self.collection = collection
        self._embedder = embedder
        self._mine = approvals.c.collection == collection
        self._in_force = self._mine & ~approvals.c.is_misread

    def put(self, entries: Sequence[Approval], vectors: Floats) -> None:
        rows = [
            {name: value for name, value in vars(entry).items() if name != "citations"}
            | {"collection": self.collection, "key": key_of(entry.question), "vector": as_blob(vector)}
            for entry, vector in zip(entries, vectors, strict=True)
        ]
        with self._database.write() as connection:
            renew_revision(connection, self.collection, self._embedder)
            behind = sa.exists().where(history.c.id.in_({entry.answer_id for entry in entries}))
            if connection.scalar(sa.select(behind.where(history.c.answer["text"].as_string() == PURGED))):
                raise StoreError("A document behind these answers was purged just now. Nothing was approved.")
            connection.execute(approvals.delete().where(self._mine, approvals.c.key.in_(row["key"] for row in rows)))
            connection.execute(approvals.insert(), rows)

    def to_question(self, question: str) -> Approval | None:
        with self._database.read() as connection:
            return next(iter(self._load(connection, [key_of(question)])), None)

    def answers(self) -> dict[str, str]:
        """By the key of their question."""
        with self._database.read() as connection:
            return dict(connection.execute(sa.select(*approvals.c["key", "answer"]).where(self._in_force)).all())

    def all(self) -> list[Approval]:
        with self._database.read() as connection:
            return self._load(connection, connection.scalars(sa.select(approvals.c.key).where(self._mine)).all())

    def nearest(self, question: str, embed: Embed, limit: int) -> list[tuple[Approval, float]]:
        """With their cosines. While nothing is approved, nothing is embedded."""
        with self._database.read() as connection:
            rows = connection.execute(sa.select(approvals.c.key, approvals.c.vector).where(self._in_force)).all()
            if not rows:
                return []
            vector = embed([question])[0]
            cosines = {row.key: float(np.frombuffer(row.vector, "<f4") @ vector) for row in rows}
            best = self._load(connection, sorted(cosines, key=lambda key: -cosines[key])[:limit])
        return [(approval, cosines[key_of(approval.question)]) for approval in best]

    def describe(self) -> list[DocumentInfo]:
        latest = sa.func.max(approvals.c.approved_at)
        counts = sa.func.count(), sa.func.count().filter(approvals.c.is_misread)
        query = sa.select(approvals.c.source, sa.func.max(approvals.c.path), *counts, latest).where(self._mine)
        with self._database.read() as connection:
            return [
                DocumentInfo(
                    source=source,
                    path=path,
                    version="",
                    passages=count,
                    ingested_at=at,
                    warnings=[f"not reused, since their quotes were misread: {counted(misread, 'answer')}"]
                    * bool(misread),
                )
                for source, path, count, misread, at in connection.execute(query.group_by("source").order_by("source"))
            ]

    def remove(self, connection: sa.Connection, sources: Collection[str]) -> None:
        connection.execute(approvals.delete().where(self._mine, approvals.c.source.in_(sources)))

    def withdraw(self, question: str, path: str | None) -> None:
        """With a `path`, only if it was approved from that file."""
        delete = approvals.delete().where(self._mine, approvals.c.key == key_of(question))
        with self._database.write() as connection:
            if connection.execute(delete.where(approvals.c.path == path) if path else delete).rowcount:
                renew_revision(connection, self.collection, self._embedder)

    def reembed(self, embed: Embed) -> None:
        with self._database.write() as connection:
            for key, question in connection.execute(sa.select(*approvals.c["key", "question"]).where(self._mine)).all():
                update = approvals.update().where(self._mine, approvals.c.key == key)
                connection.execute(update.values(vector=as_blob(embed([question])[0])))

    def _load(self, connection: sa.Connection, keys: Sequence[str]) -> list[Approval]:
        columns = approvals.c[
            "question", "answer", "source", "path", "sheet", "row", "answer_id", "approved_at", "known"
        ]
        query = sa.select(*columns, history.c.answer.label("written")).where(self._in_force, approvals.c.key.in_(keys))
        rows = connection.execute(query.outerjoin(history, history.c.id == approvals.c.answer_id))
        return [
            replace(
                Approval(*row[:-1]),
                approved_at=row.approved_at,
                citations=quotes_behind(row.written and Answer(**row.written)),
            )
            for row in rows
        ]


def quotes_behind(answer: Answer | None) -> list[Citation]:
    """Those from the collection's documents."""
    if answer is None or answer.basis == "web":
        return []
    return [cited for claim in answer.claims for cited in claim.citations if not cited.source.endswith(SOURCE_MARK)]
