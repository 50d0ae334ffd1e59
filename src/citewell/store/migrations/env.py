"""Runs migrations inside the transaction that the store has opened."""

from alembic import context

given = context.config.attributes
context.configure(connection=given["connection"], version_table_schema=given["schema"], transactional_ddl=True)
context.run_migrations()
