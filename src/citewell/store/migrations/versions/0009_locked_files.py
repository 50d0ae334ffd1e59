"""A file that waits for its password."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("unread", sa.Column("locked", sa.LargeBinary))
