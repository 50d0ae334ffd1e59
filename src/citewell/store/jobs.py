"""Work that a server took on, with the files that it needs. A restart finds it here."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from citewell.domain import IngestReport, Result
from citewell.errors import NotFoundError, OverloadError
from citewell.store.database import Database
from citewell.store.tables import job_files, job_rows, jobs

JobKind = Literal["upload", "questionnaire"]

MOST_WAITING = 100

_ATTEMPTS = 3
_UNFINISHED = jobs.c.status.in_(["queued", "running"])
_GIVEN_UP = f"The server died {_ATTEMPTS} times while it worked on this, so it was given up. Try smaller files."


class Job(Result):
    """`done` and `total` count the files of an upload, or the open rows of a questionnaire."""

    id: str
    name: str
    status: Literal["queued", "running", "done", "failed"]
    done: int
    total: int
    error: str | None
    created_at: datetime


class Upload(Job):
    report: IngestReport | None


class File(NamedTuple):
    name: str
    data: bytes


class StoredRow(NamedTuple):
    answer_id: str | None
    error: str | None
    edit: dict[str, str] | None


class Jobs:
    """The jobs of one kind in one collection."""

    def __init__(self, database: Database, collection: str, kind: JobKind) -> None:
        self.kind = kind
        self._database = database
        self._collection = collection
        self._mine = sa.and_(jobs.c.collection == collection, jobs.c.kind == kind)

    def add(self, name: str, files: Sequence[File], total: int, options: object = None, rows: int = 0) -> str:
        job_id = uuid.uuid4().hex
        with self._database.write() as connection:
            if (
                connection.execute(sa.select(sa.func.count()).where(self._mine, _UNFINISHED)).scalar_one()
                >= MOST_WAITING
            ):
                raise OverloadError(f"{MOST_WAITING} {self.kind}s are waiting already. Try again when some are done.")
            new = {"id": job_id, "collection": self._collection, "kind": self.kind, "name": name, "options": options}
            start = {"status": "queued", "done": 0, "total": total, "attempts": 0, "created_at": datetime.now(UTC)}
            connection.execute(jobs.insert().values(**new, **start))
            stored = [{"position": at, **file._asdict()} for at, file in enumerate(files)]
            connection.execute(job_files.insert().values(job_id=job_id), stored)
            if rows:
                connection.execute(job_rows.insert().values(job_id=job_id), [{"position": at} for at in range(rows)])
        return job_id

    def get(self, job_id: str) -> Upload:
        return _job(self._row(job_id))

    def options(self, job_id: str) -> Any:
        return self._row(job_id).options

    def newest(self, limit: int) -> list[Upload]:
        with self._database.read() as connection:
            query = sa.select(jobs).where(self._mine).order_by(jobs.c.position.desc()).limit(limit)
            return [*map(_job, connection.execute(query))]

    def has_unfinished(self) -> bool:
        with self._database.read() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(self._mine, _UNFINISHED))))

    def files(self, job_id: str) -> list[File]:
        query = sa.select(*job_files.c["name", "data"]).filter_by(job_id=job_id).order_by(job_files.c.position)
        with self._database.read() as connection:
            return [File(*row) for row in connection.execute(query)]

    def claim(self) -> str | None:
        """The oldest unfinished job. Only the one worker of this kind may call it: a "running" job's has died."""
        oldest = sa.select(jobs.c.id).where(self._mine, _UNFINISHED).order_by(jobs.c.position)
        if self.kind == "questionnaire" and Jobs(self._database, self._collection, "upload").has_unfinished():
            return None  # its answers may be in those documents
        with self._database.write() as connection:
            spent = jobs.update().where(self._mine, _UNFINISHED, jobs.c.attempts >= _ATTEMPTS)
            connection.execute(spent.values(status="failed", error=_GIVEN_UP))
            job_id: str | None = connection.scalar(oldest.limit(1))
            connection.execute(
                jobs.update().filter_by(id=job_id).values(status="running", attempts=jobs.c.attempts + 1)
            )
        return job_id

    def update(self, job_id: str, **values: Any) -> None:
        with self._database.write() as connection:
            if not connection.execute(jobs.update().where(self._mine).filter_by(id=job_id).values(**values)).rowcount:
                raise self._missing()

    def requeue(self, job_id: str) -> None:
        self.update(job_id, status="queued", attempts=0, error=None)

    def finish(self, job_id: str, **values: Any) -> None:
        """An upload's files go now, so that removing a document leaves no copy of it."""
        with self._database.write() as connection:
            connection.execute(jobs.update().filter_by(id=job_id).values(**values))
            if self.kind == "upload":
                connection.execute(job_files.delete().filter_by(job_id=job_id))

    def delete(self, job_id: str) -> None:
        with self._database.write() as connection:
            if not connection.execute(jobs.delete().where(self._mine).filter_by(id=job_id)).rowcount:
                raise self._missing()

    def rows(self, job_id: str) -> list[StoredRow]:
        query = sa.select(*job_rows.c[StoredRow._fields]).filter_by(job_id=job_id).order_by(job_rows.c.position)
        with self._database.read() as connection:
            return [StoredRow(*row) for row in connection.execute(query)]

    def update_row(self, job_id: str, position: int, **values: Any) -> None:
        with self._database.write() as connection:
            connection.execute(job_rows.update().filter_by(job_id=job_id, position=position).values(**values))

    def _row(self, job_id: str) -> sa.Row[Any]:
        with self._database.read() as connection:
            row = connection.execute(sa.select(jobs).where(self._mine).filter_by(id=job_id)).first()
        if row is None:
            raise self._missing()
        return row

    def _missing(self) -> NotFoundError:
        return NotFoundError(f"There is no such {self.kind}. It may have been deleted.")


def _job(row: sa.Row[Any]) -> Upload:
    return Upload(**row._asdict() | {"created_at": row.created_at.replace(tzinfo=UTC)})
