"""The state of the ask graph.

Only `question`, `generation`, `documents`, `web_search` and `answer` are public.
"""

import operator
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, TypedDict

from citewell.answerers.assurance import Candidate
from citewell.answerers.candidate import Draft
from citewell.answerers.chat import Recall, Written
from citewell.answerers.table import Lookup
from citewell.ask.review import Proposal, Review
from citewell.confidence.thresholds import Cut
from citewell.domain import Answer, Passage, Reason, Step, YesNo
from citewell.language.question import Question, parse_question
from citewell.language.rows import Part, RowReading
from citewell.retrieval.search import Hit
from citewell.store.approvals import Approval

HitKey = tuple[str, int]


class RowRequest(NamedTuple):
    """The question is a row of a file. `before` is the row that its "If so" refers to.

    The answer is filed under `key`, so that a run which is stopped can carry on.
    Where `is_filed` is false, the caller files it.
    """

    before: str | None = None
    verdict_before: YesNo | None = None
    closed_book: bool = False
    key: str | None = None
    is_filed: bool = True


class PartResult(NamedTuple):
    """What came of one of the things that a row asks."""

    part: Part
    proposal: Proposal | None
    review: Review | None
    reason: Reason
    closest: list[Hit]


class AskInput(TypedDict, total=False):
    question: str
    history: Sequence[Answer]
    sources: Sequence[str] | None
    max_error: float | None
    row: RowRequest | None
    # A trial measures the documents alone, at this cut: no approved answer, no web, and nothing is filed.
    trial: Cut | None


class AskOutput(TypedDict, total=False):
    question: str
    generation: str
    documents: list[Passage]
    web_search: bool
    answer: Answer


class AskState(AskInput, AskOutput, total=False):
    cut: Cut
    interpreted_as: str | None
    # The question as the user meant it. Chat models and the web get this.
    asked: str
    # The same, tidied, with at most its spellings and acronyms changed. The local models judge against it.
    reading: Question
    has_documents: bool
    # The node that follows `route`.
    way: Literal["retrieve", "reuse", "draft", "decline"]
    approval: Approval
    # For a row: all that it asks, the part in hand, and the results of the parts before it.
    row_reading: RowReading
    part: Part | None
    results: list[PartResult]
    queries: list[str]
    # The user's own words, then a chat model's rewrites of them alone.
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
    lookup: Lookup | None
    # The sentences that may bear out a row's "Yes". None where the drafts alone decide.
    candidates: list[Candidate] | None
    written: Written
    recall: Recall
    review: Review | None
    proposal: Proposal | None
    reason: Reason
    warnings: list[str]
    steps: Annotated[list[Step], operator.add]


# What a node changes, and one line that says what it did.
Outcome = tuple[AskState, str]


def fresh_search(asked: str, part: Part | None = None) -> AskState:
    """The state in which the search for one question, or for one part of a row, starts."""
    reading, examples = parse_question(asked), f" {part.examples}" if part and part.examples else ""
    return {
        "asked": asked + examples,
        "reading": reading,
        "part": part,
        "queries": [reading.text + examples],
        # A part may be `asked` in the documents' spelling, which the web must not see.
        "web_queries": [part.text if part else asked],
        "found": {},
        "relevant": {},
        "already_read": set(),
        "candidates": None,
        "review": None,
        "proposal": None,
        "reason": "not_found",
    }


def is_closed_book(state: AskState) -> bool:
    return bool((row := state.get("row")) and row.closed_book)


def warned(state: AskState, *warnings: str) -> list[str]:
    return list(dict.fromkeys([*state["warnings"], *warnings]))
