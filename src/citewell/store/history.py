"""The audit trail: every question with its steps and outcome, and its own copy of each quote."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from citewell.domain import Answer, EntryKind, HistoryEntry, HistoryLine
from citewell.errors import NotFoundError
from citewell.lesson import Lesson, LessonEntry
from citewell.people import acting
from citewell.store.database import Database
from citewell.store.offsets import origins_in
from citewell.store.ownership import listed_in
from citewell.store.purging import PURGED
from citewell.store.purging.late import wipe_if_late
from citewell.store.tables import EDIT, approvals, contents, documents, former, history, reviews

_ASKED = history.c.kind != EDIT
_READ_AT_ONCE = 200
_SHOWN = {
    "question",
    "interpreted_as",
    "text",
    "quote",
    "source",
    "section",
    "sheet",
    "subject",
    "analogy",
    "criticism",
}


class ReviewersEntry(HistoryEntry):
    """A reviewer's edit of a row. It is `answered` only if its quotes can stand behind it."""


class Outcome(NamedTuple):
    """`question` stands alone, even if it was a follow-up."""

    question: str
    status: str
    reason: str | None
    is_narrowed: bool
    asked_at: datetime


class History:
    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self._collection = collection
        self._mine = history.c.collection == collection

    @property
    def _listed(self) -> sa.ColumnElement[bool]:
        return listed_in(self._collection)

    def add(self, answer: Answer, follows: str | None) -> None:
        """A follow-up joins the thread of the answer that it `follows`."""
        self._add(answer, follows, kind="ask")

    def add_row(self, answer: Answer, row_key: str | None) -> None:
        self._add(answer, None, kind="row", row_key=row_key)

    def add_lesson(self, summary: Answer, lesson: Lesson) -> None:
        self._add(summary, lesson.follows, kind="explain", lesson=lesson.model_dump(mode="json"))

    def lessons(self, up_to: str | None) -> list[LessonEntry]:
        """That lesson or else the latest, after the earlier ones of its conversation."""
        lessons = (
            sa.select(history).where(self._listed, history.c.kind == "explain").order_by(history.c.position.desc())
        )
        if not (last := self._load((lessons.where(history.c.id == up_to) if up_to else lessons).limit(1))) and up_to:
            raise NotFoundError("The history has no such lesson. It may have been deleted.")
        position = sa.select(history.c.position).filter_by(id=last[0].id).scalar_subquery() if last else 0
        thread = lessons.where(history.c.thread.in_([each.thread for each in last]), history.c.position <= position)
        return [each for each in reversed(self._load(thread)) if isinstance(each, LessonEntry)]

    def filed_under(self, row_key: str) -> Answer | None:
        query = sa.select(history.c.answer).where(self._mine, history.c.row_key == row_key)
        with self._database.read() as connection:
            answer = connection.scalar(query.order_by(history.c.position.desc()).limit(1))
        return answer and Answer(**answer)

    def answers_to(self, questions: Collection[str]) -> dict[str, list[HistoryEntry]]:
        """For each question that was asked: this collection's entries and then the others', newest first."""
        query = sa.select(history).where(field_of("question").in_(questions), history.c.kind != "explain")
        query = query if (person := acting()).is_admin else query.where(history.c.collection.in_([*person.roles]))
        found = defaultdict(list)
        for entry in self._load(query.order_by(~self._mine, history.c.position.desc())):
            found[entry.question].append(entry)
        return dict(found)

    def entries(self, limit: int | None, *, all_collections: bool) -> list[HistoryEntry]:
        """Newest first."""
        query = sa.select(history).where(_ASKED).order_by(history.c.position.desc()).limit(limit)
        return self._load(query if all_collections else query.where(self._mine))

    def by_id(self, ids: Collection[str]) -> dict[str, HistoryEntry]:
        """An administrator may open anyone's, since a calibration's sample is drawn from them all."""
        allowed = self._mine if acting().is_admin else self._listed
        return {entry.id: entry for entry in self._load(sa.select(history).where(allowed, history.c.id.in_(ids)))}

    def lines(
        self, *, words: str, kinds: Collection[EntryKind], thread: str | None, limit: int | None, offset: int
    ) -> list[HistoryLine]:
        """Newest first. Each of the `words` must stand in what an entry shows, in any letter case."""
        wanted = words.casefold().split()
        fields = [field_of(name).label(name) for name in ("question", "status", "confidence")]
        query = sa.select(*history.c["id", "kind", "thread", "asked_at"], *fields).where(self._listed, _ASKED)
        query = query.where(history.c.kind.in_(kinds)) if kinds else query
        query = (query.where(history.c.thread == thread) if thread else query).order_by(history.c.position.desc())
        with self._database.read() as connection:
            if not wanted:
                return [HistoryLine(**row._asdict()) for row in connection.execute(query.limit(limit).offset(offset))]
            query = query.add_columns(*history.c["answer", "lesson"]).where(*_may_hold(wanted))
            with connection.execute(query.execution_options(yield_per=_READ_AT_ONCE)) as rows:
                found = (
                    row for row in rows if all(map(_shown([row.answer, row.lesson]).casefold().__contains__, wanted))
                )
                return [HistoryLine(**row._asdict()) for row in islice(found, offset, limit and offset + limit)]

    def outcomes(self, limit: int) -> list[Outcome]:
        """Of questions and questionnaires' rows, newest first."""
        question = sa.func.coalesce(field_of("interpreted_as"), field_of("question"))
        is_narrowed = history.c.answer["sources", 0].as_string().is_not(None)
        query = sa.select(question, field_of("status"), field_of("reason"), is_narrowed, history.c.asked_at)
        query = query.where(self._mine, history.c.kind.in_(["ask", "row"]), field_of("text") != PURGED)
        with self._database.read() as connection:
            return [Outcome(*row) for row in connection.execute(query.order_by(history.c.position.desc()).limit(limit))]

    def delete(self, thread: str | None) -> list[str]:
        """A conversation, or all that this person asked, with its marks. Gives the ids. Rows stay."""
        wanted = (
            self._listed & history.c.kind.in_(["ask", "explain"]) & (history.c.thread == thread if thread else True)
        )
        ids = sa.select(history.c.id).where(wanted)
        with self._database.write() as connection:
            deleted = [*connection.scalars(ids)]
            connection.execute(reviews.delete().where(reviews.c.answer_id.in_(ids)))
            # One that holds an approved answer's evidence is only taken off the list.
            is_approved = sa.exists().where(approvals.c.answer_id == history.c.id)
            connection.execute(history.update().where(wanted, is_approved).values(kind=EDIT))
            connection.execute(history.delete().where(wanted))
        return deleted

    def quoted_sources(self) -> set[str]:
        return {source for entry in self.entries(None, all_collections=False) for source in sources_of(entry)}

    def _add(self, answer: Answer, follows: str | None, **columns: Any) -> None:
        self._database.on_answer(columns["kind"], answer)
        earlier = sa.select(history.c.thread).where(self._listed, history.c.id == follows)
        with self._database.record() as connection:
            thread = follows and connection.scalar(earlier)
            file_answer(connection, self._collection, answer, thread=thread or answer.id, **columns)

    def _load(self, query: sa.Select[Any]) -> list[HistoryEntry]:
        with self._database.read() as connection:
            rows = connection.execute(query).all()
            superseded = {name: _superseded(connection, name) for name in {row.collection for row in rows}}
        return [_entry(row, superseded[row.collection]) for row in rows]


