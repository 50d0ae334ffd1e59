"""The questions that went unanswered most, which show what the documents lack."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from citewell.domain import Result
from citewell.language.quantities import unstated
from citewell.language.words import WH_WORDS, denies, stems, words
from citewell.models.local import Embedder
from citewell.store.approvals import key_of
from citewell.store.history import Outcome

QUESTIONS_READ = 5_000

_COMPARED, _WORDINGS_SHOWN = 300, 3
_ALIKE = 0.85  # a cosine


class Unanswered(Result):
    """`count` takes in the `other_wordings`. `reason` and `asked_at` are the latest time's."""

    question: str
    count: int
    other_wordings: list[str]
    reason: str
    asked_at: datetime


def most_unanswered(outcomes: Sequence[Outcome], embedder: Embedder, limit: int) -> list[Unanswered]:
    """`outcomes` come newest first. What was refused before the same question got an answer no longer counts."""
    refused, answered = defaultdict[str, list[Outcome]](list), set[object]()
    for each in outcomes:
        if each.status == "answered":
            answered.add(_gist(each.question))
        elif _gist(each.question) not in answered and not each.is_narrowed and len(words(each.question)) > 1:
            refused[key_of(each.question)].append(each)
    if not (wordings := sorted(refused.values(), key=len, reverse=True)[:_COMPARED]):
        return []
    vectors, groups = embedder.embed([each[0].question for each in wordings]), dict[int, list[list[Outcome]]]()
    for at, own in enumerate(wordings):
        alike = (first for first in groups if vectors[first] @ vectors[at] > _ALIKE)
        first = next((each for each in alike if _asks_the_same(wordings[each][0].question, own[0].question)), at)
        groups.setdefault(first, []).append(own)
    return sorted(map(_listed, groups.values()), key=lambda each: each.count, reverse=True)[:limit]


def _gist(question: str) -> object:
    return frozenset(stems(question) | (WH_WORDS & {*words(question)})), denies(question)


def _asks_the_same(one: str, other: str) -> bool:
    """Questions that differ in one word, as two plans do, look alike to the embedder. So one must hold the other."""
    holds = stems(one) <= stems(other) or stems(other) <= stems(one)
    return holds and denies(one) == denies(other) and not (unstated(one, other) or unstated(other, one))


def _listed(wordings: Sequence[Sequence[Outcome]]) -> Unanswered:
    latest = max((each[0] for each in wordings), key=lambda each: each.asked_at)
    return Unanswered(
        question=wordings[0][0].question,
        count=sum(map(len, wordings)),
        other_wordings=[each[0].question for each in wordings[1 : _WORDINGS_SHOWN + 1]],
        reason=latest.reason or "not_found",
        asked_at=latest.asked_at,
    )
