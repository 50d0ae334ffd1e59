"""What is remembered of a folder, the versions that a purge must find, and what a newer reader made of a document."""

import os
from datetime import UTC

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _ingested_folders() -> list[dict[str, object]]:
    """A document's name is its path below the folder that was ingested."""
    columns = *map(sa.column, ("collection", "path", "source")), sa.column("ingested_at", sa.DateTime(timezone=True))
    latest = {}
    for row in op.get_bind().execute(sa.select(sa.table("documents", *columns)).order_by("ingested_at")):
        if os.path.isabs(row.path) and (root := row.path[: -len(row.source) - 1]):  # noqa: PTH117
            latest[row.collection, root] = row.ingested_at.replace(tzinfo=row.ingested_at.tzinfo or UTC).timestamp()
    empty = {"origin": "", "include": [], "exclude": [], "encoding": "", "identity": ""}
    return [{"collection": name, "path": root, "unrecorded_until": at, **empty} for (name, root), at in latest.items()]


def upgrade() -> None:
    op.add_column("collections", sa.Column("purged_at", sa.DateTime(timezone=True)))
    op.add_column("documents", sa.Column("failed_reader", sa.Text))
    op.add_column("approvals", sa.Column("is_misread", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("approvals", sa.Column("known", sa.Text, nullable=False, server_default=""))
    folders = op.create_table(
        "folders",
        sa.Column("collection", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("include", sa.JSON, nullable=False),
        sa.Column("exclude", sa.JSON, nullable=False),
        sa.Column("encoding", sa.Text, nullable=False),
        sa.Column("identity", sa.Text, nullable=False),
        sa.Column("unrecorded_until", sa.Float, nullable=False, server_default="0"),
    )
    op.bulk_insert(folders, _ingested_folders())
    op.create_table(
        "former",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("collection", sa.Text, nullable=False, index=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False, index=True),
        sa.Column("purged_at", sa.DateTime(timezone=True)),
    )
