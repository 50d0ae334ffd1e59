"""What the matcher learns from: the model-written, model-labelled documents in benchmarks/data/matcher."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from scoring import read_rows
from sets import OWN

from citewell.documents.context import in_context, side_by_side
from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Span
from citewell.language.question import parse_question
from citewell.language.words import stems
from citewell.retrieval.unstored import passages_in_text

# Of the answerable questions, the share that is also asked of a passage that does not answer it.
_ASKED_ELSEWHERE = 0.35


class Example(NamedTuple):
    """`spans` are the text's statements, each with whether it is the evidence or, failing that, the closest."""

    text: str
    question: str
    label: str
    spans: dict[Span, bool]


def examples(folder: str, rng: random.Random) -> Iterator[list[Example]]:
    """Those of one document come together."""
    for path in sorted((OWN / "matcher" / folder).glob("*.jsonl")):
        for row in read_rows(path):
            yield [*_of_document(row, rng)] if "text" in row else [_of_pair(row, rng)]


def _of_document(document: dict, rng: random.Random) -> Iterator[Example]:
    passages = passages_in_text(document["path"], document["text"])
    for label, typed, snippets in document["questions"]:
        question = parse_question(typed).typed
        places = [document["text"].index(snippet) + len(snippet) // 2 for snippet in snippets]
        holders = [each for each in passages if _holds(each, places)]
        if not holders:
            continue
        # The evidence of a list may run over several passages. The fullest one stands for them.
        best = max(holders, key=lambda each: sum(each.start <= place < each.end for place in places))
        text, spans = in_context(best)
        yield Example(text, question, label, {span: _holds(each, places) for each, span in spans.items()})
        others = [each for each in passages if each not in holders and (each.headings != best.headings or each.is_row)]
        if label != "none" and others and rng.random() < _ASKED_ELSEWHERE:
            closest = max(others, key=lambda each: len(stems(question) & stems(each.with_topic)) + rng.random())
            yield Example(in_context(closest)[0], question, "none", {})


def _holds(excerpt: Excerpt, places: list[int]) -> bool:
    return any(excerpt.start <= place < excerpt.end for place in places)


def _of_pair(pair: dict, rng: random.Random) -> Example:
    is_swapped = rng.random() < 0.5
    label = ("first" if is_swapped else "second") if pair["label"] == "replaces" else pair["label"]
    text = side_by_side(*pair["quotes"][:: -1 if is_swapped else 1])
    return Example(text, parse_question(pair["question"]).typed, label, {})
