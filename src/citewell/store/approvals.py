"""The answers that people approved for one collection. A question has one, the latest, which may be withdrawn."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any

import numpy as np
import sqlalchemy as sa

from citewell.domain import Act, Answer, Citation, DocumentInfo, Place, Result
from citewell.errors import StoreError
from citewell.language.words import counted, words
from citewell.models.runtime import Embed, Floats
from citewell.people import acting
from citewell.store.activity import record
from citewell.store.database import Database
from citewell.store.ownership import listed_in
from citewell.store.shelf import as_blob, renew_revision
from citewell.store.tables import PURGED, approvals, history, job_rows, jobs

SOURCE_MARK = " (approved)"


@dataclass(frozen=True)
class Approval:
    """`citations` are the quotes that it rested on when citewell wrote it. `known` is from `known_now`.

    `withdrawer` is a person, where `withdrawn_by` is the act on a questionnaire's row that withdrew it.
    """

    question: str
    answer: str
    source: str
    path: str
    sheet: str | None
    row: int
    answer_id: str | None
    approved_at: datetime
    known: str = ""
    is_misread: bool = False
    withdrawn_at: datetime | None = None
    withdrawn_by: str = ""
    replaced: str = ""
    approved_by: str = field(default_factory=lambda: acting().name)
    withdrawer: str | None = None
    citations: Sequence[Citation] = field(default=(), compare=False)

    @property
    def is_in_force(self) -> bool:
        return not (self.withdrawn_at or self.is_misread)

    @property
    def decided_at(self) -> datetime:
        return self.withdrawn_at or self.approved_at

    def turns_down(self, answer: str) -> bool:
        """Whether this question had that answer, and it was withdrawn or replaced."""
        return digest_of(answer) in [*self.replaced.split(), *[digest_of(self.answer)] * bool(self.withdrawn_at)]

    def came_from(self, path: str) -> bool:
        """Whether an answer that it turns down was approved from that file."""
        return not self.is_in_force if path == self.path else digest_of(path) in self.replaced.split()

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


class Use(Result):
    """A question that an approved answer served, with its wording then, and any questionnaire that asked it."""

    question: str
    answer: str
    asked_at: datetime
    questionnaire_id: str | None
    questionnaire: str | None


_COLUMNS = [each.name for each in fields(Approval) if each.name != "citations"]


def digest_of(text: str) -> str:
    return hashlib.blake2b(key_of(text).encode(errors="replace"), digest_size=8).hexdigest()


def key_of(question: str) -> str:
    """Signs stay, since "C++" is not "C#" and "> 5" is not "< 5"."""
    return " ".join([*words(question), *(sign for sign in question if sign in "+#<>=%$€£")])


class Approvals:
    def __init__(self, database: Database, collection: str, embedder: str) -> None:
        self._database = database
        self.collection = collection
        self._embedder = embedder
        self._mine = approvals.c.collection == collection
        self._standing = self._mine & approvals.c.withdrawn_at.is_(None)
        self._in_force = self._standing & ~approvals.c.is_misread

    def put(self, entries: Sequence[Approval], vectors: Floats) -> None:
        rows: dict[str, dict[str, Any]] = {
            key_of(entry.question): {name: getattr(entry, name) for name in _COLUMNS} | {"vector": as_blob(vector)}
            for entry, vector in zip(entries, vectors, strict=True)
        }
        with self._database.write() as connection:
            renew_revision(connection, self.collection, self._embedder)
            behind = sa.exists().where(history.c.id.in_({entry.answer_id for entry in entries}))
            if connection.scalar(sa.select(behind.where(history.c.answer["text"].as_string() == PURGED))):
                raise StoreError("A document behind these answers was purged just now. Nothing was approved.")
            gone = approvals.delete().where(self._mine, approvals.c.key.in_(rows))
            for old in connection.execute(gone.returning(*approvals.c["key", "answer", "path", "replaced"])).all():
                before = {*old.replaced.split(), digest_of(old.answer), digest_of(old.path)}
                rows[old.key]["replaced"] = " ".join(sorted(before - {digest_of(rows[old.key]["answer"])}))
            new = [row | {"collection": self.collection, "key": key} for key, row in rows.items()]
            connection.execute(approvals.insert(), new)
            record(connection, self.collection, "approved", [row["question"] for row in new])

    def to_question(self, question: str) -> Approval | None:
        return next(iter(self._load(self._in_force & (approvals.c.key == key_of(question)))), None)

    def decisions(self) -> dict[str, Approval]:
        """The withdrawn ones too, without their quotes, by the key of their question."""
        with self._database.read() as connection:
            rows = connection.execute(sa.select(approvals.c.key, *approvals.c[*_COLUMNS]).where(self._mine))
            return {row.key: Approval(*row[1:]) for row in rows}

    def all(self, *, withdrawn_too: bool = False) -> list[Approval]:
        return self._load(self._mine if withdrawn_too else self._in_force)

    def nearest(self, question: str, embed: Embed, limit: int) -> list[tuple[Approval, float]]:
        """With their cosines, and as many withdrawn ones. While nothing is approved, nothing is embedded."""
        with self._database.read() as connection:
            query = sa.select(*approvals.c["key", "vector", "withdrawn_at"]).where(self._mine, ~approvals.c.is_misread)
            rows = connection.execute(query).all()
        if all(row.withdrawn_at for row in rows):
            return []
        vector = embed([question])[0]
        cosines = {row.key: float(np.frombuffer(row.vector, "<f4") @ vector) for row in rows}
        rows = sorted(rows, key=lambda row: -cosines[row.key])
        standing, withdrawn = ([row.key for row in rows if bool(row.withdrawn_at) == it] for it in (False, True))
        best = self._load(self._mine & approvals.c.key.in_(standing[:limit] + withdrawn[:limit]))
        return [(approval, cosines[key_of(approval.question)]) for approval in best]

    def uses(self) -> dict[str, list[Use]]:
        """Those that the acting person may see, newest first, by the key of the approved question."""
        query = sa.select(history.c.answer, history.c.asked_at, jobs.c.id, jobs.c.name).select_from(history)
        query = query.outerjoin(job_rows, job_rows.c.answer_id == history.c.id).outerjoin(jobs)
        is_reused = history.c.answer["basis"].as_string() == "approved"
        query = query.where(listed_in(self.collection), is_reused).order_by(history.c.position.desc())
        found: dict[str, list[Use]] = {}
        with self._database.read() as connection:
            for written, at, job_id, name in connection.execute(query):
                if cited := reused_in(answer := Answer(**written)):
                    where = {"questionnaire_id": job_id, "questionnaire": name}
                    use = Use(question=answer.question, answer=answer.text, asked_at=at, **where)
                    found.setdefault(origin_of(cited), []).append(use)
        return found

    def describe(self) -> list[DocumentInfo]:
        latest = sa.func.max(approvals.c.approved_at)
        counts = sa.func.count(), sa.func.count().filter(approvals.c.is_misread)
        query = sa.select(approvals.c.source, sa.func.max(approvals.c.path), *counts, latest).where(self._standing)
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

    def withdraw(self, question: str, by: str = "") -> None:
        withdrawal = {"withdrawn_at": datetime.now(UTC), "withdrawn_by": by, "withdrawer": acting().name}
        self._change(approvals.update().where(self._standing).values(withdrawal), "withdrew", question)

    def restore(self, question: str) -> None:
        withdrawn = approvals.update().where(self._mine, approvals.c.withdrawn_at.is_not(None))
        self._change(withdrawn.values(withdrawn_at=None, withdrawn_by="", withdrawer=None), "restored", question)

    def delete(self, question: str) -> None:
        self._change(approvals.delete().where(self._mine), "deleted the approved answer", question)

    def reembed(self, embed: Embed) -> None:
        with self._database.write() as connection:
            for key, question in connection.execute(sa.select(*approvals.c["key", "question"]).where(self._mine)).all():
                update = approvals.update().where(self._mine, approvals.c.key == key)
                connection.execute(update.values(vector=as_blob(embed([question])[0])))

    def _change(self, statement: Any, act: Act, question: str) -> None:
        with self._database.write() as connection:
            if connection.execute(statement.where(approvals.c.key == key_of(question))).rowcount:
                renew_revision(connection, self.collection, self._embedder)
                record(connection, self.collection, act, [question])

    def _load(self, wanted: sa.ColumnElement[bool]) -> list[Approval]:
        query = sa.select(*approvals.c[*_COLUMNS], history.c.answer).where(wanted)
        with self._database.read() as connection:
            rows = connection.execute(query.outerjoin(history, history.c.id == approvals.c.answer_id))
            return [Approval(*row, quotes_behind(written and Answer(**written))) for *row, written in rows]  # type: ignore[call-arg]


def reused_in(answer: Answer | None) -> Citation | None:
    """The approved answer that it gives. Its section is the question that was approved."""
    is_reused = answer and answer.basis == "approved" and answer.status == "answered"
    return answer.claims[-1].citations[-1] if answer and is_reused else None


def origin_of(reused: Citation) -> str:
    """The key of the question that an approved answer was approved for."""
    return key_of(reused.place.section or "")


def quotes_behind(answer: Answer | None) -> list[Citation]:
    """Those from the collection's documents."""
    if answer is None or answer.basis == "web":
        return []
    return [cited for claim in answer.claims for cited in claim.citations if not cited.source.endswith(SOURCE_MARK)]
