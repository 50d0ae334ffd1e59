"""The labels that one collection was calibrated on. Each set of models has its own."""

from collections.abc import Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from citewell.store.database import Database
from citewell.store.tables import calibrations

Labels = Sequence[Sequence[tuple[float, bool]]]


class Calibrations:
    def __init__(self, database: Database, collection: str, setup: str) -> None:
        self._database = database
        self._key = {"collection": collection, "setup": setup}
        self._in_collection = calibrations.c.collection == collection
        self._mine = self._in_collection & (calibrations.c.setup == setup)

    def stamp(self) -> tuple[str | None, bool]:
        """When these models were calibrated, if they were, and whether any others were."""
        query = sa.select(*calibrations.c["setup", "fitted_at"]).where(self._in_collection)
        with self._database.read() as connection:
            stamps = {setup: fitted_at.isoformat() for setup, fitted_at in connection.execute(query)}
        return stamps.pop(self._key["setup"], None), bool(stamps)

    def load(self) -> tuple[Labels, bool]:
        """The labels, and whether they are a random sample."""
        with self._database.read() as connection:
            row = connection.execute(sa.select(*calibrations.c["ladders", "is_random"]).where(self._mine)).first()
        return (row.ladders, row.is_random) if row else ([], False)

    def save(self, ladders: Labels, *, is_random: bool) -> None:
        row = {**self._key, "fitted_at": datetime.now(UTC), "is_random": is_random, "ladders": ladders}
        with self._database.write() as connection:
            connection.execute(calibrations.delete().where(self._mine))
            connection.execute(calibrations.insert().values(row))

    def forget(self) -> None:
        with self._database.write() as connection:
            connection.execute(calibrations.delete().where(self._in_collection))
