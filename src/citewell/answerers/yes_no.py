"""Verdicts that the matcher does not give alone: a document's own reply, and a questionnaire's "Do you …?"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citewell.answerers.assurance import Assurer
from citewell.answerers.candidate import TOSS_UP, Candidate, Task, answerer, extract
from citewell.answerers.text import extracts
from citewell.confidence.thresholds import DEFAULT_THRESHOLD, HIGH
from citewell.documents.excerpt import Excerpt
from citewell.domain import YesNo
from citewell.language.restating import claim_of, restated
from citewell.models.local import Checker

_SAME_QUESTION = 2.0  # log-odds
_REPLY = re.compile(r"(?:A\w*[:.] )?(Yes|No)(?:[.,!;]|$| [-–—])")


@answerer("extract")
def own_replies(task: Task) -> list[Candidate]:
    """Where a document asks the very same thing, and answers it."""
    if task.question.shape != "yes_no":
        return []
    asked = restated(task.question)
    return [
        replace(extract("reply", quote, text, {}, yes_no=yes_no), score=HIGH)
        for passage in task.to_read
        for posed, yes_no, quote, text in _replies_in(passage)
        if _says_the_same(task.models.checker, claim_of(posed), asked)
    ]


def _says_the_same(checker: Checker, one: str, other: str) -> bool:
    return all(checker.infer(*pair).entails > _SAME_QUESTION for pair in ((one, other), (other, one)))


def _replies_in(passage: Excerpt) -> Iterator[tuple[str, YesNo, Excerpt, str]]:
    """What was posed, the verdict, the quote and the reply's words: in prose, or by a ticked "Yes" or "No"."""
    statements = passage.statements()
    for before, reply in zip([None, *statements], statements, strict=False):
        posed = before.sentence if before else "".join(reply.headings[-1:])
        if reply.state == "open":
            continue
        if label := reply.replied_label:
            yield label, reply.state, reply, f"{reply.state.capitalize()}."
        elif (verdict := _REPLY.match(reply.sentence)) and posed.endswith("?"):
            quote = reply.narrowed(((before or reply).start, reply.end))
            yield posed, "yes" if verdict[1] == "Yes" else "no", quote, reply.sentence[verdict.start(1) :]


@answerer("extract")
def for_a_row(task: Task) -> list[Candidate]:
    if not task.inquiry.wants_assurance or own_replies(task):
        return []
    verdicts, assurances = [each for each in extracts(task) if each.yes_no], Assurer(task).candidates()
    best = max(verdicts, key=lambda each: each.score or 0, default=None)
    if best and best.yes_no == "no" and (best.score or 0) > TOSS_UP:
        return verdicts if DEFAULT_THRESHOLD.passes(best.group, best.score or 0) else [best]
    if best and best.quote.replied_label:  # a form that asks the same, and is ticked
        return verdicts
    return assurances + [replace(each, score=0) for each in verdicts if each.yes_no == "no"]
