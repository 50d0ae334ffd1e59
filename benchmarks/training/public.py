"""Examples for the matcher from the public sets that people labelled: SQuAD 2.0 and ContractNLI."""

import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from scoring import read_rows
from sets import part_of
from training.examples import Example, example_at

from citewell.documents.excerpt import Excerpt
from citewell.language.words import stems
from citewell.retrieval.unstored import passages_in_text

_NEAR_MISSES, _NEAR_MISSES_TAKEN = 4, 2
_LEAST_EVIDENCE = 80  # characters; less is only a list's lead-in


@cache
def passages_in(path: Path) -> list[Excerpt]:
    return passages_in_text(path.name, path.read_text("utf-8"))


def from_squad(data: Path) -> Iterator[Example]:
    for row in part_of("squad2", read_rows(data / "squad2/questions.jsonl"), "matcher"):
        passages = passages_in(data / "squad2/docs" / row["doc"])
        text = passages[0].outline.text
        paragraph = text.split("\n\n")[row["paragraph"]].strip()
        start = text.index(paragraph)
        own = [each for each in passages if each.start < start + len(paragraph) and each.end > start]
        answer = min(row["answers"], key=len, default="")
        statements = [each for passage in own for each in passage.statements() if answer in each.text]
        if closest := max(statements, key=lambda each: _shared(row, each), default=None):
            yield example_at(closest.whole, row["question"], "answer" if answer else "none", [closest.start])


def from_contracts(data: Path, rng: random.Random) -> Iterator[Example]:
    """Its annotators marked all the evidence, so every other passage is a true miss."""
    for row in part_of("contracts", read_rows(data / "contracts/questions.jsonl"), "matcher"):
        passages, misses = passages_in(data / "contracts/docs" / row["doc"]), []
        text = passages[0].outline.text
        starts = [(text.find(each["quote"].strip()), len(each["quote"].strip())) for each in row["evidence"]]
        marked = {at for start, length in starts if start >= 0 for at in range(start, start + length)}
        for passage in passages:
            if len(own := marked & {*range(passage.start, passage.end)}) > _LEAST_EVIDENCE:
                middles = [(each.start + each.end) // 2 for each in passage.statements()]
                yield example_at(passage, row["question"], row["verdict"], [*own & {*middles}])
            elif not own and not any(start in marked for start, _ in passage.lead_ins):
                misses.append(passage)
        near = sorted(misses, key=lambda each: -_shared(row, each))[:_NEAR_MISSES]
        for passage in rng.sample(near, min(_NEAR_MISSES_TAKEN, len(near))):
            yield example_at(passage, row["question"], "none", [])


def _shared(row: dict, excerpt: Excerpt) -> int:
    return len(stems(row["question"]) & stems(excerpt.plain))
