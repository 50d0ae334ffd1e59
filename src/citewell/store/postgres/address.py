"""Reads CITEWELL_DATABASE_URL. No message repeats it, since it may hold a password."""

import re
from typing import Any, NamedTuple, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict

from citewell.errors import UsageError

_SEARCH_PATH = re.compile(r'(?:-c\s*|--)?search[_-]path="?([^\s,"\\]+)(?:\\.|\S)*')
# Keepalives notice a server that vanished without closing its connections.
_DEFAULTS = {
    "application_name": "citewell",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}


class Address(NamedTuple):
    """`arguments` are libpq's. The tables have a `schema` to themselves, so they never meet another program's."""

    arguments: dict[str, Any]
    schema: str
    shown: str

    @classmethod
    def of(cls, url: str) -> Self:
        try:
            given: dict[str, Any] = conninfo_to_dict(f"postgresql://{url.partition('://')[2]}")
        except psycopg.Error:
            given = {"host": "@"}
        host, port, name = (given.get(part, "") for part in ("host", "port", "dbname"))
        # Either is a sign that a part of the password was taken for the address.
        if "@" in host + name or not re.fullmatch(r"[\d,]*", port):
            raise UsageError(
                "CITEWELL_DATABASE_URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
                "with %40 for an @ in the password, %2F for a / and %25 for a %."
            )
        options = given.pop("options", "")
        schema = chosen[1].lower() if (chosen := _SEARCH_PATH.search(options)) else "citewell"
        if not re.fullmatch(r"[a-z_][a-z\d_]{0,62}", schema):
            raise UsageError("The search_path in CITEWELL_DATABASE_URL is no plain name. Use letters, digits and _.")
        # PgBouncer refuses a connection that has options, so each session sets its own search_path.
        if others := _SEARCH_PATH.sub("", options).strip():
            given["options"] = others
        arguments = _DEFAULTS | given | {"client_encoding": "UTF8"}
        return cls(arguments, schema, f"postgresql://{host}{port and ':'}{port}/{name}")
