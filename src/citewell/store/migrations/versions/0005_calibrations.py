"""Reviews of answers, and the labels that a collection's threshold is fitted on."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "reviews",
        sa.Column("collection", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("answer_id", sa.Text, nullable=False),
        sa.Column("is_right", sa.Boolean),
        sa.Column("correction", sa.Text, nullable=False),
        sa.Column("drawn", sa.Integer),
    )
    op.create_table(
        "calibrations",
        sa.Column("collection", sa.Text, primary_key=True),
        sa.Column("setup", sa.Text, primary_key=True),
        sa.Column("fitted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("is_random", sa.Boolean, nullable=False),
        sa.Column("ladders", sa.JSON, nullable=False),
    )
