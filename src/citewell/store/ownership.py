"""Whose entries of the history a person sees."""

import sqlalchemy as sa

from citewell.people import acting
from citewell.store.tables import EDIT, history


def listed_in(collection: str) -> sa.ColumnElement[bool]:
    """Their own and, for an editor, the questionnaires' rows. What no user asked is every administrator's."""
    person = acting()
    theirs = history.c.asker.in_([person.id, ""] if person.is_admin else [person.id])
    shared = history.c.kind.in_(["row", EDIT]) if person.may("editor", collection) else sa.false()
    return (history.c.collection == collection) & (theirs | shared)
