"""The question sets, and which part of each is for fitting and which for reporting."""

import argparse
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from output_cache import cache_model_outputs
from scoring import read_rows

from citewell import Citewell

OWN = Path(__file__).parent / "data"
REPORTED = "squad2", "everyday"
_SQUAD_SAMPLES = {"squad2-fit": 800, "squad2": 800}
_POLICY_SAMPLE = 600
_MATCHER_DOCUMENTS = {"squad2": 4, "contracts": 22}


class QuestionSet(NamedTuple):
    docs: Path
    rows: list[dict]


def part_of(name: str, rows: list[dict], use: Literal["matcher", "fit", "report"]) -> list[dict]:
    """Every other document is only reported on. The first of the rest train the matcher, and the others the score."""
    documents, trained = sorted({row["doc"] for row in rows}), _MATCHER_DOCUMENTS[name]
    parts = {"matcher": documents[::2][:trained], "fit": documents[::2][trained:], "report": documents[1::2]}
    return [row for row in rows if row["doc"] in parts[use]]


def load_set(name: str, data: Path) -> QuestionSet:
    if name in _SQUAD_SAMPLES:
        # All 18 articles are in the collection for each part.
        rows = part_of("squad2", read_rows(data / "squad2/questions.jsonl"), "report" if name == "squad2" else "fit")
        random.Random(0).shuffle(rows)
        return QuestionSet(data / "squad2/docs", rows[: _SQUAD_SAMPLES[name]])
    if name == "policyqa":
        rows = random.Random(0).sample(read_rows(data / "questionnaire/policyqa/questions.jsonl"), _POLICY_SAMPLE)
        return QuestionSet(data / "questionnaire/policyqa/docs", rows)
    if name == "everyday":
        return QuestionSet(data / "questionnaire/policies", read_rows(data / "questionnaire/everyday.jsonl"))
    return QuestionSet(OWN / name / "docs", read_rows(OWN / name / "questions.jsonl"))


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds squad2, scifact and questionnaire")
    parser.add_argument("--cache", type=lambda path: cache_model_outputs(Path(path)), help="a file for model outputs")
    return parser


@contextmanager
def indexed(docs: Path) -> Iterator[Citewell]:
    with tempfile.TemporaryDirectory() as home, Citewell(home) as citewell:
        citewell.ingest(docs)
        yield citewell
