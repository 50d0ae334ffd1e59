"""All that is particular to PostgreSQL. It needs the extra `postgres`."""