def file_answer(connection: sa.Connection, collection: str, answer: Answer, **columns: Any) -> None:
    row: dict[str, Any] = {"id": answer.id, "collection": collection, "answer": answer.model_dump(mode="json")}
    if wipe_if_late(connection, collection, row["answer"], columns.get("lesson"), columns["thread"]):
        columns["row_key"] = None
    connection.execute(history.insert().values(**row, **columns, asker=acting().id, asked_at=datetime.now(UTC)))


def sources_of(answer: Answer) -> set[str]:
    cited = {citation.source for claim in answer.claims for citation in claim.citations}
    return cited | {lead.source for lead in answer.leads}


def field_of(name: str) -> sa.ColumnElement[str]:
    field: sa.ColumnElement[str] = history.c.answer[name].as_string()
    return field


def _may_hold(words: Sequence[str]) -> Iterator[sa.ColumnElement[bool]]:
    """A quick sieve on the stored JSON, in which only plain letters and digits stand as they are typed."""
    stored = [sa.cast(column, sa.Text) for column in history.c["answer", "lesson"]]
    for word in words:
        if plain := max(re.findall(r"[a-z0-9]+", word.replace("ss", " ")), key=len, default=""):  # "ss" may be "ß"
            yield sa.or_(*(text.icontains(plain) for text in stored))


def _shown(node: object, name: str = "") -> str:
    if isinstance(node, dict):
        return " ".join(_shown(value, key) for key, value in node.items() if key not in ("steps", "diffs"))
    if isinstance(node, list):
        return " ".join(map(_shown, node))
    return node if isinstance(node, str) and name in _SHOWN else ""


def _superseded(connection: sa.Connection, collection: str) -> set[str]:
    """The versions that a collection had, and has no longer."""
    is_held = sa.select(contents.c.id).join(documents).filter_by(collection=collection)
    had = sa.select(former.c.version).filter_by(collection=collection)
    return set(connection.scalars(had.where(~is_held.where(contents.c.hash == former.c.version).exists())))


def _entry(row: sa.Row[Any], superseded: Collection[str]) -> HistoryEntry:
    quoted = origins_in(row.answer) if superseded else ()
    changed = sorted({each["source"] for each in quoted if each["version"] in superseded})
    filing = {"collection": row.collection, "kind": row.kind, "thread": row.thread}
    fields = row.answer | (row.lesson or {}) | filing | {"asked_at": row.asked_at, "changed": changed}
    if row.kind == EDIT:
        return ReviewersEntry(**fields | {"kind": "row"})
    return LessonEntry(**fields) if row.lesson else HistoryEntry(**fields)
