"""Seconds per row against a single `ask`, and 100 rows at once against one at a time.

python benchmarks/faq_speed.py DATA
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from questionnaire_sets import filled, load_questionnaire
from sets import indexed, load_set

from citewell import Citewell

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Loopback, grading, judging, sentences_in

CALL_S = 1
ROWS = 100


def local(data: Path) -> None:
    docs, rows = load_questionnaire("customer", data)
    with indexed(docs) as citewell:
        citewell.ask("How often are backups made?")
        started = time.perf_counter()
        filled(citewell, rows)
        per_row = (time.perf_counter() - started) / len(rows)
        started = time.perf_counter()
        for row in rows:
            citewell.ask(row["question"])
        per_ask = (time.perf_counter() - started) / len(rows)
    print(f"no chat model: {per_row:.2f} s a row, {per_ask:.2f} s an ask, ratio {per_row / per_ask:.2f}", flush=True)


def slowly(reply):
    return lambda data: time.sleep(CALL_S) or reply(data)


def first_sentence(data: dict) -> dict:
    name, text = next(iter(sentences_in(data).items()))
    return {"claims": [{"text": text.split("\n")[0], "sentences": [name]}]}


def hosted(data: Path, *, closed_book: bool) -> None:
    server = Loopback()
    server.script(Grading=slowly(grading()), Writing=slowly(first_sentence), Judging=slowly(judging()))
    server.script(Recall=slowly(lambda _: {"answer": "It is so."}), Assessment=slowly(lambda _: {"is_correct": True}))
    os.environ["OPENAI_BASE_URL"] = server.url + "/v1"
    docs, rows = load_set("everyday", data)
    seconds = {}
    with tempfile.TemporaryDirectory() as home, Citewell(home, model="openai") as citewell:
        citewell.ingest(docs)
        citewell.ask("How often are backups made?")
        (asked := Path(home, "in.json")).write_text(json.dumps([row["question"] for row in rows[:ROWS]]), "utf-8")
        for workers in None, 1:
            started = time.perf_counter()
            citewell.faq(asked, Path(home, "out.json"), closed_book, fresh=True, workers=workers)
            seconds[workers] = time.perf_counter() - started
    server.close()
    print(
        f"{'closed book' if closed_book else 'with documents'}: {seconds[None]:.0f} s, "
        f"one at a time {seconds[1]:.0f} s, {seconds[1] / seconds[None]:.1f} times faster",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=["local", "documents", "closed-book"])
    options = parser.parse_args()
    for name in options.only or ["local", "documents", "closed-book"]:
        if name == "local":
            local(options.data)
        else:
            hosted(options.data, closed_book=name == "closed-book")


if __name__ == "__main__":
    main()
