"""A lesson's time against the sum of its calls, with a loopback model that takes 1 s for each.

python benchmarks/tutor_speed.py DATA
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from faq_speed import CALL_S, slowly
from sets import load_set

from citewell import Citewell

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import LESSON, Loopback, grading, sentences_in

SESSIONS, CLAIMS = 20, 6


def first_sentences(data: dict) -> dict:
    """Slightly reworded, since the checker passes a copy without running its model."""
    lines = [(line, name) for name, text in sentences_in(data).items() if len(line := text.split("\n")[0]) > 60]
    reworded = [(line.replace("Datica", "The company", 1), name) for line, name in lines if line.startswith("Datica ")]
    return {"claims": [{"text": text, "sentences": [name]} for text, name in (reworded[:2] + lines)[:CLAIMS]]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    docs, rows = load_set("everyday", parser.parse_args().data)
    server = Loopback()
    server.script(**{name: slowly(lambda _, reply=reply: reply) for name, reply in LESSON.items()})
    server.script(Grading=slowly(grading()), Writing=slowly(first_sentences))
    os.environ["OPENAI_BASE_URL"] = server.url + "/v1"
    for name in "no documents", "with documents":
        with tempfile.TemporaryDirectory() as home, Citewell(home, model="openai") as citewell:
            if name == "with documents":
                citewell.ingest(docs)
            citewell.explain("How often are backups made?")
            ratios = []
            for row in rows[:SESSIONS]:
                started = time.perf_counter()
                lesson = citewell.explain(row["question"])
                if lesson.validation.passed and not lesson.corrections:
                    ratios.append((time.perf_counter() - started) / (lesson.usage.calls * CALL_S))
        print(f"{name}: mean {statistics.mean(ratios):.3f}, worst {max(ratios):.3f}, over {len(ratios)} that passed")
    server.close()


if __name__ == "__main__":
    main()
