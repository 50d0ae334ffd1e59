"""Jobs that are done piece by piece and, in PostgreSQL, their queue."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_SORTED_BY_CODE_POINT = {
    "terms": ["key", "phrase"],
    "documents": ["source"],
    "approvals": ["source"],
    "reviews": ["key"],
    "unread": ["source"],
    "collections": ["name"],
}


def upgrade() -> None:
    op.add_column("job_files", sa.Column("report", sa.JSON))
    op.add_column("job_rows", sa.Column("is_settled", sa.Boolean, nullable=False, server_default=sa.false()))
    if op.get_bind().dialect.name == "postgresql":
        _fit_postgresql()


def _fit_postgresql() -> None:
    from procrastinate.schema import SchemaManager

    for table, columns in _SORTED_BY_CODE_POINT.items():
        for column in columns:
            op.alter_column(table, column, type_=sa.Text(collation="C"))
    # SQLite's integers have 64 bits already.
    for table, column in ("history", "position"), ("passages", "id"):
        op.alter_column(table, column, type_=sa.BigInteger)
        op.execute(f"ALTER SEQUENCE {table}_{column}_seq AS bigint")
    op.get_bind().execution_options(no_parameters=True).exec_driver_sql(SchemaManager.get_schema())
