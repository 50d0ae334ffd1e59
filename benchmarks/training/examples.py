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
from citewell.models.matcher import SAME_QUESTION, as_a_pair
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
            yield [*_of_document(row, rng)] if "text" in row else [of_pair(row, rng)]


def example_at(passage: Excerpt, question: str, label: str, places: list[int]) -> Example:
    """`places` are offsets into the statements that are its evidence."""
    text, spans = in_context(passage)
    marked = {span: holds(each, places) for each, span in spans.items()} if places else {}
    return Example(text, parse_question(question).typed, label, marked)


def question_pairs(part: slice, rng: random.Random) -> Iterator[Example]:
    """A question beside its rewordings and its look-alikes, of which one is a near copy of a rewording."""
    for group in read_rows(OWN / "matcher/questions.jsonl")[part]:
        question, same, different = group["question"], group["same"], group["different"]
        pairs = [(question, each, "yes") for each in same] + [(question, each, "none") for each in different[1:]]
        pairs.append(rng.choice([(question, different[0], "none"), (rng.choice(same), different[1], "none")]))
        for *both, label in pairs:
            yield Example(as_a_pair(*rng.sample(both, 2)), SAME_QUESTION, label, {})


def _of_document(document: dict, rng: random.Random) -> Iterator[Example]:
    passages = passages_in_text(document["path"], document["text"])
    for label, question, snippets in document["questions"]:
        places = [document["text"].index(snippet) + len(snippet) // 2 for snippet in snippets]
        holders = [each for each in passages if holds(each, places)]
        if not holders:
            continue
        # The evidence of a list may run over several passages. The fullest one stands for them.
        best = max(holders, key=lambda each: sum(each.start <= place < each.end for place in places))
        yield example_at(best, question, label, places)
        others = [each for each in passages if each not in holders and (each.headings != best.headings or each.is_row)]
        if label != "none" and others and rng.random() < _ASKED_ELSEWHERE:
            closest = max(others, key=lambda each: len(stems(question) & stems(each.with_topic)) + rng.random())
            yield example_at(closest, question, "none", [])


def holds(excerpt: Excerpt, places: list[int]) -> bool:
    return any(excerpt.start <= place < excerpt.end for place in places)


def of_pair(pair: dict, rng: random.Random) -> Example:
    is_swapped = rng.random() < 0.5
    label = ("first" if is_swapped else "second") if pair["label"] == "replaces" else pair["label"]
    text = side_by_side(*pair["quotes"][:: -1 if is_swapped else 1])
    return Example(text, parse_question(pair["question"]).typed, label, {})
