"""Keeps an answer that was under way during a purge from storing the text again."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from citewell.language.words import words
from citewell.store.approvals import SOURCE_MARK, key_of
from citewell.store.offsets import origins_in
from citewell.store.purging import PURGED
from citewell.store.purging.entries import wipe_entry
from citewell.store.purging.traces import Traces
from citewell.store.tables import approvals, collections, contents, documents, former, history

# For the time between an answer's steps, and for machines whose clocks differ.
_SLACK = timedelta(minutes=1)


def last_purge(connection: sa.Connection, collection: str) -> datetime | None:
    """It waits for a purge that is under way, and one that starts later waits for this transaction."""
    query = sa.select(collections.c.purged_at).filter_by(name=collection)
    return connection.scalars(query.with_for_update(read=True, key_share=True)).first()


def wipe_if_late(
    connection: sa.Connection, collection: str, answer: dict[str, Any], lesson: dict[str, Any] | None, thread: str
) -> bool:
    """Returns whether it drew on purged text."""
    if (purged_at := last_purge(connection, collection)) is None:
        return False
    origins = [*origins_in([answer, lesson])]
    versions = _still_purged(connection, collection, {origin["version"] for origin in origins})
    earlier = connection.scalars(sa.select(history.c.answer).filter_by(collection=collection, thread=thread)).all()
    # A client may follow up on its own copy of a purged answer.
    follows_purged = any(PURGED in (each["text"], each["interpreted_as"]) for each in earlier)
    started = datetime.now(UTC) - timedelta(milliseconds=sum(step["ms"] for step in answer["steps"])) - _SLACK
    if not (versions or follows_purged or purged_at > started):
        return False
    reused = {key_of(each["place"]["section"] or "") for each in origins if each["source"].endswith(SOURCE_MARK)}
    kept = sa.select(approvals.c.key).filter_by(collection=collection).where(approvals.c.key.in_(reused))
    typed = {word for each in (*earlier, answer) for word in words(each["question"])}
    traces = Traces(connection, collection, versions, approved=reused - set(connection.scalars(kept)), typed=typed)
    return wipe_entry(answer, lesson, traces, typed if follows_purged else None)


def _still_purged(connection: sa.Connection, collection: str, versions: Collection[str]) -> set[str]:
    """A purged file may have been ingested again."""
    held = sa.select(contents.c.hash).join(documents).where(documents.c.collection == collection)
    purged = sa.select(former.c.version).filter_by(collection=collection).where(former.c.purged_at.is_not(None))
    is_held = held.where(contents.c.hash == former.c.version).exists()
    return set(connection.scalars(purged.where(former.c.version.in_(versions), ~is_held)))
