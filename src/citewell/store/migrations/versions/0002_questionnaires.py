"""Approved answers, and the keys by which a questionnaire carries on."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("history", sa.Column("row_key", sa.Text))
    op.create_index("ix_history_row_key", "history", ["row_key"])
    op.create_table(
        "approvals",
        sa.Column("collection", sa.Text, sa.ForeignKey("collections.name"), primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("sheet", sa.Text),
        sa.Column("row", sa.Integer, nullable=False),
        sa.Column("answer_id", sa.Text),
        sa.Column("approved_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
