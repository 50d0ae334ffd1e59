"""All that is particular to SQLite: connections, full-text search and wiping."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from citewell.english import content_words, words
from citewell.store.tables import passages

_WAIT_FOR_WRITER_S = 120
_MAX_QUERY_TERMS = 64
# Scripts without spaces between words are indexed as overlapping pairs of characters.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")

keywords = sa.table("keywords", sa.column("rowid"), sa.column("body"))


def open_engine(path: Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, connect_args={"timeout": _WAIT_FOR_WRITER_S}, max_overflow=-1)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.isolation_level = None
        connection.create_function("casefold", 1, str.casefold, deterministic=True)
        for pragma in "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON":
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A writer takes the lock at once: SQLite fails, rather than waits, when a reader turns writer.
        mode = connection.get_execution_options().get("mode", "DEFERRED")
        if mode != "NONE":
            connection.exec_driver_sql(f"BEGIN {mode}")

    return engine


def enable_concurrent_readers(connection: sa.Connection) -> None:
    connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def folded(text: sa.ColumnElement[str]) -> sa.ColumnElement[str]:
    """SQLite's own lower() knows only ASCII."""
    return sa.func.casefold(text, type_=sa.Text)


def index_keywords(connection: sa.Connection, bodies: Iterable[tuple[int, str]]) -> None:
    rows = [{"rowid": passage_id, "body": _paired(body, singles=True)} for passage_id, body in bodies]
    connection.execute(keywords.insert(), rows)


def search_keywords(connection: sa.Connection, query: str, documents: sa.Select[Any], limit: int) -> Sequence[int]:
    """Passage ids by BM25. Each term is quoted, so nothing in a query is FTS5 syntax."""
    query = _paired(query, singles=False)
    terms = list(dict.fromkeys(content_words(query) or words(query)))[:_MAX_QUERY_TERMS]
    if not terms:
        return []
    statement = (
        sa.select(passages.c.id)
        .select_from(keywords.join(passages, passages.c.id == keywords.c.rowid))
        .where(keywords.c.body.match(" OR ".join(f'"{term}"' for term in terms)))
        # The addition keeps the planner from running the match once for each passage.
        .where((passages.c.document_id + 0).in_(documents))
        .order_by(sa.text("bm25(keywords)"))
        .limit(limit)
    )
    return connection.scalars(statement).all()


def wipe_deleted_text(connection: sa.Connection) -> bool:
    """Clear what the keyword index and the write-ahead log still hold. False if a reader was in the way."""
    connection.exec_driver_sql("INSERT INTO keywords(keywords) VALUES ('optimize')")
    return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]


def find_damage(connection: sa.Connection) -> str | None:
    verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
    return None if verdict == "ok" else str(verdict)


def _paired(text: str, *, singles: bool) -> str:
    def pairs(run: re.Match[str]) -> str:
        found = [run[0][index : index + 2] for index in range(len(run[0]) - 1)]
        return f" {' '.join(found + list(run[0]) if singles or not found else found)} "

    return _UNSPACED.sub(pairs, unicodedata.normalize("NFKC", text))
