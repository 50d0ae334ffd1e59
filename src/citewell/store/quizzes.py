"""The questions on a lesson. They are kept within its entry, so they go wherever that is copied, deleted or purged."""

from collections.abc import Callable
from datetime import date

import sqlalchemy as sa
from pydantic import BaseModel

from citewell.domain import Citation
from citewell.errors import NotFoundError
from citewell.store.database import Database
from citewell.store.history import field_of
from citewell.store.ownership import listed_in
from citewell.store.tables import PURGED, history


class Item(BaseModel):
    """`options` include the `answer`. A gap's `text` has `GAP` in its place. One that was missed is `due_on` a day."""

    text: str
    answer: str
    options: list[str] = []
    reason: str = ""
    citations: list[Citation] = []
    due_on: date | None = None


class Quizzes:
    def __init__(self, database: Database, collection: str) -> None:
        self._database, self._collection = database, collection

    @property
    def _lessons(self) -> sa.ColumnElement[bool]:
        return listed_in(self._collection) & (history.c.kind == "explain")

    def of(self, lesson_id: str) -> list[Item]:
        with self._database.read() as connection:
            query = sa.select(history.c.lesson["quiz"]).where(self._lessons, history.c.id == lesson_id)
            return [Item(**each) for each in connection.scalar(query) or ()]

    def change(self, lesson_id: str, changed: Callable[[list[Item]], list[Item]]) -> list[Item]:
        mine = self._lessons & (history.c.id == lesson_id)
        with self._database.write() as connection:
            if not (lesson := connection.scalar(sa.select(history.c.lesson).where(mine, field_of("text") != PURGED))):
                raise NotFoundError("That lesson was deleted or purged. Ask for it again.")
            items = changed([Item(**each) for each in lesson.get("quiz", ())])
            due_on = min((each.due_on.isoformat() for each in items if each.due_on), default=None)
            lesson |= {"quiz": [each.model_dump(mode="json") for each in items], "due_on": due_on}
            connection.execute(history.update().where(mine).values(lesson=lesson))
        return items

    def due(self, today: date) -> dict[str, list[Item]]:
        """The whole quiz of each lesson that has a question due, by the lesson's id."""
        due_on = history.c.lesson["due_on"].as_string()
        query = sa.select(history.c.id, history.c.lesson["quiz"]).where(self._lessons, due_on <= today.isoformat())
        with self._database.read() as connection:
            return {id: [Item(**each) for each in quiz] for id, quiz in connection.execute(query.order_by(due_on))}
