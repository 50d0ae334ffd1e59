"""The state of the ask graph.

Only `question`, `generation`, `documents`, `web_search` and `answer` are public.
"""

import operator
from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from citewell.checks.score import DEFAULT_MAX_ERROR
from citewell.domain import Answer, Passage, Reason, Step
from citewell.drafting.draft import Draft
from citewell.questions.question import Question
from citewell.retrieval.search import Hit
from citewell.workflows.ask.judgements import Written
from citewell.workflows.ask.review import Proposal, Review

HitKey = tuple[str, int]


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
    # The question as the user meant it. Chat models and the web get this.
    asked: str
    # The same, tidied, with at most its spellings and acronyms changed. The local models judge against it.
    reading: Question
    has_documents: bool
    queries: list[str]
    web_queries: list[str]
    # Narrowed to some documents, or holding their words. Such a question never goes to the web.
    is_private: bool
    # Where the next search goes. None when there is none to make.
    next_search: Literal["documents", "web"] | None
    web_failure: str | None
    attempts: int
    found: dict[HitKey, Hit]
    # A chat model's grade for each passage that it saw.
    relevant: dict[HitKey, bool]
    already_read: set[HitKey]
    drafts: list[Draft]
    written: Written
    review: Review | None
    proposal: Proposal | None
    reason: Reason
    warnings: list[str]
    steps: Annotated[list[Step], operator.add]


# What a node changes, and one line that says what it did.
Outcome = tuple[AskState, str]


def max_error_of(state: AskState) -> float:
    chosen = state.get("max_error")
    return DEFAULT_MAX_ERROR if chosen is None else chosen


def warned(state: AskState, *warnings: str) -> list[str]:
    return list(dict.fromkeys([*state["warnings"], *warnings]))
