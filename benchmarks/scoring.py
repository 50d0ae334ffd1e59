"""Labelled questions, and whether an answer to one is right."""

import json
import re
import string
from collections import Counter
from pathlib import Path


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def is_answerable(row: dict) -> bool:
    return bool(row["answers"] if "answers" in row else row["answerable"])


def is_right(row: dict, text: str, yes_no: str | None) -> bool:
    if not is_answerable(row):
        return False
    if "answers" in row:
        return any(_matches(text, expected) for expected in row["answers"])
    if row["kind"] == "yesno":
        return yes_no == row["verdict"]
    mentioned = sum(any(_mentions(text, phrase) for phrase in point) for point in row["points"])
    return 2 * mentioned > len(row["points"]) and len(text.split()) <= (60 if row["kind"] == "fact" else 200)


def quotes_evidence(row: dict, claims: list) -> bool:
    quotes = [" ".join(citation.quote.split()) for claim in claims for citation in claim.citations[-1:]]
    evidence = [" ".join(entry["quote"].split()) for entry in row["evidence"]]
    return any(quote in marked or marked in quote for quote in quotes for marked in evidence)


def _mentions(text: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE))


def _matches(text: str, expected: str) -> bool:
    given, wanted = _normalised(text), _normalised(expected)
    shared = sum((Counter(given) & Counter(wanted)).values())
    holds = f" {' '.join(wanted)} " in f" {' '.join(given)} " and len(text.split()) <= 40
    return bool(wanted) and (holds or 4 * shared >= len(given) + len(wanted))


def _normalised(text: str) -> list[str]:
    """SQuAD's normalisation."""
    bare = text.lower().translate(str.maketrans("", "", string.punctuation))
    return [word for word in bare.split() if word not in ("a", "an", "the")]
