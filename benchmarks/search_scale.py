"""The first stage of a search in PostgreSQL, at 100,000 and at 1,000,000 synthetic passages in one database.

python benchmarks/search_scale.py DATA URL

The first run builds the indexes, and later runs use them again.
"""

import argparse
import random
import time
from pathlib import Path
from statistics import fmean

import sqlalchemy as sa
from large_stores import PASSAGES_IN_A_FILE, Filler
from pgvector import HalfVector
from scoring import read_rows

from citewell import Citewell
from citewell.store.finder import Entry, Scope

SIZES = 100_000, 1_000_000
QUERIES, BATCH, DEPTH = 50, 5000, 40
# The share of the documents that a search is narrowed to.
FILTERS = 1, 0.1, 0.02


def build(citewell: Citewell, filler: Filler, size: int) -> None:
    def batches():
        for first in range(0, size, BATCH):
            rows = zip(range(first, first + BATCH), filler.texts(BATCH), filler.vectors(BATCH), strict=True)
            yield [Entry(n, n // PASSAGES_IN_A_FILE, text, vector) for n, text, vector in rows]

    finder, started = citewell._engine.database.finder(f"synthetic {size}"), time.perf_counter()
    with citewell._engine.database.record() as connection:
        if not finder._vectors.size(connection):
            finder.rebuild(connection, batches())
            print(f"{size:,}: built in {time.perf_counter() - started:.0f} s", flush=True)
        total = "SELECT sum(pg_total_relation_size(to_regclass(name))) FROM unnest(CAST(:names AS text[])) name"
        for label, names in ("vectors", [finder._vectors.table]), ("keywords", [*finder._keywords.tables]):
            print(f"  {label}: {connection.scalar(sa.text(total), {'names': names}) / size:.0f} bytes a passage")


def measure(citewell: Citewell, size: int, queries: list[str]) -> float:
    finder, documents = citewell._engine.database.finder(f"synthetic {size}"), range(size // PASSAGES_IN_A_FILE)
    vectors, whole = citewell._engine.searcher.embed(queries), Scope("", sa.select(1), None)
    with citewell._engine.database.read() as connection:
        for share in FILTERS:
            chosen = random.Random(0).sample(documents, int(share * len(documents))) if share < 1 else None
            among, recalls = "WHERE document = ANY(:chosen)" if chosen else "", []
            exact = f"SELECT passage FROM {finder._vectors.table} {among} ORDER BY (vector <#> :vector) + 0 LIMIT 10"
            for vector in vectors:
                truth = connection.scalars(sa.text(exact), {"chosen": chosen, "vector": HalfVector(vector).to_text()})
                found = finder.by_vector(connection, whole._replace(chosen=chosen), vector, DEPTH)
                recalls.append(len(set(truth) & set(found[:10])) / 10)
            print(f"{size:,}, {share:.0%} of the documents: recall@10 {fmean(recalls):.3f}", flush=True)
        ms = {}
        for name, search, inputs in ("keywords", finder.by_keywords, queries), ("vectors", finder.by_vector, vectors):
            for _ in "warming", "timed":
                started = time.perf_counter()
                for each in inputs:
                    search(connection, whole, each, DEPTH)
                ms[name] = 1000 * (time.perf_counter() - started) / len(inputs)
    print(f"{size:,}: keywords {ms['keywords']:.1f} ms, vectors {ms['vectors']:.1f} ms", flush=True)
    return sum(ms.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("url", help="a PostgreSQL database to fill")
    options = parser.parse_args()
    queries = [row["text"] for row in read_rows(options.data / "scifact/queries.jsonl")][:QUERIES]
    with Citewell(database_url=options.url) as citewell:
        filler = Filler(options.data, citewell)
        for size in SIZES:
            build(citewell, filler, size)
        small, large = (measure(citewell, size, queries) for size in SIZES)
    print(f"ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
