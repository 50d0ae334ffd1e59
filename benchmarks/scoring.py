"""The rows of the labelled sets, judged as `citewell eval` judges them."""

import json
from pathlib import Path

from citewell.evaluation.labels import labelled_item


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def is_answerable(row: dict) -> bool:
    return labelled_item(0, row).key is not None


def is_right(row: dict, text: str, yes_no: str | None) -> bool:
    return labelled_item(0, row).accepts(text, yes_no)


def quotes_evidence(row: dict, claims: list) -> bool:
    quotes = [" ".join(citation.quote.split()) for claim in claims for citation in claim.citations[-1:]]
    evidence = [" ".join(entry["quote"].split()) for entry in row["evidence"]]
    return any(quote in marked or marked in quote for quote in quotes for marked in evidence)
