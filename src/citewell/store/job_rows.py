"""What people make of an uploaded questionnaire's rows: edits, acceptance and assignments."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from citewell.domain import Answer
from citewell.errors import ChangedMeanwhileError
from citewell.people import acting
from citewell.store.activity import record, record_edit
from citewell.store.database import Database
from citewell.store.history import file_answer
from citewell.store.purging.late import last_purge
from citewell.store.tables import EDIT, approvals, history, job_rows

# A key of an edit whose wording is meant for one customer.
FORM_ALONE = "form_alone"


class StoredRow(NamedTuple):
    position: int
    answer_id: str | None
    error: str | None
    edit: dict[str, str] | None
    is_settled: bool
    edit_id: str | None
    accepted: str | None
    edited_by: str | None
    edited_at: datetime | None
    accepted_by: str | None
    accepted_at: datetime | None
    assignee: str | None


class JobRows:
    """A `label` names a row in the record of who did what."""

    def __init__(self, database: Database, collection: str, job_id: str) -> None:
        self._database, self._collection, self._job_id = database, collection, job_id
        self._mine = job_rows.c.job_id == job_id

    def all(self) -> list[StoredRow]:
        query = sa.select(*job_rows.c[StoredRow._fields]).where(self._mine).order_by(job_rows.c.position)
        with self._database.read() as connection:
            return [StoredRow(*row) for row in connection.execute(query)]

    def edit(self, was: StoredRow, edit: dict[str, str] | None, entry: Answer | None, label: str) -> None:
        """`entry` is the edit with its evidence, for the history."""
        editor = {"edited_by": edit and acting().name, "edited_at": edit and datetime.now(UTC)}
        with self._database.record() as connection:
            row = self._unchanged(connection, was)
            if entry:
                file_answer(connection, self._collection, entry, kind=EDIT, thread=self._job_id)
            drop_edits(connection, sa.select(job_rows.c.edit_id).where(row))
            connection.execute(job_rows.update().where(row).values(edit=edit, edit_id=entry and entry.id, **editor))
            if edit:
                record_edit(connection, self._collection, label)
            elif was.edit:
                record(connection, self._collection, "undid the edit of", [label])

    def keep_to_its_form(self, was: StoredRow) -> None:
        with self._database.record() as connection:
            update = job_rows.update().where(self._unchanged(connection, was))
            connection.execute(update.values(edit={**(was.edit or {}), FORM_ALONE: "yes"}))

    def accept(self, digests: Mapping[int, str | None]) -> None:
        """None takes it back. A row that is accepted already keeps the name of who did that."""
        with self._database.record() as connection:
            for position, digest in sorted(digests.items()):
                who = {"accepted_by": digest and acting().name, "accepted_at": digest and datetime.now(UTC)}
                update = job_rows.update().where(self._mine, job_rows.c.accepted.is_distinct_from(digest))
                connection.execute(update.filter_by(position=position).values(accepted=digest, **who))

    def assign(self, labels: Mapping[int, str], assignee: str | None) -> None:
        with self._database.record() as connection:
            changed = []
            for position, label in sorted(labels.items()):
                update = job_rows.update().where(self._mine, job_rows.c.assignee.is_distinct_from(assignee))
                if connection.execute(update.filter_by(position=position).values(assignee=assignee)).rowcount:
                    changed.append(f"{label}, to {assignee}" if assignee else label)
            record(connection, self._collection, "assigned" if assignee else "unassigned", changed)

    def _unchanged(self, connection: sa.Connection, was: StoredRow) -> sa.ColumnElement[bool]:
        """Locks the row, so that of two edits at the same moment the second learns of the first."""
        last_purge(connection, self._collection)  # its lock comes first, as in a purge
        row = self._mine & (job_rows.c.position == was.position)
        now = connection.execute(
            sa.select(*job_rows.c["edit", "edit_id", "edited_by"]).where(row).with_for_update()
        ).first()
        if now and (now.edit, now.edit_id) != (was.edit, was.edit_id):
            raise edited_meanwhile(now.edited_by)
        return row


def edited_meanwhile(editor: str | None) -> ChangedMeanwhileError:
    by_whom = f"by {editor}" if editor and editor != acting().name else "elsewhere"
    return ChangedMeanwhileError(f"This row was edited {by_whom} in the meantime. Look at it again.")


def drop_edits(connection: sa.Connection, ids: sa.Select[Any]) -> None:
    """Those that hold an approved answer's evidence stay."""
    is_approved = sa.exists().where(approvals.c.answer_id == history.c.id)
    connection.execute(history.delete().where(history.c.id.in_(ids), ~is_approved))
