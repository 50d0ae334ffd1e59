"""The question sets, and which part of each is for fitting and which for reporting."""

import argparse
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from output_cache import cache_model_outputs
from scoring import read_rows

from citewell import Citewell

OWN = Path(__file__).parent / "data"
REPORTED = "squad2", "everyday"
_SQUAD_SAMPLES = {"squad2-fit": 800, "squad2": 800}
_POLICY_SAMPLE = 600


class QuestionSet(NamedTuple):
    docs: Path
    rows: list[dict]


def load_set(name: str, data: Path) -> QuestionSet:
    if name in _SQUAD_SAMPLES:
        rows = read_rows(data / "squad2/questions.jsonl")
        # Alternate articles, in alphabetical order. All 18 are in the collection for both parts.
        articles = sorted({row["doc"] for row in rows})[name == "squad2" :: 2]
        rows = [row for row in rows if row["doc"] in articles]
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
