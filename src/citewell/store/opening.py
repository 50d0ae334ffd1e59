"""Opens the store that the settings name. Nothing connects until it is used."""

from pathlib import Path

from citewell.errors import UsageError, missing_extra
from citewell.settings import Settings
from citewell.store.database import Database
from citewell.store.sqlite.database import SqliteDatabase


def open_database(settings: Settings) -> Database:
    url = settings.database_url.get_secret_value().strip() if settings.database_url else ""
    scheme, _, rest = url.partition("://")
    kind = rest and scheme.lower().partition("+")[0]  # a driver's name, as SQLAlchemy writes it, changes nothing
    if not url:
        return SqliteDatabase(settings.home / "citewell.db")
    if kind == "sqlite" and rest.startswith("/") and rest.strip("/") not in ("", ":memory:"):
        return SqliteDatabase(Path(rest[1:]).expanduser().absolute())
    if kind not in ("postgres", "postgresql"):
        raise UsageError(
            "CITEWELL_DATABASE_URL names no store that citewell can use. "
            "Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE, or unset it to use the file in CITEWELL_HOME."
        )
    with missing_extra("postgres", "PostgreSQL"):
        from citewell.store.postgres.database import PostgresDatabase
    return PostgresDatabase(url)
