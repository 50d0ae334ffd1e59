"""Examples for the matcher from model-written, model-labelled questions on the real collections.

A row names each passage by its file, its offset, its label and the offsets of its evidence. The first is the one that
the question was written for. Any others were found by the search, and one that answers too says how the two relate.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from scoring import read_rows
from sets import OWN
from training.examples import Example, example_at, holds, of_pair
from training.public import passages_in

from citewell.documents.context import setting_of
from citewell.documents.excerpt import Excerpt

_SECOND_MISS = 0.6


def from_collection(name: str, data: Path, rng: random.Random) -> Iterator[list[Example]]:
    """Those of one question come together."""
    docs = data / ("contracts" if name == "contracts" else f"real/{name.removesuffix('-rows')}") / "docs"
    for row in read_rows(OWN / f"matcher/real/{name}.jsonl"):
        quotes, group = [], []
        for rank, (doc, start, label, places, *relation) in enumerate(row["passages"]):
            passage = next(each for each in passages_in(docs / doc) if each.end > start)
            quotes.append((setting_of(passage), _said(passage, places)))
            if rank < 2 or label != "none" or rng.random() < _SECOND_MISS:
                group.append(example_at(passage, row["question"], label, places))
            # Code settles two verdicts that are the same, so only other answers are ever compared.
            if relation and label == "answer":
                pair = {"question": row["question"], "label": relation[0], "quotes": [quotes[0], quotes[-1]]}
                group.append(of_pair(pair, rng))
        yield group


def _said(passage: Excerpt, places: list[int]) -> str:
    return " ".join(each.plain for each in passage.statements() if holds(each, places))[:400]
