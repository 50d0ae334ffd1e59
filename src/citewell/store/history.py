"""The audit trail: every question with its steps and outcome, and its own copy of each quote."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from citewell.domain import Answer, HistoryEntry
from citewell.store.database import Database
from citewell.store.tables import history

_PURGED = "[purged]"


class History:
    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self._collection = collection

    def add(self, answer: Answer) -> None:
        row = {"id": answer.id, "collection": self._collection, "answer": answer.model_dump(mode="json")}
        with self._database.write() as connection:
            connection.execute(history.insert().values(**row, asked_at=datetime.now(UTC)))

    def entries(self, limit: int | None, *, all_collections: bool) -> list[HistoryEntry]:
        """Newest first."""
        query = sa.select(history).order_by(history.c.position.desc()).limit(limit)
        with self._database.read() as connection:
            rows = connection.execute(query if all_collections else query.filter_by(collection=self._collection))
            return [
                HistoryEntry(**row.answer, collection=row.collection, asked_at=row.asked_at.replace(tzinfo=UTC))
                for row in rows
            ]

    def quoted_sources(self) -> set[str]:
        return {source for entry in self.entries(None, all_collections=False) for source in _sources(entry)}

    def purge(self, sources: set[str]) -> None:
        """Wipe the text that came from these sources. Questions, decisions and outcomes stay."""
        with self._database.write() as connection:
            for row in connection.execute(sa.select(history).filter_by(collection=self._collection)).all():
                if sources & _sources(Answer(**row.answer)):
                    update = history.update().where(history.c.id == row.id)
                    connection.execute(update.values(answer=_wiped(row.answer, sources)))


def _sources(answer: Answer) -> set[str]:
    cited = {citation.source for claim in answer.claims for citation in claim.citations}
    return cited | {lead.source for lead in answer.leads}


def _wiped(answer: dict[str, Any], sources: set[str]) -> dict[str, Any]:
    for claim in answer["claims"]:
        for citation in claim["citations"]:
            if citation["source"] in sources:
                citation["quote"] = claim["text"] = answer["text"] = _PURGED
                citation["place"]["section"] = None
    for lead in answer["leads"]:
        if lead["source"] in sources:
            lead["text"], lead["place"]["section"] = _PURGED, None
    for step in answer["steps"]:
        # A rewrite borrows words from the passages, and so may a chat model's remark.
        if step["name"] == "rewrite" or (step["name"] == "check" and answer["usage"]["calls"]):
            step["detail"] = _PURGED
    return answer
