"""The state of the ask graph, and what its nodes work with."""

import operator
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, TypedDict

from citewell.answerers.approved import ApprovedAnswers
from citewell.answerers.candidate import Candidate
from citewell.answerers.chat import Brief, Writer
from citewell.ask.decision import Decision
from citewell.confidence.thresholds import Threshold, Thresholds
from citewell.documents.excerpt import Excerpt, PassageKey
from citewell.domain import Answer, Passage, Reason, Step, YesNo
from citewell.evidence.applies import Inquiry
from citewell.evidence.validator import Validator
from citewell.language.question import Question, parse_question
from citewell.language.rows import Part, RowReading
from citewell.models.local import LocalModels
from citewell.models.runtime import Embed
from citewell.retrieval.search import Searcher, best_first
from citewell.services.web_search import WebSearch
from citewell.store.approvals import Approval
from citewell.store.history import History
from citewell.store.index import Index


@dataclass(frozen=True)
class Tools:
    """Without a `writer`, the local models grade, rewrite and draft. A `writer` always has a `validator`."""

    index: Index
    history: History
    approved: ApprovedAnswers
    models: LocalModels
    searcher: Searcher
    thresholds: Thresholds
    max_attempts: int
    writer: Writer | None
    validator: Validator | None
    web: WebSearch | None

    @property
    def multilingual(self) -> Embed | None:
        """With a multilingual embedder and a chat model, other languages can be answered."""
        return self.searcher.embed if self.writer and self.searcher.is_multilingual else None


class RowRequest(NamedTuple):
    """`before` is the row that "If so" refers to. The answer is filed under `key`, so that a stopped run carries on."""

    before: str | None = None
    verdict_before: YesNo | None = None
    closed_book: bool = False
    key: str | None = None
    is_filed: bool = True
    # A checklist asks what this document says, where a questionnaire asks what the company does.
    document: str = ""
    brief: Brief | None = None


class Request(NamedTuple):
    """A `trial` measures the documents alone, at that threshold: no approved answer, no web, and nothing is filed."""

    history: Sequence[Answer] = ()
    max_error: float | None = None
    row: RowRequest | None = None
    trial: Threshold | None = None


@dataclass(frozen=True)
class Plan:
    """What `route` settles for the whole run. A private question never goes to the web."""

    request: Request
    threshold: Threshold
    interpreted_as: str | None = None
    row: RowReading = field(default_factory=lambda: RowReading([], []))
    approval: Approval | None = None
    has_documents: bool = False
    is_private: bool = True

    @property
    def is_closed_book(self) -> bool:
        return bool(self.request.row and self.request.row.closed_book)


@dataclass(frozen=True)
class Looks:
    """What a chat model has asked to see beyond one search, and what has come of that."""

    # Asked for: queries, passages to read on from, and the names of documents to read whole or to compare.
    searches: Sequence[str] = ()
    sections: Sequence[Excerpt] = ()
    documents: Sequence[str] = ()
    compares: bool = False
    calculates: bool = False
    # Fetched with no search, and so never graded. Those that are `wanted` were asked for, and the rest lie nearby.
    fetched: Mapping[PassageKey, Excerpt] = field(default_factory=dict)
    wanted: Sequence[PassageKey] = ()
    # All that has come through to the relevance check.
    kept: Mapping[PassageKey, Excerpt] = field(default_factory=dict)
    # Pieces of a long text that wait for a call each, and how many have had one.
    to_skim: Sequence[Sequence[Excerpt]] = ()
    skims: int = 0
    # For the writer's `Material`.
    to_read: Sequence[Excerpt] = ()
    extent: str = ""
    unread: str = ""

    @property
    def are_due(self) -> bool:
        return bool(self.searches or self.sections or self.documents)


@dataclass(frozen=True)
class Search:
    """The search for one question, or for one part of a row.

    Chat models and the web get what was `asked`. The local models get the `question`, which is tidied, and may be
    in the documents' spelling. `web_queries` never hold a document's words.
    """

    asked: str
    question: Question
    part: Part | None
    queries: Sequence[str]
    web_queries: Sequence[str]
    found: Mapping[PassageKey, Excerpt] = field(default_factory=dict)
    grades: Mapping[PassageKey, bool] = field(default_factory=dict)
    read: Set[PassageKey] = frozenset()
    is_for_a_clause: bool = False
    looks: Looks = Looks()

    @property
    def ranked(self) -> list[Excerpt]:
        return best_first(self.found.values())

    @property
    def has_text_to_read(self) -> bool:
        return any(each.key not in self.read for each in self.looks.to_read)

    @property
    def inquiry(self) -> Inquiry:
        return Inquiry(self.question, self.ranked, self.part.typed if self.part and self.part.is_of_a_row else "")


class PartResult(NamedTuple):
    """What came of a question, or of one part of a row."""

    typed: str
    condition: YesNo | None
    answer: Candidate | None
    search: Search


class AskInput(TypedDict, total=False):
    question: str
    sources: Sequence[str] | None
    request: Request


class AskOutput(TypedDict, total=False):
    """These keys are public, as the nodes' names are."""

    question: str
    documents: list[Passage]
    web_search: bool
    generation: str
    answer: Answer


class AskState(AskInput, AskOutput, total=False):
    plan: Plan
    search: Search
    # Where the next passages come from, if there is anywhere left to look.
    next_source: Literal["documents", "web"] | None
    candidates: list[Candidate]
    decision: Decision | None
    # The latest candidate that the check let through.
    accepted: Candidate | None
    earlier_parts: list[PartResult]
    attempts: int
    # Why there is no answer so far.
    reason: Reason
    # What kept the run from searching the web, or from judging. A refusal after either proves nothing.
    web_failure: str | None
    failure: str | None
    warnings: Annotated[list[str], operator.add]
    steps: Annotated[list[Step], operator.add]


# What a node changes, and one line that says what it did.
Outcome = tuple[AskState, str]


def new_search(asked: str, part: Part | None = None, searches: Sequence[str] = ()) -> AskState:
    question, examples = parse_question(asked), f" {part.examples}" if part and part.examples else ""
    search = Search(asked + examples, question, part, [question.text + examples], [asked], looks=Looks(searches))
    return {
        "search": search,
        "web_search": False,
        "candidates": [],
        "decision": None,
        "accepted": None,
        "reason": "not_found",
    }


def results_of(state: AskState) -> list[PartResult]:
    search = state["search"]
    accepted = None if state["reason"] == "conflict" else state["accepted"]
    part = search.part or Part(search.asked, search.asked)
    return [*state["earlier_parts"], PartResult(part.typed, part.condition, accepted, search)]
