"""The audit trail: every question with its steps and outcome, and its own copy of each quote."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from citewell.domain import Answer, HistoryEntry
from citewell.store.database import Database
from citewell.store.tables import history

PURGED = "[purged]"


class History:
    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self._collection = collection

    def add(self, answer: Answer, row_key: str | None) -> None:
        row = {"id": answer.id, "collection": self._collection, "answer": answer.model_dump(mode="json")}
        with self._database.write() as connection:
            connection.execute(history.insert().values(**row, asked_at=datetime.now(UTC), row_key=row_key))

    def filed_under(self, row_key: str) -> Answer | None:
        query = sa.select(history.c.answer).filter_by(collection=self._collection, row_key=row_key)
        with self._database.read() as connection:
            answer = connection.scalar(query.order_by(history.c.position.desc()).limit(1))
        return answer and Answer(**answer)

    def answers_to(self, questions: Collection[str]) -> dict[str, list[HistoryEntry]]:
        """For each question that was asked: this collection's entries and then the others', newest first."""
        query = sa.select(history).where(history.c.answer["question"].as_string().in_(questions))
        order = history.c.collection != self._collection, history.c.position.desc()
        found = defaultdict(list)
        with self._database.read() as connection:
            for row in connection.execute(query.order_by(*order)):
                found[row.answer["question"]].append(_entry(row))
        return dict(found)

    def entries(self, limit: int | None, *, all_collections: bool) -> list[HistoryEntry]:
        """Newest first."""
        query = sa.select(history).order_by(history.c.position.desc()).limit(limit)
        with self._database.read() as connection:
            rows = connection.execute(query if all_collections else query.filter_by(collection=self._collection))
            return [*map(_entry, rows)]

    def quoted_sources(self) -> set[str]:
        return {source for entry in self.entries(None, all_collections=False) for source in _sources(entry)}

    def purge(self, sources: set[str]) -> None:
        """Wipe the text that came from these sources. Questions, decisions and outcomes stay."""
        with self._database.write() as connection:
            for row in connection.execute(sa.select(history).filter_by(collection=self._collection)).all():
                if sources & _sources(Answer(**row.answer)):
                    update = history.update().where(history.c.id == row.id)
                    connection.execute(update.values(answer=_wiped(row.answer, sources), row_key=None))


def _entry(row: sa.Row[Any]) -> HistoryEntry:
    return HistoryEntry(**row.answer, collection=row.collection, asked_at=row.asked_at.replace(tzinfo=UTC))


def _sources(answer: Answer) -> set[str]:
    cited = {citation.source for claim in answer.claims for citation in claim.citations}
    return cited | {lead.source for lead in answer.leads}


def _wiped(answer: dict[str, Any], sources: set[str]) -> dict[str, Any]:
    answer["remarks"] = PURGED
    for claim in answer["claims"]:
        for citation in claim["citations"]:
            if citation["source"] in sources:
                citation["quote"] = claim["text"] = answer["text"] = PURGED
                citation["place"]["section"] = None
    for lead in answer["leads"]:
        if lead["source"] in sources:
            lead["text"], lead["place"]["section"] = PURGED, None
    for step in answer["steps"]:
        # A rewrite borrows words from the passages, and so may a chat model's remark.
        if step["name"] == "rewrite" or (step["name"] == "check" and answer["usage"]["calls"]):
            step["detail"] = PURGED
    return answer
