"""The audit trail: every question with its steps and outcome, and its own copy of each quote."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from citewell.domain import Answer, EntryKind, HistoryEntry, HistoryLine
from citewell.lesson import Lesson, LessonEntry
from citewell.store.database import Database
from citewell.store.purging.late import wipe_if_late
from citewell.store.tables import EDIT, history

_ASKED = history.c.kind != EDIT


class ReviewersEntry(HistoryEntry):
    """A reviewer's edit of a row. It is `answered` only if its quotes can stand behind it."""


class History:
    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self._collection = collection
        self._mine = history.c.collection == collection

    def add(self, answer: Answer, follows: str | None) -> None:
        """A follow-up joins the thread of the answer that it `follows`."""
        earlier = sa.select(history.c.thread).where(self._mine, history.c.id == follows)
        with self._database.record() as connection:
            thread = follows and connection.scalar(earlier)
            file_answer(connection, self._collection, answer, kind="ask", thread=thread or answer.id)

    def add_row(self, answer: Answer, row_key: str | None) -> None:
        self._insert(answer, kind="row", thread=answer.id, row_key=row_key)

    def add_lesson(self, summary: Answer, lesson: Lesson) -> None:
        self._insert(summary, kind="explain", thread=lesson.id, lesson=lesson.model_dump(mode="json"))

    def filed_under(self, row_key: str) -> Answer | None:
        query = sa.select(history.c.answer).where(self._mine, history.c.row_key == row_key)
        with self._database.read() as connection:
            answer = connection.scalar(query.order_by(history.c.position.desc()).limit(1))
        return answer and Answer(**answer)

    def answers_to(self, questions: Collection[str]) -> dict[str, list[HistoryEntry]]:
        """For each question that was asked: this collection's entries and then the others', newest first."""
        query = sa.select(history).where(field_of("question").in_(questions), history.c.kind != "explain")
        found = defaultdict(list)
        for entry in self._load(query.order_by(~self._mine, history.c.position.desc())):
            found[entry.question].append(entry)
        return dict(found)

    def entries(self, limit: int | None, *, all_collections: bool) -> list[HistoryEntry]:
        """Newest first."""
        query = sa.select(history).where(_ASKED).order_by(history.c.position.desc()).limit(limit)
        return self._load(query if all_collections else query.where(self._mine))

    def by_id(self, ids: Collection[str]) -> dict[str, HistoryEntry]:
        return {entry.id: entry for entry in self._load(sa.select(history).where(self._mine, history.c.id.in_(ids)))}

    def lines(
        self, *, words: str, kinds: Collection[EntryKind], thread: str | None, limit: int | None, offset: int
    ) -> list[HistoryLine]:
        """Newest first. Each of the `words` must stand in the question or in the answer, in any letter case."""
        fields = [field_of(name).label(name) for name in ("question", "status", "confidence")]
        query = sa.select(*history.c["id", "kind", "thread", "asked_at"], *fields).where(self._mine, _ASKED)
        said = field_of("question") + " " + field_of("text")
        query = query.where(*(self._database.holds(said, word) for word in words.split()))
        query = query.where(history.c.kind.in_(kinds)) if kinds else query
        query = query.where(history.c.thread == thread) if thread else query
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(history.c.position.desc()).limit(limit).offset(offset))
            return [HistoryLine(**row._asdict()) for row in rows]

    def quoted_sources(self) -> set[str]:
        return {source for entry in self.entries(None, all_collections=False) for source in sources_of(entry)}

    def _insert(self, answer: Answer, **columns: Any) -> None:
        with self._database.record() as connection:
            file_answer(connection, self._collection, answer, **columns)

    def _load(self, query: sa.Select[Any]) -> list[HistoryEntry]:
        with self._database.read() as connection:
            return [*map(_entry, connection.execute(query))]


def file_answer(connection: sa.Connection, collection: str, answer: Answer, **columns: Any) -> None:
    row: dict[str, Any] = {"id": answer.id, "collection": collection, "answer": answer.model_dump(mode="json")}
    if wipe_if_late(connection, collection, row["answer"], columns.get("lesson"), columns["thread"]):
        columns["row_key"] = None
    connection.execute(history.insert().values(**row, **columns, asked_at=datetime.now(UTC)))


def sources_of(answer: Answer) -> set[str]:
    cited = {citation.source for claim in answer.claims for citation in claim.citations}
    return cited | {lead.source for lead in answer.leads}


def field_of(name: str) -> sa.ColumnElement[str]:
    field: sa.ColumnElement[str] = history.c.answer[name].as_string()
    return field


def _entry(row: sa.Row[Any]) -> HistoryEntry:
    filing = {"collection": row.collection, "kind": row.kind, "thread": row.thread}
    fields = row.answer | (row.lesson or {}) | filing | {"asked_at": row.asked_at}
    if row.kind == EDIT:
        return ReviewersEntry(**fields | {"kind": "row"})
    return LessonEntry(**fields) if row.lesson else HistoryEntry(**fields)
