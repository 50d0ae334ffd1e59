"""Work that a server took on, with the files that it needs. A restart finds it here."""

import hashlib
import uuid
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from citewell.domain import Answer, IngestReport, Result, Skipped
from citewell.errors import NotFoundError, OverloadError
from citewell.store.activity import record
from citewell.store.database import Database, Task
from citewell.store.history import file_answer, sources_of
from citewell.store.job_rows import JobRows, drop_edits
from citewell.store.purging.late import last_purge
from citewell.store.tables import (
    UNFINISHED,
    collections,
    documents,
    history,
    job_files,
    job_rows,
    jobs,
)

JobKind = Literal["upload", "questionnaire"]

MOST_WAITING = 100

_ATTEMPTS = 3
_UNFINISHED = jobs.c.status.in_(UNFINISHED)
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


class Settlement(NamedTuple):
    """`key` is what the answer is filed under."""

    answer: Answer | None
    key: str | None
    error: str | None


class Jobs:
    """The jobs of one kind in one collection.

    A job's pieces, its files or rows, may be worked on twice. Each is settled once, in one transaction with all that it
    adds to the history, and the last one ends the job.
    """

    def __init__(self, database: Database, collection: str, kind: JobKind) -> None:
        self.kind = kind
        self._database = database
        self._collection = collection
        self._mine = sa.and_(jobs.c.collection == collection, jobs.c.kind == kind)

    def add(self, name: str, files: Sequence[File], total: int, options: object = None, rows: int = 0) -> str:
        job_id = uuid.uuid4().hex
        with self._database.record() as connection:
            waiting = connection.execute(sa.select(sa.func.count()).where(self._mine, _UNFINISHED)).scalar_one()
            if waiting >= MOST_WAITING:
                raise OverloadError(f"{MOST_WAITING} {self.kind}s are waiting already. Try again when some are done.")
            new = {"id": job_id, "collection": self._collection, "kind": self.kind, "name": name, "options": options}
            start = {"status": "queued", "done": 0, "total": total, "attempts": 0, "created_at": datetime.now(UTC)}
            connection.execute(jobs.insert().values(**new, **start))
            stored = [{"position": at, **file._asdict()} for at, file in enumerate(files)]
            connection.execute(job_files.insert().values(job_id=job_id), stored)
            if rows:
                connection.execute(job_rows.insert().values(job_id=job_id), [{"position": at} for at in range(rows)])
            reads = [
                Task("read_file", self._about(job_id, position=at), lock=f"{self._collection}/{file.name}")
                for at, file in enumerate(files)
            ]
            self._database.defer(connection, reads if self.kind == "upload" else [self._splitting(job_id)])
            record(connection, self._collection, "uploaded", [file.name for file in files])
        return job_id

    def get(self, job_id: str) -> Upload:
        return _job(self._row(job_id))

    def options(self, job_id: str) -> Any:
        return self._row(job_id).options

    def newest(self, limit: int) -> list[Upload]:
        with self._database.read() as connection:
            query = sa.select(jobs).where(self._mine).order_by(jobs.c.position.desc()).limit(limit)
            return [*map(_job, connection.execute(query))]

    def unfinished(self) -> list[Upload]:
        with self._database.read() as connection:
            query = sa.select(jobs).where(self._mine, _UNFINISHED).order_by(jobs.c.position)
            return [*map(_job, connection.execute(query))]

    def has_unfinished(self) -> bool:
        with self._database.read() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(self._mine, _UNFINISHED))))

    def is_unfinished(self, job_id: str) -> bool:
        with self._database.read() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(jobs.c.id == job_id, _UNFINISHED))))

    def open_files(self, job_id: str) -> dict[int, str]:
        """The names of those that are not settled, by their position."""
        query = sa.select(*job_files.c["position", "name"]).filter_by(job_id=job_id, report=None)
        with self._database.read() as connection:
            return dict(connection.execute(query.order_by(job_files.c.position)).all())

    def first_named(self, job_id: str, name: str) -> int:
        query = sa.select(sa.func.min(job_files.c.position)).filter_by(job_id=job_id, name=name)
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def file(self, job_id: str, position: int) -> File | None:
        """None once it is settled."""
        query = sa.select(*job_files.c["name", "data"]).filter_by(job_id=job_id, position=position, report=None)
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return File(*row) if row else None

    def claim(self) -> str | None:
        """The oldest unfinished job. Only the one thread for this kind may call it: a "running" job's has died."""
        oldest = sa.select(jobs.c.id).where(self._mine, _UNFINISHED).order_by(jobs.c.position)
        if self.kind == "questionnaire" and Jobs(self._database, self._collection, "upload").has_unfinished():
            return None  # its answers may be in those documents
        with self._database.write() as connection:
            spent = sa.select(jobs).where(self._mine, _UNFINISHED, jobs.c.attempts >= _ATTEMPTS)
            for job in connection.execute(spent).all():
                _end(connection, job, _GIVEN_UP)
            job_id: str | None = connection.scalar(oldest.limit(1))
            connection.execute(
                jobs.update().filter_by(id=job_id).values(status="running", attempts=jobs.c.attempts + 1)
            )
        return job_id

    def begin(self, job_id: str, chains: Sequence[Sequence[int]] = ()) -> None:
        """Marks a queued job as running, and hands out its chains of rows."""
        with self._database.record() as connection:
            begun = connection.execute(jobs.update().filter_by(id=job_id, status="queued").values(status="running"))
            if begun.rowcount and chains:
                self._database.defer(connection, [Task("answer_rows", self._about(job_id, rows=c)) for c in chains])

    def postpone(self, job_id: str, delay_s: float) -> None:
        with self._database.record() as connection:
            self._database.defer(connection, [self._splitting(job_id)._replace(delay_s=delay_s)])

    def put_back(self, job_id: str) -> None:
        """After an orderly stop."""
        with self._database.record() as connection:
            connection.execute(
                jobs.update().where(_UNFINISHED).filter_by(id=job_id).values(status="queued", attempts=0)
            )

    def restart(self, job_id: str) -> None:
        """Opens every row of a finished questionnaire again."""
        with self._database.record() as connection:
            finished = jobs.update().where(self._mine, ~_UNFINISHED).filter_by(id=job_id)
            if connection.execute(finished.values(status="queued", done=0, attempts=0, error=None)).rowcount:
                connection.execute(job_rows.update().filter_by(job_id=job_id).values(is_settled=False))
                self._database.defer(connection, [self._splitting(job_id)])

    def settle_file(self, job_id: str, position: int, report: IngestReport, error: str | None = None) -> None:
        """With an `error`, the job fails once its other files are read."""
        settle = job_files.update().filter_by(job_id=job_id, position=position, report=None)
        with self._database.record() as connection:
            job = _locked(connection, job_id)
            if job and connection.execute(settle.values(report=report.model_dump(mode="json"), data=b"")).rowcount:
                _count_one(connection, job, error=job.error or error)

    def settle_row(self, job_id: str, position: int, outcome: Settlement, revision: str | None = None) -> None:
        """The row stays open if a document that it quotes was removed after `revision`, as that may be a purge."""
        answer = outcome.answer
        settle = job_rows.update().filter_by(job_id=job_id, position=position, is_settled=False)
        settle = settle.values(answer_id=answer and answer.id, error=outcome.error, is_settled=True)
        with self._database.record() as connection:
            last_purge(connection, self._collection)  # its lock comes first, as in a purge
            if answer and revision and self._lost_a_source(connection, answer, revision):
                return
            if (job := _locked(connection, job_id)) and connection.execute(settle).rowcount:
                if answer and not connection.scalar(sa.select(sa.exists().where(history.c.id == answer.id))):
                    file_answer(connection, self._collection, answer, kind="row", thread=answer.id, row_key=outcome.key)
                    self._database.on_answer("row", answer)
                _count_one(connection, job)

    def waiting_names(self) -> set[str]:
        query = sa.select(job_files.c.name).join(jobs).where(self._mine, job_files.c.report.is_(None))
        with self._database.read() as connection:
            return set(connection.scalars(query))

    def withdraw(self, names: Collection[str]) -> None:
        """So that a removed document does not come back with an upload that was waiting."""
        query = sa.select(*job_files.c["job_id", "position", "name"]).join(jobs)
        with self._database.read() as connection:
            waiting = connection.execute(query.where(self._mine, job_files.c.report.is_(None))).all()
        for job_id, position, name in (file for file in waiting if file.name in names):
            self.settle_file(job_id, position, IngestReport(skipped=[Skipped(name, "removed before it was read")]))

    def withdraw_copies(self, versions: Collection[str]) -> None:
        """The waiting files that have these contents, whatever their names."""
        query = sa.select(*job_files.c["name", "data"]).join(jobs).where(self._mine, job_files.c.report.is_(None))
        with self._database.read() as connection:
            waiting = connection.execute(query.execution_options(yield_per=1))
            names = {file.name for file in waiting if hashlib.sha256(file.data).hexdigest() in versions}
        self.withdraw(names)

    def failed_rows(self, job_id: str) -> int:
        query = sa.select(sa.func.count(job_rows.c.error)).filter_by(job_id=job_id)
        with self._database.read() as connection:
            return connection.execute(query).scalar_one()

    def end(self, job_id: str, error: str | None = None) -> None:
        """Without waiting for its open pieces."""
        with self._database.record() as connection:
            if job := _locked(connection, job_id):
                _end(connection, job, error)

    def delete(self, job_id: str) -> None:
        with self._database.record() as connection:
            drop_edits(connection, sa.select(job_rows.c.edit_id).filter_by(job_id=job_id))
            name = connection.scalar(jobs.delete().where(self._mine).filter_by(id=job_id).returning(jobs.c.name))
            if name is None:
                raise self._missing()
            if self.kind == "questionnaire":
                record(connection, self._collection, "deleted the questionnaire", [name])

    def settled_rows(self, job_id: str, among: Sequence[int]) -> set[int]:
        query = sa.select(job_rows.c.position).filter_by(job_id=job_id, is_settled=True)
        with self._database.read() as connection:
            return set(connection.scalars(query.where(job_rows.c.position.in_(among))))

    def rows(self, job_id: str) -> JobRows:
        return JobRows(self._database, self._collection, job_id)

    def _lost_a_source(self, connection: sa.Connection, answer: Answer, revision: str) -> bool:
        quoted = sources_of(answer)
        held = (
            sa.select(documents.c.source).filter_by(collection=self._collection).where(documents.c.source.in_(quoted))
        )
        if quoted <= set(connection.scalars(held)):
            return False
        return bool(connection.scalar(sa.select(collections.c.revision).filter_by(name=self._collection)) != revision)

    def _about(self, job_id: str, **piece: object) -> dict[str, Any]:
        return {"collection": self._collection, "job_id": job_id, **piece}

    def _splitting(self, job_id: str) -> Task:
        return Task("split_questionnaire", self._about(job_id))

    def _row(self, job_id: str) -> sa.Row[Any]:
        with self._database.read() as connection:
            row = connection.execute(sa.select(jobs).where(self._mine).filter_by(id=job_id)).first()
        if row is None:
            raise self._missing()
        return row

    def _missing(self) -> NotFoundError:
        return NotFoundError(f"There is no such {self.kind}. It may have been deleted.")


