"""Wrong share and coverage of `Citewell.ask`, with its defaults.

python benchmarks/accuracy.py DATA [SET ...]
"""

import json
import math
from collections import Counter
from pathlib import Path

from scoring import is_answerable, is_right, quotes_evidence
from sets import REPORTED, argument_parser, indexed, load_set

from citewell import Answer

Results = list[tuple[dict, Answer]]


def share(part: int, whole: int) -> str:
    """With its 95% Wilson interval."""
    if not whole:
        return "none"
    z = 1.96
    middle = (part + z * z / 2) / (whole + z * z)
    half = z * math.sqrt(part * (whole - part) / whole + z * z / 4) / (whole + z * z)
    return f"{part / whole:.1%} ({part}/{whole}; {middle - half:.0%} to {middle + half:.0%})"


def summary(label: str, results: Results, attempts: int = 3) -> None:
    given = [(row, answer) for row, answer in results if answer.status == "answered" and answer.attempts <= attempts]
    right = sum(is_right(row, answer.text, answer.yes_no) for row, answer in given)
    answerable = sum(is_answerable(row) for row, _ in results)
    print(f"  {label:20} wrong {share(len(given) - right, len(given)):32} coverage {share(right, answerable)}")


def report_kinds(results: Results) -> None:
    for kind in sorted({row["kind"] for row, _ in results}):
        summary(kind, [(row, answer) for row, answer in results if row["kind"] == kind])
    yes_no = [(row, answer) for row, answer in results if row["kind"] == "yesno"]
    summary('"No" rows', [(row, answer) for row, answer in yes_no if row["verdict"] == "no"])
    print(f"  always-Yes baseline  wrong {share(sum(row['verdict'] != 'yes' for row, _ in yes_no), len(yes_no))}")
    answered = [(row, answer) for row, answer in results if answer.status == "answered" and row["answerable"]]
    print(
        f"  quote overlaps the evidence: {share(sum(quotes_evidence(r, a.claims) for r, a in answered), len(answered))}"
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=REPORTED)
    parser.add_argument("--save", type=Path, help="a folder for every answer, as JSON")
    options = parser.parse_intermixed_args()
    for name in options.sets:
        docs, rows = load_set(name, options.data)
        with indexed(docs) as citewell:
            everything = [(row, citewell.ask(row["question"])) for row in rows]
        if options.save:
            saved = [[row, answer.model_dump()] for row, answer in everything]
            (options.save / f"{name}.json").write_text(json.dumps(saved), "utf-8")
        results = [(row, answer) for row, answer in everything if row.get("answerable", True) is not None]
        print(f"{name}: {len(results)} questions")
        summary("all", results)
        summary("without healing", results, attempts=1)
        if name == "everyday":
            summary("even-numbered rows", [(row, answer) for row, answer in results if int(row["id"][1:]) % 2 == 0])
        if "kind" in rows[0]:
            report_kinds(results)
        print("  refusals:", dict(Counter(answer.reason for _, answer in results if answer.reason)))
        if arguable := [answer for row, answer in everything if row.get("answerable", True) is None]:
            print(f"  arguable rows answered: {sum(a.status == 'answered' for a in arguable)} of {len(arguable)}")


if __name__ == "__main__":
    main()
