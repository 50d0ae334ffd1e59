"""Rows a second with one and with two one-thread workers; and a questionnaire during which workers are killed.

python benchmarks/workers.py DATA URL speed
python benchmarks/workers.py DATA URL kills
"""

import argparse
import os
import random
import sys
import tempfile
import time
import uuid
from collections import Counter
from contextlib import ExitStack, chdir
from pathlib import Path

from sets import load_set

from citewell.jobs.workspace import Workspace
from citewell.sheets.form import Overrides
from citewell.store.jobs import File

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from conftest import Worker

TIMED_ROWS, KILLED_ROWS, KILLS = 60, 200, 20
ONE_THREAD = "--threads", "1", "--concurrency", "1"


def wait(holds) -> None:
    while not holds():
        time.sleep(0.1)


def sent(workspace: Workspace, questions: list[str]) -> str:
    # A rate of its own, so that no answer of an earlier run is used again.
    file, rate = File("rows.txt", "\n".join(questions).encode()), 0.1 + random.random() / 1e6
    return workspace.upload_questionnaire(file, Overrides(), rate, closed_book=False).id


def speed(workspace: Workspace, questions: list[str]) -> None:
    rates, jobs = [], workspace.questionnaires.jobs
    with ExitStack() as stack:
        for _ in range(2):
            worker = stack.enter_context(Worker(*ONE_THREAD))
            wait(lambda worker=worker: "Worker ready" in worker.log.read_text())
            started, job = time.perf_counter(), sent(workspace, questions[:TIMED_ROWS])
            wait(lambda job=job: not jobs.is_unfinished(job))
            assert jobs.get(job).status == "done"
            rates.append(TIMED_ROWS / (time.perf_counter() - started))
    print(f"{rates[0]:.2f} and {rates[1]:.2f} rows a second, ratio {rates[1] / rates[0]:.2f}")


def kills(workspace: Workspace, questions: list[str]) -> None:
    draw, jobs, job = random.Random(0), workspace.questionnaires.jobs, sent(workspace, questions[:KILLED_ROWS])
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(*ONE_THREAD)) for _ in range(2)]
        for kill in range(KILLS):
            victim = workers[kill % 2]
            wait(lambda victim=victim: "Task done" in victim.log.read_text())
            time.sleep(draw.random())
            assert jobs.is_unfinished(job)
            victim.process.kill()
            workers.append(stack.enter_context(Worker(*ONE_THREAD)))
            workers[kill % 2] = workers[-1]
        wait(lambda: not jobs.is_unfinished(job))
    rows, asked = jobs.rows(job), Counter(entry.question for entry in workspace.history())
    freed = sum(log.read_text().count("Task freed") for log in Path().glob("*/log"))
    answered = sum(bool(row.answer_id) and not row.error for row in rows)
    print(f"{KILLS} kills freed {freed} tasks, and {answered} of {len(rows)} rows are answered.")
    print(f"The history has {asked.total()} entries, and at most {max(asked.values())} for a question.")


if __name__ == "__main__":
    parser, parts = argparse.ArgumentParser(description=__doc__), {"speed": speed, "kills": kills}
    parser.add_argument("data", type=lambda path: Path(path).absolute())
    parser.add_argument("url", help="a PostgreSQL database that no other worker uses")
    parser.add_argument("part", choices=parts)
    options = parser.parse_args()
    docs, rows = load_set("squad2", options.data)
    os.environ["CITEWELL_DATABASE_URL"] = options.url
    with tempfile.TemporaryDirectory() as folder, chdir(folder), Workspace(collection=uuid.uuid4().hex) as opened:
        opened.ingest(docs)
        parts[options.part](opened, list(dict.fromkeys(row["question"].strip() for row in rows)))