def collections_at_work(database: Database) -> list[str]:
    with database.read() as connection:
        return [*connection.scalars(sa.select(jobs.c.collection).where(_UNFINISHED).distinct())]


def backlog(database: Database, collection: str | None) -> dict[str, int]:
    """By kind of job, the files or rows that are left. With no `collection`, in all of them."""
    query = sa.select(jobs.c.kind, sa.func.sum(jobs.c.total - jobs.c.done)).where(_UNFINISHED).group_by(jobs.c.kind)
    with database.read() as connection:
        rows = connection.execute(query.filter_by(collection=collection) if collection else query)
        return {kind: int(left) for kind, left in rows}


def _locked(connection: sa.Connection, job_id: str) -> sa.Row[Any] | None:
    """None if it has ended, or was deleted."""
    return connection.execute(sa.select(jobs).where(_UNFINISHED).filter_by(id=job_id).with_for_update()).first()


def _count_one(connection: sa.Connection, job: sa.Row[Any], error: str | None = None) -> None:
    connection.execute(jobs.update().filter_by(id=job.id).values(done=job.done + 1, error=error))
    if job.done + 1 < job.total:
        return
    errors = sa.select(job_rows.c.error).filter_by(job_id=job.id, is_settled=True).order_by(job_rows.c.position)
    rows = connection.scalars(errors).all()
    _end(connection, job, rows[0] if rows and all(rows) else error)


def _end(connection: sa.Connection, job: sa.Row[Any], error: str | None) -> None:
    """An upload's files go now, so that removing a document leaves no copy of it."""
    ending: dict[str, Any] = {"status": "failed" if error else "done", "error": error}
    if job.kind == "upload":
        gone = connection.execute(
            job_files.delete().filter_by(job_id=job.id).returning(*job_files.c["position", "report"])
        )
        reports = [row.report for row in sorted(gone, key=lambda row: row.position) if row.report]
        ending["report"] = {name: [each for one in reports for each in one[name]] for name in IngestReport.model_fields}
    connection.execute(jobs.update().filter_by(id=job.id).values(ending))


def _job(row: sa.Row[Any]) -> Upload:
    return Upload(**row._asdict())
