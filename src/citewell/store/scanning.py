"""Goes through whole documents, for what no index of words can find."""

from collections.abc import Callable, Iterator

import sqlalchemy as sa

from citewell.store.index import Snapshot, StoredPassage
from citewell.store.tables import contents, documents, passages


def first_passages(snapshot: Snapshot, is_wanted: Callable[[str, str], bool]) -> Iterator[tuple[int, StoredPassage]]:
    """Of each document that is wanted by its name and its text, with the document's id."""
    connection = snapshot._connection
    listed = snapshot._documents.add_columns(*documents.c["source", "content_id"]).order_by(documents.c.source)
    text = sa.select(contents.c.text).where(contents.c.id == sa.bindparam("id"))
    for row in connection.execute(listed).all():
        if is_wanted(row.source, connection.scalars(text, {"id": row.content_id}).one()) and (
            first := passage_at(snapshot, row.id, 0)
        ):
            yield row.id, first


def passage_at(snapshot: Snapshot, document: int, offset: int) -> StoredPassage | None:
    """The first one that ends after an offset."""
    later = sa.select(passages.c.id).where(passages.c.document_id == document, passages.c.end_offset > offset)
    found = snapshot._connection.scalar(later.order_by(passages.c.chunk).limit(1))
    return None if found is None else snapshot.passage(found)
