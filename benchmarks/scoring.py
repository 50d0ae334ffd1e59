"""The rows of the labelled sets, judged as `citewell eval` judges them."""

import json
from pathlib import Path

from citewell import Answer
from citewell.evaluation.labels import labelled_item
from citewell.evaluation.results import share_of


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def is_answerable(row: dict) -> bool:
    return labelled_item(0, row).key is not None


def is_right(row: dict, text: str, yes_no: str | None) -> bool:
    return labelled_item(0, row).accepts(text, yes_no)


def summary(label: str, results: list[tuple[dict, Answer]]) -> None:
    given = [(row, answer) for row, answer in results if answer.status == "answered"]
    right = sum(is_right(row, answer.text, answer.yes_no) for row, answer in given)
    wrong, answerable = share_of(len(given) - right, len(given)), sum(is_answerable(row) for row, _ in results)
    print(f"  {label:22} wrong {wrong!s:36} coverage {share_of(right, answerable)}", flush=True)
