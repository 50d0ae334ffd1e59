"""Fits the score of a questionnaire's "Yes", and writes src/citewell/confidence/rows.json.

python benchmarks/fit_rows.py DATA --cache outputs.db
"""

import json
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from curve_fit import fit_curves, write_weights
from fit_answers import FLOORS
from questionnaire_sets import FITTED, filled, load_questionnaire
from sets import argument_parser, indexed, load_set

from citewell.answerers.assurance import rules_out_yes
from citewell.ask.check import Check
from citewell.confidence.scores import chance_from, fitted
from citewell.language.rows import read_row

EVERYDAY = "security", "handbook", "college", "payments"
SIGNALS = """+support -opposition +passage_support +logit +own_cosine +passage_logit +passage_cosine +best_share
    -unquoted ~length -polarity_differs"""
# A row that is partly covered or arguable should not get a plain "Yes", but such a "Yes" is only half wrong.
ARGUABLE = 0.35
# The one real questionnaire here has a higher wrong share than all the sets together.
MARGIN = 0.7


def record(name: str, data: Path) -> list[dict]:
    """Each row whose first part reaches the check, with its signals at each attempt."""
    docs, rows = load_questionnaire(name, data) if name in FITTED else (load_set(name, data).docs, [])
    rows += [row for row in load_set(name, data).rows if row["kind"] == "yesno"] if name in EVERYDAY else []
    attempts = defaultdict(list)

    class Recording(Check):
        def decide(self, candidates):
            for each in (each for each in candidates if each.kind == "assurance" and each.signals):
                attempts[self.task.inquiry.row].append({"signals": each.signals, "is_whole": not each.gaps})
            return super().decide(candidates)

    never = patch.dict(fitted("rows"), thresholds=[[0, 1], [2, 2]])
    with indexed(docs) as citewell, patch("citewell.ask.answering.Check", Recording), never:
        answers = filled(citewell, rows, workers=1)
    return [
        {**row, "set": name, "says_no": answer.yes_no == "no"}
        | {"attempts": attempts[read_row(row["question"]).parts[0].typed]}
        for row, answer in zip(rows, answers, strict=True)
        if row["kind"] == "yesno" and (row["answerable"] is not None or len(read_row(row["question"]).parts) == 1)
    ]


def weight_of(row: dict) -> float:
    return ARGUABLE if row["answerable"] is None else 1


def is_yes(row: dict) -> bool:
    return bool(row["answerable"]) and row["verdict"] == "yes"


def examples(rows: list[dict]) -> list[dict]:
    """Where a part is found missing, the score is that of the rest, of which an arguable row's label says nothing."""
    return [
        {"signals": attempt["signals"], "right": is_yes(row), "weight": weight_of(row) / len(row["attempts"])}
        for row in rows
        for attempt in row["attempts"]
        if (attempt["is_whole"] or row["answerable"] is not None) and not rules_out_yes(attempt["signals"])
    ]


def says_yes(row: dict, threshold: float) -> bool:
    passed = next((attempt for attempt in row["attempts"] if attempt["chance"] >= threshold), None)
    return bool(passed and passed["is_whole"] and not row["says_no"])


def outcome(rows: list[dict], threshold: float) -> tuple[int, int, int]:
    """Of the rows that are not arguable: the wrong "Yes" answers, the right ones, and the rows whose key says so."""
    given = [row for row in rows if row["answerable"] is not None and says_yes(row, threshold)]
    right = sum(map(is_yes, given))
    return len(given) - right, right, sum(map(is_yes, rows))


def holds(rows: list[dict], threshold: float, max_error: float) -> bool:
    wrong, right, _ = outcome(rows, threshold)
    return wrong <= MARGIN * max_error * (wrong + right)


def cross_validate(rows: list[dict], marked_signals: str) -> None:
    for name in {row["set"] for row in rows}:
        model = fit_curves(examples([row for row in rows if row["set"] != name]), marked_signals)
        for attempt in (attempt for row in rows if row["set"] == name for attempt in row["attempts"]):
            signals = attempt["signals"]
            attempt["chance"] = 0 if rules_out_yes(signals) else chance_from(model, signals)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--records", type=Path, help="a folder that keeps the recorded rows, to fit again quickly")
    options = parser.parse_args()
    rows = []
    for name in dict.fromkeys([*FITTED, *EVERYDAY]):
        kept = options.records and options.records / f"{name}.json"
        own = json.loads(kept.read_bytes()) if kept and kept.exists() else record(name, options.data)
        if kept:
            kept.write_text(json.dumps(own), "utf-8")
        rows += own
    cross_validate(rows, SIGNALS)
    tried = np.arange(0.1, 1, 0.01).round(2)
    thresholds = {
        most: next((threshold for threshold in tried if threshold >= floor and holds(rows, threshold, most)), tried[-1])
        for most, floor in FLOORS.items()
    }
    threshold = thresholds[0.1]
    for name in dict.fromkeys(row["set"] for row in rows):
        wrong, right, wanted = outcome([row for row in rows if row["set"] == name], threshold)
        print(f"{name:10} left out of the fit: {wrong} wrong, {right} right of {wanted}")
    print("thresholds", *thresholds.values())
    weights = {
        "model": fit_curves(examples(rows), SIGNALS),
        "thresholds": [[0, *thresholds], [1, *thresholds.values()]],
    }
    write_weights(weights, "rows")


if __name__ == "__main__":
    main()
