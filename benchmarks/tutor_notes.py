"""With no chat model: whether requests, worded as students write them, get notes on the right topic.

python benchmarks/tutor_notes.py DATA [--set design]
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from citewell import Citewell

SETS = Path(__file__).parent / "data" / "tutor"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", choices=["design", "unseen"], default="unseen")
    options = parser.parse_args()
    rows = [json.loads(line) for line in (SETS / options.set / "requests.jsonl").read_text("utf-8").splitlines()]
    tally = Counter[str]()
    for name, docs in ("own", SETS / options.set / "docs"), ("course", options.data / "real/course/docs"):
        with tempfile.TemporaryDirectory() as home, Citewell(home, model="none") as citewell:
            citewell.ingest(docs)
            for row in (each for each in rows if each["docs"] == name):
                claims = citewell.explain(row["question"]).explanation.claims
                first = claims[0].citations[-1] if claims else None
                section = (first.place.section or "").split(" > ") if first else []
                is_right = first and first.source == row["file"] and {*section} & {*row["sections"]}
                outcome = "right topic" if is_right else "another topic" if first else "no notes"
                tally[f"{'covered' if row['file'] else 'not covered'}: {outcome}"] += 1
                if not (is_right or (not first and not row["file"])):
                    print(f"  {outcome}: {row['question']!r}; gave {section[-1:]}, for {row['sections']}")
    print(*(f"{name}: {count}" for name, count in sorted(tally.items())), sep="\n")


if __name__ == "__main__":
    main()
