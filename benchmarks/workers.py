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

from citewell.jobs.questionnaires import Choices
from citewell.jobs.workspace import Workspace
from citewell.sheets.form import Overrides
from citewell.store.jobs import File

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from conftest import Worker

WARMING_ROWS, TIMED_ROWS, KILLED_ROWS, KILLS = 8, 100, 200, 20
ONE_THREAD = "--threads", "1", "--concurrency", "1"


def wait(holds) -> None:
    while not holds():
        time.sleep(0.25)


def sent(workspace: Workspace, questions: list[str]) -> str:
    # A rate of its own, so that no answer of an earlier run is used again.
    file, rate = File("rows.txt", "\n".join(questions).encode()), 0.1 + random.random() / 1e6
    return workspace.upload_questionnaire(file, Overrides(), Choices(max_error=rate)).id


def core_seconds(workers: list[Worker]) -> float:
    fields = (Path(f"/proc/{worker.process.pid}/stat").read_text().rpartition(")")[2].split() for worker in workers)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def rows_a_second(workspace: Workspace, questions: list[str], count: int) -> float:
    def answer(rows: list[str]) -> None:
        job = sent(workspace, rows)
        wait(lambda: not workspace.questionnaires.jobs.is_unfinished(job))
        assert workspace.questionnaires.jobs.get(job).status == "done"

    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(*ONE_THREAD)) for _ in range(count)]
        wait(lambda: all("Worker ready" in worker.log.read_text() for worker in workers))
        answer(questions[-WARMING_ROWS:])
        started, spent = time.perf_counter(), core_seconds(workers)
        answer(questions[:TIMED_ROWS])
        seconds, spent = time.perf_counter() - started, core_seconds(workers) - spent
    cost = f"{spent / TIMED_ROWS:.2f} core-seconds a row, busy {spent / seconds / count:.0%} of the time"
    print(f"{count} at work: {TIMED_ROWS / seconds:.2f} rows a second, {cost}", flush=True)
    return TIMED_ROWS / seconds


def speed(workspace: Workspace, questions: list[str]) -> None:
    one, two = (rows_a_second(workspace, questions, count) for count in (1, 2))
    print(f"Ratio {two / one:.2f}")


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
    rows, asked = jobs.rows(job).all(), Counter(entry.question for entry in workspace.client.history())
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
    with tempfile.TemporaryDirectory() as folder, chdir(folder), Workspace.open(collection=uuid.uuid4().hex) as opened:
        opened.client.ingest(docs)
        parts[options.part](opened, list(dict.fromkeys(row["question"].strip() for row in rows)))
