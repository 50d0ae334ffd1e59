"""Who changed what, and when. An entry names what was changed, and holds no answer and no quote."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from citewell.domain import Act, Activity
from citewell.people import acting
from citewell.store.database import Database
from citewell.store.tables import activity
from citewell.unicode import well_formed

# In place of a collection, for what concerns the store as a whole.
WHOLE_STORE = ""

# The web app saves at each pause in typing.
_ONE_EDIT = timedelta(minutes=2)


def record(connection: sa.Connection, collection: str, act: Act, subjects: Iterable[str]) -> None:
    """In the transaction that does it, so that neither is stored without the other."""
    deed = {"collection": collection, "at": datetime.now(UTC), "person": acting().name, "act": act}
    if rows := [deed | {"subject": well_formed(subject)} for subject in subjects]:
        connection.execute(activity.insert(), rows)


def record_edit(connection: sa.Connection, collection: str, subject: str) -> None:
    """It takes the place of the same person's edit of a moment ago, if nobody has touched the row since."""
    recent = sa.select(activity).filter_by(collection=collection, subject=subject)
    recent = recent.where(activity.c.at > datetime.now(UTC) - _ONE_EDIT).order_by(activity.c.position.desc())
    if (last := connection.execute(recent.limit(1)).first()) and (last.person, last.act) == (acting().name, "edited"):
        connection.execute(activity.delete().filter_by(position=last.position))
    record(connection, collection, "edited", [subject])


def recent_activity(database: Database, collection: str, limit: int | None, offset: int = 0) -> list[Activity]:
    """Newest first. An administrator also gets what was done to users and to whole collections."""
    places = [collection, WHOLE_STORE] if acting().is_admin else [collection]
    query = sa.select(*activity.c[*Activity.model_fields]).where(activity.c.collection.in_(places))
    with database.read() as connection:
        rows = connection.execute(query.order_by(activity.c.position.desc()).limit(limit).offset(offset))
        return [Activity(**row._asdict()) for row in rows]
