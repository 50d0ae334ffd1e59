"""Users and their tokens, who asked and who decided, and where a remote document's original is."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "users",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("is_admin", sa.Boolean, nullable=False),
        sa.Column("roles", sa.JSON, nullable=False),
        sa.Column("signs_in", sa.Boolean, nullable=False),
        sa.Column("added_at", moment, nullable=False),
        sa.UniqueConstraint("key", name="uq_users_key"),
    )
    op.create_table(
        "tokens",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, sa.ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
        sa.Column("expires_at", moment),
    )
    op.create_table(
        "activity",
        sa.Column("position", sa.Integer().with_variant(sa.BigInteger(), "postgresql"), primary_key=True),
        sa.Column("collection", sa.Text, nullable=False, index=True),
        sa.Column("at", moment, nullable=False),
        sa.Column("person", sa.Text, nullable=False),
        sa.Column("act", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
    )
    op.add_column("history", sa.Column("asker", sa.Text, nullable=False, server_default=""))
    op.add_column("documents", sa.Column("url", sa.Text))
    op.add_column("approvals", sa.Column("approved_by", sa.Text, nullable=False, server_default="administrator"))
    op.add_column("approvals", sa.Column("withdrawer", sa.Text))
    for name in "edited_by", "accepted_by", "assignee":
        op.add_column("job_rows", sa.Column(name, sa.Text))
    for name in "edited_at", "accepted_at":
        op.add_column("job_rows", sa.Column(name, moment))
    op.execute("UPDATE approvals SET withdrawer = 'administrator' WHERE withdrawn_at IS NOT NULL")
    op.execute("UPDATE job_rows SET edited_by = 'administrator' WHERE CAST(edit AS TEXT) != 'null'")
    op.execute("UPDATE job_rows SET accepted_by = 'administrator' WHERE accepted IS NOT NULL")
