"""SQLite beside PostgreSQL: the same questions on both, and a whole `ask` at 1,000 and at 100,000 passages.

python benchmarks/stores.py DATA URL answers --cache outputs.db
python benchmarks/stores.py DATA URL fill --home FOLDER
python benchmarks/stores.py DATA URL time --home FOLDER
"""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from large_stores import Filler
from scoring import summary
from sets import REPORTED, argument_parser, load_set

from citewell import Citewell

SIZES = 1000, 100_000
COMPARED, TIMED = 300, 40


def answers(data: Path, url: str, _: Path) -> None:
    for name in REPORTED:
        docs, rows = load_set(name, data)
        rows = [row for row in rows if row.get("answerable", True) is not None][:COMPARED]
        texts = []
        for store, address in ("SQLite", ""), ("PostgreSQL", url):
            with tempfile.TemporaryDirectory() as home, Citewell(home, name, database_url=address) as citewell:
                citewell.ingest(docs)
                summary(f"{name}, {store}", results := [(row, citewell.ask(row["question"])) for row in rows])
            texts.append([answer.text for _, answer in results])
        print(f"  the same text for {sum(one == other for one, other in zip(*texts, strict=True))} of {len(rows)}")


def fill(data: Path, url: str, home: Path) -> None:
    """The SQuAD articles, and filler up to each size. Each has its own SQLite file, and so its own keywords."""
    for size in SIZES:
        with Citewell(home / str(size), str(size)) as own, Citewell(database_url=url) as shared:
            own.ingest(load_set("squad2", data).docs)
            Filler(data, own).store(own, size - sum(document.passages for document in own.documents()))
            started = time.perf_counter()
            export = own.export_to(home / f"{size}.citewell")
            exported = time.perf_counter()
            shared.import_from(export.path, replace=True)
            seconds = f"{exported - started:.0f} s to export, {time.perf_counter() - exported:.0f} s to import"
            print(f"{export.passages} passages: {seconds}", flush=True)


def timed(data: Path, url: str, home: Path) -> None:
    first, *questions = (row["question"] for row in load_set("squad2", data).rows[: TIMED + 1])
    with ExitStack() as stack:
        stores = {
            (store, size): stack.enter_context(Citewell(home / str(size), str(size), database_url=address))
            for store, address in (("SQLite", ""), ("PostgreSQL", url))
            for size in SIZES
        }
        seconds = {key: [] for key in stores}
        for question in first, *questions:
            for key, citewell in stores.items():  # in turn, so that a change of the machine's pace meets all alike
                started = time.perf_counter()
                citewell.ask(question)
                seconds[key].append(time.perf_counter() - started)
    for store in "SQLite", "PostgreSQL":
        small, large = (fmean(seconds[store, size][1:]) for size in SIZES)
        print(f"{store}: {small:.3f} s and {large:.3f} s, ratio {large / small:.2f}")


if __name__ == "__main__":
    parser, parts = argument_parser(__doc__), {"answers": answers, "fill": fill, "time": timed}
    parser.add_argument("url", help="a PostgreSQL database to fill")
    parser.add_argument("part", choices=parts)
    parser.add_argument("--home", type=Path, default=Path("outputs/stores"))
    options = parser.parse_args()
    parts[options.part](options.data, options.url, options.home)
