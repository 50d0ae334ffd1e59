"""Copies one collection's rows from store to store, and deletes them."""

import uuid
from collections.abc import Callable, Iterator
from typing import Any

import sqlalchemy as sa

from citewell.language.words import counted
from citewell.store.tables import (
    EDIT,
    UNFINISHED,
    activity,
    approvals,
    calibrations,
    collections,
    contents,
    documents,
    folders,
    former,
    history,
    job_files,
    job_rows,
    jobs,
    passages,
    reviews,
    terms,
    unread,
)

_Row = dict[str, Any]

_ROWS_AT_ONCE = 500
# In an order in which they can be deleted.
_BY_COLLECTION = documents, history, approvals, reviews, calibrations, unread, jobs, folders, former, activity


def holds_collection(connection: sa.Connection, name: str) -> bool:
    """A closed book leaves a history, and no documents."""
    tables = documents, history, approvals, calibrations, jobs
    return any(connection.scalar(sa.select(sa.exists().where(table.c.collection == name))) for table in tables)


def delete_collection(connection: sa.Connection, name: str) -> None:
    for table in _BY_COLLECTION:
        connection.execute(table.delete().filter_by(collection=name))
    connection.execute(collections.delete().filter_by(name=name))
    connection.execute(contents.delete().where(~sa.exists().where(documents.c.content_id == contents.c.id)))


def rename_collection(connection: sa.Connection, name: str, new_name: str) -> bool:
    """False, and nothing is changed, if the new name is in use."""
    row = connection.execute(sa.select(collections).filter_by(name=name)).first()
    if row is None or holds_collection(connection, new_name):
        return False
    delete_collection(connection, new_name)
    connection.execute(collections.insert().values(row._asdict() | {"name": new_name}))
    for table in _BY_COLLECTION:
        connection.execute(table.update().filter_by(collection=name).values(collection=new_name))
    connection.execute(collections.delete().filter_by(name=name))
    return True


def counts_of(connection: sa.Connection, name: str) -> dict[str, int]:
    selections = {
        "documents": sa.select(documents).filter_by(collection=name),
        "passages": sa.select(passages).join(documents).filter_by(collection=name),
        "history": sa.select(history).filter_by(collection=name).where(history.c.kind != EDIT),
        "approved": sa.select(approvals).filter_by(collection=name, withdrawn_at=None),
        "reviews": sa.select(reviews).filter_by(collection=name).where(reviews.c.is_right.is_not(None)),
        "calibrations": sa.select(calibrations).filter_by(collection=name),
        "questionnaires": sa.select(jobs).filter_by(collection=name, kind="questionnaire"),
    }
    return {
        label: connection.execute(sa.select(sa.func.count()).select_from(rows.subquery())).scalar_one()
        for label, rows in selections.items()
    }


def summary_of(connection: sa.Connection, name: str) -> str:
    counts = counts_of(connection, name)
    waiting = sa.select(sa.func.count()).where(jobs.c.collection == name, jobs.c.status.in_(UNFINISHED))
    return (
        f"{counted(counts['documents'], 'document')}, {counted(counts['history'], 'earlier question')}, "
        f"{counted(counts['approved'], 'approved answer')}, {counted(counts['questionnaires'], 'questionnaire')} "
        f"and {counted(connection.execute(waiting).scalar_one(), 'unfinished job')}"
    )


