"""What people made of one collection's answers, and the random sample that they are asked to review."""

import random
from collections.abc import Collection

import sqlalchemy as sa

from citewell.domain import AnswerReview, HistoryEntry
from citewell.errors import UsageError
from citewell.people import acting
from citewell.store.approvals import key_of
from citewell.store.database import Database
from citewell.store.history import field_of
from citewell.store.ownership import listed_in
from citewell.store.purging import PURGED
from citewell.store.tables import history, reviews


class Reviews:
    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self._collection = collection
        self._mine = reviews.c.collection == collection

    def put(self, entry: HistoryEntry, is_right: bool | None, correction: str) -> None:
        """A question has one review, the latest. None takes it back."""
        key = key_of(entry.interpreted_as or entry.question)
        values = {"answer_id": entry.id, "is_right": is_right, "correction": correction}
        with self._database.write() as connection:
            now = connection.execute(
                sa.select(field_of("text"), field_of("interpreted_as")).where(history.c.id == entry.id)
            )
            if PURGED in (now.first() or ()):
                raise UsageError("That answer was purged, so it cannot be reviewed. Ask the question again.")
            if not connection.execute(reviews.update().where(self._mine, reviews.c.key == key).values(values)).rowcount:
                connection.execute(reviews.insert().values(collection=self._collection, key=key, **values))

    def all(self, answer_ids: Collection[str] | None = None) -> list[AnswerReview]:
        """The sample in the order of its draw, then the other reviews."""
        query = sa.select(reviews).where(self._mine, reviews.c.drawn.is_not(None) | reviews.c.is_right.is_not(None))
        query = query if answer_ids is None else query.where(reviews.c.answer_id.in_(answer_ids))
        if not acting().is_admin:
            query = query.where(reviews.c.answer_id.in_(sa.select(history.c.id).where(listed_in(self._collection))))
        with self._database.read() as connection:
            return [
                AnswerReview(
                    answer_id=row.answer_id,
                    right=row.is_right,
                    correction=row.correction,
                    in_sample=row.drawn is not None,
                )
                for row in connection.execute(query.order_by(reviews.c.drawn.nulls_last(), reviews.c.key))
            ]

    def draw(self, size: int) -> None:
        """Fills the sample up to `size`, from the distinct questions that were put to the documents."""
        asked = sa.func.coalesce(field_of("interpreted_as"), field_of("question"))
        query = sa.select(asked, history.c.id).where(history.c.collection == self._collection)
        query = query.where(history.c.kind.in_(["ask", "row"]), field_of("basis") == "documents")
        query = query.where(field_of("text") != PURGED, asked != PURGED)
        with self._database.write() as connection:
            latest = {key_of(question): id for question, id in connection.execute(query.order_by(history.c.position))}
            known = {row.key: row for row in connection.execute(sa.select(reviews).where(self._mine))}
            drawn = {key for key, row in known.items() if row.drawn is not None}
            rest = sorted(latest.keys() - drawn)
            first = max((known[key].drawn + 1 for key in drawn), default=0)  # a purge may have left gaps
            for place, key in enumerate(random.sample(rest, min(max(size - len(drawn), 0), len(rest))), first):
                row = {"collection": self._collection, "key": key, "answer_id": latest[key], "correction": ""}
                row |= known[key]._asdict() if key in known and known[key].is_right is not None else {}
                connection.execute(reviews.delete().where(self._mine, reviews.c.key == key))
                connection.execute(reviews.insert().values(row | {"drawn": place}))

    def forget_sample(self) -> None:
        with self._database.write() as connection:
            connection.execute(reviews.update().where(self._mine).values(drawn=None))
