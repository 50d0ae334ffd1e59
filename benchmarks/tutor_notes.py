"""With no chat model: whether requests, worded as students write them, get notes on the right topic.

python benchmarks/tutor_notes.py DATA [--set design]
python benchmarks/tutor_notes.py DATA --fit          prints the weights for tutor/topics.py, from the design set
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from citewell import Citewell
from citewell.tutor.topics import Signs, candidates

SETS = Path(__file__).parent / "data" / "tutor"


def signs_for(citewell: Citewell, row: dict) -> tuple[np.ndarray, np.ndarray]:
    """A line for each passage and a last one for giving no notes, and which lines are right."""
    engine = citewell._engine
    with engine.index.snapshot() as snapshot:
        _, weighed = candidates(row["question"], snapshot, engine.searcher, engine.models)
    right = [each.source == row["file"] and bool({*each.headings} & {*row["sections"]}) for each, _ in weighed]
    lines = [[*signs, 0] for _, signs in weighed] + [[0] * len(Signs._fields) + [1]]
    return np.array(lines, dtype=float), np.array([*right, not any(right)])


def fit(requests: list[tuple[np.ndarray, np.ndarray]]) -> None:
    """A choice among the lines by softmax, with a light penalty on large weights."""
    scale = np.array([0.2, 0.2, 5, 1, 1, 1, 0.5, 3])
    weights, speed = np.zeros(len(scale)), 0.0
    for _ in range(500):
        slope = 0.01 * np.append(weights[:-1], 0)
        for lines, right in requests:
            odds = np.exp(lines @ (scale * weights))
            slope += (odds / odds.sum() - odds * right / (odds @ right)) @ lines * scale / len(requests)
        weights -= 0.1 * (speed := 0.9 * speed + slope)
    *fitted, enough = (scale * weights).round(2).tolist()
    print(Signs(*fitted), f"enough: {enough}, less 0.3 since a needless refusal is a fault too")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", choices=["design", "unseen"], default="unseen")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    options.set = "design" if options.fit else options.set
    rows = [json.loads(line) for line in (SETS / options.set / "requests.jsonl").read_text("utf-8").splitlines()]
    tally, requests = Counter[str](), []
    for name, docs in ("own", SETS / options.set / "docs"), ("course", options.data / "real/course/docs"):
        with tempfile.TemporaryDirectory() as home, Citewell(home, model="none") as citewell:
            citewell.ingest(docs)
            for row in (each for each in rows if each["docs"] == name):
                if options.fit:
                    requests.append(signs_for(citewell, row))
                    continue
                claims = citewell.explain(row["question"]).explanation.claims
                first = claims[0].citations[-1] if claims else None
                section = (first.place.section or "").split(" > ") if first else []
                is_right = first and first.source == row["file"] and {*section} & {*row["sections"]}
                outcome = "right topic" if is_right else "another topic" if first else "no notes"
                tally[f"{'covered' if row['file'] else 'not covered'}: {outcome}"] += 1
                if not (is_right or (not first and not row["file"])):
                    print(f"  {outcome}: {row['question']!r}; gave {section[-1:]}, for {row['sections']}")
    print(*(f"{name}: {count}" for name, count in sorted(tally.items())), sep="\n")
    if options.fit:
        fit(requests)


if __name__ == "__main__":
    main()
