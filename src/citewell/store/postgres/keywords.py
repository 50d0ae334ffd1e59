"""BM25 over a GIN index, with the constants and the stemmer of SQLite's FTS5, so that both stores rank alike.

PostgreSQL's own ranking ignores how rare a word is, and reads every passage that has any of the words.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
import Stemmer

from citewell.language.words import words
from citewell.store.finder import Entry, indexed_text, query_words

_K1, _B = 1.2, 0.75
_LEAST_WEIGHT = 1e-6
# The most passages that are scored for a query's rare words, and again for its common ones together.
_CANDIDATES = 3000
_LONGEST_WORD = 100
_MOST_POSITIONS = 255
# Two counts that are kept among the words', under names that are no words.
_PASSAGES, _LENGTH = "#passages", "#length"
_ACCENTS = re.compile("[\u0300-\u036f]")

_RANKED = """
SELECT passage FROM ({candidates}) candidate, LATERAL (
    SELECT sum(
        (CAST(:weights AS float8[]))[array_position(CAST(:words AS text[]), lexeme)]
        * cardinality(positions) / (cardinality(positions) + :flat + :per_word * length)
    ) AS score FROM unnest(asked)
) scored ORDER BY score DESC, passage LIMIT :limit
"""


class Keywords:
    def __init__(self, tag: str) -> None:
        self.tables = self._words, self._counts = f"words_{tag}", f"counts_{tag}"

    def create(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(
            f"CREATE TABLE {self._words} (passage bigint NOT NULL, document integer NOT NULL, length integer NOT NULL,"
            " words tsvector NOT NULL)"
        )
        connection.exec_driver_sql(f'CREATE TABLE {self._counts} (word text COLLATE "C" PRIMARY KEY, count bigint)')

    def index(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(f"CREATE INDEX ON {self._words} (document)")
        connection.exec_driver_sql(f"CREATE INDEX ON {self._words} USING gin (words)")
        connection.exec_driver_sql(f"ANALYZE {self._words}, {self._counts}")

    def add(self, connection: sa.Connection, entries: Sequence[Entry]) -> None:
        bags = [Counter(_stems(indexed_text(entry.text))) for entry in entries]
        driver: Any = connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(f"COPY {self._words} FROM STDIN") as copy:
            for entry, bag in zip(entries, bags, strict=True):
                vector = " ".join(f"'{word}':{_positions(count)}" for word, count in bag.items())
                copy.write_row([entry.passage, entry.document, bag.total(), vector])
        self._recount(connection, [(bag, bag.total()) for bag in bags], 1)

    def drop(self, connection: sa.Connection, document: int) -> None:
        delete = f"DELETE FROM {self._words} WHERE document = :document RETURNING tsvector_to_array(words), length"
        gone = connection.execute(sa.text(delete), {"document": document})
        changed = self._recount(connection, [(row[0], row[1]) for row in gone], -1)
        connection.execute(sa.text(f"DELETE FROM {self._counts} WHERE word = ANY(:w) AND count = 0"), {"w": changed})

    def count(self, connection: sa.Connection) -> int:
        return self._counts_of(connection, [_PASSAGES]).get(_PASSAGES, 0)

    def search(self, connection: sa.Connection, chosen: list[int] | None, query: str, limit: int) -> Sequence[int]:
        asked = Counter(_stems(" ".join(query_words(query))))
        counts = self._counts_of(connection, [*asked, _PASSAGES, _LENGTH])
        total, length = counts.pop(_PASSAGES, 0), counts.pop(_LENGTH, 0)
        if not counts:
            return []
        among = " AND document = ANY(:chosen)" if chosen else ""
        values: dict[str, Any] = {"chosen": chosen, "limit": limit, "words": [*counts]}
        searched = total
        if chosen:
            size = f"SELECT count(*) FROM {self._words} WHERE document = ANY(:chosen)"
            searched = connection.execute(sa.text(size), values).scalar_one()
        matches = _matches(counts, total, searched)
        candidates = " UNION ALL ".join(
            "(SELECT passage, length, ts_filter(setweight(words, 'A', CAST(:words AS text[])), '{a}') AS asked"
            f" FROM {self._words} WHERE words @@ CAST(:{name} AS tsquery){among} LIMIT {2 * _CANDIDATES})"
            for name in matches
        )
        weights = [asked[w] * max(math.log((total - n + 0.5) / (n + 0.5)), _LEAST_WEIGHT) for w, n in counts.items()]
        values |= {**matches, "weights": weights, "flat": _K1 * (1 - _B), "per_word": _K1 * _B * total / length}
        # With a limit, the planner would read the table in the hope of early matches.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        found = connection.scalars(sa.text(_RANKED.format(candidates=candidates)), values).all()
        connection.exec_driver_sql("SET LOCAL enable_seqscan TO DEFAULT")
        return found

    def _counts_of(self, connection: sa.Connection, wanted: list[str]) -> dict[str, int]:
        query = sa.text(f"SELECT word, count FROM {self._counts} WHERE word = ANY(:words) ORDER BY count, word")
        return {word: count for word, count in connection.execute(query, {"words": wanted})}  # noqa: C416

    def _recount(self, connection: sa.Connection, passages: list[tuple[Iterable[str], int]], sign: int) -> list[str]:
        counts = Counter(word for held, _ in passages for word in held)
        counts.update({_PASSAGES: len(passages), _LENGTH: sum(length for _, length in passages)})
        upsert = (
            f"INSERT INTO {self._counts} AS kept SELECT * FROM unnest(CAST(:words AS text[]), CAST(:counts AS int8[]))"
            " ON CONFLICT (word) DO UPDATE SET count = kept.count + excluded.count"
        )
        connection.execute(sa.text(upsert), {"words": [*counts], "counts": [sign * n for n in counts.values()]})
        return [*counts]


def _matches(counts: dict[str, int], total: int, searched: int) -> dict[str, str]:
    """Queries that find a bounded number of passages: any of the rare words, or else the next rarest all together.

    `counts` has the rarest first.
    """
    share, rare, common = searched / total, list[str](), list[str]()
    found, together = 0.0, float(searched)
    for word, count in counts.items():
        found += count * share
        if found <= _CANDIDATES or searched <= 2 * _CANDIDATES:
            rare.append(f"'{word}'")
        elif together > _CANDIDATES / 10:
            common.append(f"'{word}'")
            together *= count / total
    queries = {"rare": " | ".join(rare), "common": common and " & ".join([*common, *(f"!{word}" for word in rare)])}
    return {name: query for name, query in queries.items() if query}


def _stems(text: str) -> list[str]:
    """Letters and digits only, so none needs escaping in a tsvector or a tsquery."""
    return [_stem(word) for word in words(_ACCENTS.sub("", unicodedata.normalize("NFD", text)))]


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    # A stemmer is cheap to make, and cannot be shared between threads.
    return str(Stemmer.Stemmer("porter", 0).stemWord(word[:_LONGEST_WORD])) if len(word) > 2 else word


@lru_cache(maxsize=_MOST_POSITIONS)
def _positions(count: int) -> str:
    """Only their number matters."""
    return ",".join(map(str, range(1, min(count, _MOST_POSITIONS) + 1)))
