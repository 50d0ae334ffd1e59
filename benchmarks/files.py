"""Real files of every format in one collection: is the passage found, on its page, and is the question answered?

python benchmarks/files.py DATA
"""

import argparse
import tempfile
from pathlib import Path

from scoring import is_right, read_rows

from citewell import Citewell
from citewell.language.foreign import is_foreign


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", help="a store to keep between runs")
    options = parser.parse_args()
    rows = read_rows(options.data / "files/expected.jsonl")
    found = right = wrong = english = guessed = 0
    with tempfile.TemporaryDirectory() as home, Citewell(options.home or home) as citewell:
        password = next(row["password"] for row in rows if "password" in row)
        print("skipped:", citewell.ingest(options.data / "files", password=password, exclude="*.jsonl").skipped)
        for row in rows:
            is_found = any(
                passage.source == row["file"]
                and row["must_contain"] in " ".join(passage.text.split())
                and passage.place.page == row.get("page", passage.place.page)
                for passage in citewell.search(row["question"], k=5)
            )
            answer = citewell.ask(row["question"])
            outcome = answer.reason or ("right" if is_right(row, answer.text, None) else "WRONG")
            found += is_found
            if is_foreign(row["question"]):
                guessed += outcome != "language"
            else:
                english, right, wrong = english + 1, right + (outcome == "right"), wrong + (outcome == "WRONG")
            print(f"{'found' if is_found else 'MISSED':7}{outcome:12}{row['question']} | {answer.text[:80]}")
    print(f"In the top 5, on the right page: {found} of {len(rows)}")
    print(f"English rows: {right} right and {wrong} wrong, of {english}. Other rows that did not say so: {guessed}")


if __name__ == "__main__":
    main()
