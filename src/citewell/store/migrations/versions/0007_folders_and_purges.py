"""What is remembered of a folder, the versions that a purge must find, and what a newer reader made of a document."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("collections", sa.Column("purged_at", sa.DateTime(timezone=True)))
    op.add_column("documents", sa.Column("failed_reader", sa.Text))
    op.add_column("approvals", sa.Column("is_misread", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("approvals", sa.Column("known", sa.Text, nullable=False, server_default=""))
    op.create_table(
        "folders",
        sa.Column("collection", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("include", sa.JSON, nullable=False),
        sa.Column("exclude", sa.JSON, nullable=False),
        sa.Column("encoding", sa.Text, nullable=False),
        sa.Column("identity", sa.Text, nullable=False),
    )
    op.create_table(
        "former",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("collection", sa.Text, nullable=False, index=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False, index=True),
        sa.Column("purged_at", sa.DateTime(timezone=True)),
    )