class Copy:
    """The target numbers the rows anew. An answer or a job keeps its id, unless another collection there has it."""

    def __init__(self, source: sa.Connection, name: str, target: sa.Connection, new_name: str) -> None:
        self._source, self._name, self._target, self._new_name = source, name, target, new_name
        self._new_ids: dict[str, str] = {}

    def everything(self) -> list[str]:
        """In place of any collection of that name. Gives warnings."""
        delete_collection(self._target, self._new_name)
        self._table(collections, collections.c.name == self._name, lambda row: {"name": self._new_name})
        self._documents()
        self._history()
        for table in approvals, reviews:
            self._table(table, table.c.collection == self._name, self._ids("answer_id"))
        for table in calibrations, unread, folders, former, activity:
            self._table(table, table.c.collection == self._name)
        return self._jobs()

    def _documents(self) -> None:
        listed = sa.select(documents).filter_by(collection=self._name).order_by(documents.c.id)
        for document in [row for batch in self._batches(listed) for row in batch]:
            old_id = document.pop("id")
            document["content_id"] = self._content(document["content_id"])
            place = {"document_id": self._target.scalar(documents.insert().returning(documents.c.id), document)}
            for table in passages, terms:
                self._table(table, table.c.document_id == old_id, lambda _, place=place: place)  # type: ignore[misc]

    def _content(self, old_id: int) -> int:
        """A store holds a file's content once, for all its collections."""
        content = self._source.execute(sa.select(contents).filter_by(id=old_id)).one()._asdict()
        same = sa.select(contents.c.id).filter_by(hash=content["hash"], reader=content["reader"])
        del content["id"]
        if known := self._target.execute(same.add_columns(contents.c.text)).first():
            if known.text.replace("\0", "\ufffd") == content["text"].replace("\0", "\ufffd"):
                return int(known.id)
            # Another machine's libraries read the file otherwise, and the offsets fit only their own text.
            content["reader"] += f" {uuid.uuid4().hex[:8]}"
        return int(self._target.execute(contents.insert().returning(contents.c.id), content).scalar_one())

    def _history(self) -> None:
        def with_new_ids(row: _Row) -> _Row:
            inner = {
                name: row[name] | self._ids(*{"id", "follows"} & row[name].keys())(row[name])
                for name in ("answer", "lesson")
                if row[name]
            }
            return inner | self._ids("id", "thread")(row)

        # An approved answer's quotes may be in another collection's history.
        quoted = sa.select(approvals.c.answer_id).filter_by(collection=self._name)
        wanted = (history.c.collection == self._name) | history.c.id.in_(quoted)
        self._rename_taken(history, wanted)
        self._table(history, wanted, with_new_ids)

    def _jobs(self) -> list[str]:
        def ended(row: _Row) -> _Row:
            stopped = {"status": "failed", "error": "It was exported before it was finished. Fill it again."}
            return self._ids("id")(row) | (stopped if row["status"] in UNFINISHED else {})

        mine, is_unfinished = jobs.c.collection == self._name, jobs.c.status.in_(UNFINISHED)
        wanted = mine & ~(is_unfinished & (jobs.c.kind == "upload"))
        self._rename_taken(jobs, wanted)
        self._table(jobs, wanted, ended)
        for job_id in self._source.scalars(sa.select(jobs.c.id).where(mine, jobs.c.kind == "questionnaire")).all():
            self._table(job_files, job_files.c.job_id == job_id, self._ids("job_id"), without="report")
            self._table(job_rows, job_rows.c.job_id == job_id, self._ids("job_id", "answer_id", "edit_id"))
        left = self._source.execute(sa.select(jobs.c.kind, sa.func.count()).where(mine, is_unfinished).group_by("kind"))
        return [
            f"{counted(count, kind)} had not finished. Only what was done is in the export." for kind, count in left
        ]

    def _rename_taken(self, table: sa.Table, wanted: sa.ColumnElement[bool]) -> None:
        for batch in self._batches(sa.select(table.c.id).where(wanted)):
            taken = self._target.scalars(sa.select(table.c.id).where(table.c.id.in_(row["id"] for row in batch)))
            self._new_ids |= {old: uuid.uuid4().hex for old in taken}

    def _ids(self, *columns: str) -> Callable[[_Row], _Row]:
        return lambda row: {name: self._new_ids.get(row[name], row[name]) for name in columns}

    def _table(
        self,
        table: sa.Table,
        wanted: sa.ColumnElement[bool],
        changes: Callable[[_Row], _Row] = lambda _: {},
        without: str = "",
    ) -> None:
        columns = [each for each in table.c if each is not table.autoincrement_column and each.name != without]
        for batch in self._batches(sa.select(*columns).where(wanted).order_by(*table.primary_key)):
            self._target.execute(table.insert(), [row | changes(row) for row in batch])

    def _batches(self, query: sa.Select[Any]) -> Iterator[list[_Row]]:
        for batch in self._source.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
            rows = [row._asdict() for row in batch]
            for row in rows:
                if "collection" in row:
                    row["collection"] = self._new_name
            yield rows
