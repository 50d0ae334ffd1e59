"""Answers that were withdrawn or replaced, and a reviewer's evidence and acceptance."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("approvals", sa.Column("withdrawn_at", sa.DateTime(timezone=True)))
    op.add_column("approvals", sa.Column("withdrawn_by", sa.Text, nullable=False, server_default=""))
    op.add_column("approvals", sa.Column("replaced", sa.Text, nullable=False, server_default=""))
    op.add_column("job_rows", sa.Column("edit_id", sa.Text))
    op.add_column("job_rows", sa.Column("accepted", sa.Text))
