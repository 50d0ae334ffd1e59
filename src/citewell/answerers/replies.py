"""A document's own reply to the very question that is asked: in prose, or by a ticked box."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citewell.answerers.candidate import Candidate, Task, answerer, extract
from citewell.confidence.thresholds import HIGH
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
