"""The sets of responses with their sources, split by source into a part for fitting and a part for reporting."""

import hashlib
from pathlib import Path
from typing import Literal

from scoring import read_rows

PUBLIC = "ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt", "wice", "faithbench"
OWN = "claims"


def load_responses(name: str, data: Path, part: Literal["fit", "report"]) -> list[dict]:
    if name == OWN:
        sources = read_rows(Path(__file__).parent / "data/claims.jsonl")[part == "report" :: 2]
        return [
            {**source, **claim, "response": claim["text"], "supported": claim["label"] == "supported"}
            for source in sources
            for claim in source["claims"]
        ]
    rows = read_rows(data / f"grounding/{name}.jsonl")
    return [row for row in rows if hashlib.sha256(str(row["source_id"]).encode()).digest()[0] % 2 == (part == "report")]


def overlaps(span: tuple[int, int], marked: dict) -> bool:
    return marked["start"] < span[1] and marked["end"] > span[0]


def is_unsupported(row: dict, span: tuple[int, int]) -> bool:
    return any(overlaps(span, marked) for marked in row["spans"]) if row.get("spans") else not row["supported"]


def rates(rows: list[dict], flagged: list[bool]) -> dict[str, float]:
    """How well the flags find the unsupported responses."""
    bad = [flag for row, flag in zip(rows, flagged, strict=True) if not row["supported"]]
    good = [flag for row, flag in zip(rows, flagged, strict=True) if row["supported"]]
    caught, alarms = sum(bad) / len(bad), sum(good) / len(good)
    f1 = 2 * sum(bad) / (sum(flagged) + len(bad))
    return {"caught": caught, "false alarms": alarms, "balanced accuracy": (caught + 1 - alarms) / 2, "F1": f1}
