"""Times citewell and the Haystack peer in one run, each in fresh processes, and prints the ratios.

python benchmarks/speed.py DATA --peer-python .venv-peer/bin/python
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ONE_COMMAND = "import typer\ndef main(name: str): print(name)\ntyper.run(main)"


class Ours:
    """The same two calls as peer.py."""

    @staticmethod
    def ingest(docs: Path, home: Path) -> float:
        from citewell import Citewell

        with tempfile.TemporaryDirectory() as folder, Citewell(home, "warm-up") as other:
            Path(folder, "note.txt").write_text("Opens the model.", "utf-8")
            other.ingest(folder)
        with Citewell(home) as citewell:
            started = time.perf_counter()
            citewell.ingest(docs)
            return time.perf_counter() - started

    @staticmethod
    def asker(home: Path):
        from citewell import Citewell

        return Citewell(home).ask


def work(system: str, job: str, home: Path, argument: str) -> None:
    subject = Ours if system == "citewell" else __import__("peer")
    if job == "ingest":
        seconds = subject.ingest(Path(argument), home)
    else:
        ask = subject.asker(home)
        first, *questions = json.loads(argument)
        ask(first)
        started = time.perf_counter() if questions else 0
        for question in questions:
            ask(question)
        seconds = (time.perf_counter() - started) / len(questions) if questions else time.time()
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))


def in_new_process(python: str, system: str, job: str, home: Path, argument: str) -> list[float]:
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HAYSTACK_TELEMETRY_ENABLED": "False"}
    offline.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile what the install did not
    command = [python, __file__, "--work", system, job, str(home), argument]
    done = subprocess.run(command, env=offline, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def measure(python: str, system: str, data: Path, count: int) -> dict[str, float]:
    from scoring import read_rows  # it imports citewell, which the peer's environment lacks

    rows = random.Random(1).sample(read_rows(data / "squad2/questions.jsonl"), count)
    # An answerable first question makes each system open all its models.
    first = next(row["question"] for row in rows if row["answers"])
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        ingest_s, ingest_mb = in_new_process(python, system, "ingest", home, str(data / "squad2/docs"))
        questions = json.dumps([first, *(row["question"] for row in rows)])
        question_s, ask_mb = in_new_process(python, system, "ask", home, questions)
        if system == "citewell":
            with ThreadPoolExecutor() as pool:
                both = [pool.submit(in_new_process, python, system, "ask", home, questions) for _ in range(2)]
            slower = " and ".join(f"{each.result()[0] / question_s:.2f}" for each in both)
            print(f"Two processes at once take {slower} times as long for a question.")
        starts = []
        for _ in range(3):
            launched = time.time()
            starts.append(in_new_process(python, system, "ask", home, json.dumps([first]))[0] - launched)
    return {
        "seconds per question": question_s,
        "seconds to the first answer": statistics.median(starts),
        "seconds to ingest": ingest_s,
        "peak MB": max(ingest_mb, ask_mb),
    }


def help_seconds() -> list[float]:
    """For `citewell --help` and a one-command Typer program, in turns."""
    ours, bare = [Path(sys.executable).with_name("citewell")], [sys.executable, "-c", ONE_COMMAND]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def seconds(command: list) -> float:
        started = time.perf_counter()
        subprocess.run([*command, "--help"], env=environment, check=True, capture_output=True)
        return time.perf_counter() - started

    return [*map(statistics.median, zip(*((seconds(ours), seconds(bare)) for _ in range(21)), strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--questions", type=int, default=50)
    options = parser.parse_args()
    ours = measure(sys.executable, "citewell", options.data, options.questions)
    peer = measure(options.peer_python, "peer", options.data, options.questions)
    ours["seconds for --help"], peer["seconds for --help"] = help_seconds()
    print(f"{'':30}{'citewell':>10}{'peer':>10}{'ratio':>8}")
    for name in ours:
        print(f"{name:30}{ours[name]:10.2f}{peer[name]:10.2f}{ours[name] / peer[name]:8.2f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(sys.argv[2], sys.argv[3], Path(sys.argv[4]), sys.argv[5])
    else:
        main()
