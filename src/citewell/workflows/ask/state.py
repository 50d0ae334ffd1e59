"""The state of the ask graph.

Only `question`, `generation`, `documents`, `web_search` and `answer` are public.
"""

import operator
from collections.abc import Sequence
from typing import Annotated, TypedDict

from citewell.checks.gate import Verdict
from citewell.domain import Answer, Passage, Reason, Step
from citewell.drafting.draft import Draft
from citewell.questions.question import Question
from citewell.retrieval.search import Hit


class AskInput(TypedDict, total=False):
    question: str
    history: Sequence[Answer]
    sources: Sequence[str] | None
    max_error: float | None


class AskOutput(TypedDict, total=False):
    question: str
    generation: str
    documents: list[Passage]
    web_search: bool
    answer: Answer


class AskState(AskInput, AskOutput, total=False):
    interpreted_as: str | None
    # The user's question, with at most its spellings and acronyms changed. All judging is against it.
    reading: Question
    queries: list[str]
    attempts: int
    found: dict[tuple[str, int], Hit]
    already_read: set[tuple[str, int]]
    drafts: list[Draft]
    verdict: Verdict | None
    reason: Reason
    out_of_rewrites: bool
    warnings: list[str]
    steps: Annotated[list[Step], operator.add]
