"""The results that citewell returns. They are the same in Python and in JSON."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from citewell.people import Role

Reason = Literal["not_found", "unsupported", "conflict", "partial", "language"]
Label = Literal["supported", "contradicted", "not_found"]
YesNo = Literal["yes", "no"]
Confidence = Literal["HIGH", "MEDIUM", "LOW"]
Basis = Literal["documents", "approved", "web", "model"]
EntryKind = Literal["ask", "explain", "row"]
Act = Literal[
    "uploaded",
    "removed",
    "purged",
    "approved",
    "withdrew",
    "restored",
    "deleted the approved answer",
    "edited",
    "undid the edit of",
    "assigned",
    "unassigned",
    "deleted the questionnaire",
    "deleted the collection",
    "added the user",
    "changed the user",
    "renewed the token of",
    "removed the user",
]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(Result):
    """Where text stands in its document. A field that the format does not have is None."""

    page: int | None = None
    section: str | None = None
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None
    line: int | None = None


class Passage(Result):
    """A stretch of a document. `text` starts with the lead-ins that its list items hang from."""

    source: str
    version: str
    chunk: int
    relevance: float
    place: Place
    text: str
    start: int
    end: int
    url: str | None = None


class Lead(Passage):
    """Close to what was asked, but not confirmed. `quote` is the sentence of its `text` that bears most on that."""

    quote: str = ""

    def parted(self) -> tuple[str, str, str]:
        """Its text before the quote, the quote, and the rest. With no quote to mark, all of it comes first."""
        return self.text.rpartition(self.quote) if self.quote and self.quote in self.text else (self.text, "", "")


class Citation(Result):
    """`quote` is exactly the stored text of that `version` from `start` to `end`. `url` leads to a remote original."""

    source: str
    version: str
    chunk: int
    relevance: float
    place: Place
    quote: str
    start: int
    end: int
    url: str | None = None


class Claim(Result):
    text: str
    citations: list[Citation]


class CheckedClaim(Claim):
    """The citations support the claim or contradict it. `reason` says why it is not supported."""

    label: Label
    score: float
    reason: str | None = None


class Verdict(Result):
    """`score` is that of the weakest claim."""

    supported: bool
    score: float
    claims: list[CheckedClaim]
    warnings: list[str] = []


class Step(Result):
    """The calls and tokens are those of chat models."""

    name: str
    detail: str
    ms: int
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Usage(Result):
    """Calls to chat models. Local models cost nothing and are not counted."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Answer(Result):
    id: str
    question: str
    interpreted_as: str | None = None
    status: Literal["answered", "no_answer"]
    text: str
    yes_no: YesNo | None = None
    confidence: Confidence
    score: float | None = None
    max_error: float
    calibrated: bool = False
    basis: Basis = "documents"
    reason: Reason | None = None
    attempts: int
    claims: list[Claim] = []
    missing: list[str] = []
    choices: list[str] = []
    sources: list[str] = []
    leads: list[Lead] = []
    warnings: list[str] = []
    steps: list[Step] = []
    usage: Usage = Usage()
    remarks: str = ""


class HistoryEntry(Answer):
    """A "row" is one of a questionnaire. `thread` is the id of the first question of its conversation."""

    asked_at: datetime
    collection: str
    kind: EntryKind
    thread: str
    changed: list[str] = Field([], description="The documents that it quotes, and that have since changed or gone.")


class HistoryLine(Result):
    """An entry of the history, in brief."""

    id: str
    kind: EntryKind
    thread: str
    asked_at: datetime
    question: str
    status: Literal["answered", "no_answer"]
    confidence: Confidence


class AnswerReview(Result):
    """`right` is None for an answer of the random sample that still waits for its review."""

    answer_id: str
    right: bool | None
    correction: str
    in_sample: bool


class Skipped(NamedTuple):
    source: str
    reason: str


class IngestReport(Result):
    added: list[str] = []
    updated: list[str] = []
    removed: list[str] = []
    unchanged: list[str] = []
    skipped: list[Skipped] = []
    warnings: list[str] = []


class TransferReport(Result):
    """What an export or an import carried."""

    collection: str
    path: str
    documents: int
    passages: int
    history: int
    approved: int
    reviews: int
    calibrations: int
    questionnaires: int
    warnings: list[str]


class FaqResult(Result):
    """One row of the FAQ format, whose spelling the names keep."""

    faqQuestion: Any
    Question: str
    iterationCount: int
    status: Literal["answered", "no_answer", "error"]
    Answer: str
    checkedAnswer: bool
    remarks: str
    confidence: Confidence | None
    basis: Basis | None
    citations: list[Citation]
    score: float | None = None
    calibrated: bool = False
    document: str | None = Field(default=None, exclude_if=lambda document: document is None)
    # These two are no part of the FAQ format.
    reason: Reason | None = Field(default=None, exclude=True)
    topic: str = Field(default="", exclude=True)


class FaqReport(Result):
    """`output` and `warnings` are no part of the FAQ format, so its JSON leaves them out."""

    totalQuestions: int
    processedAt: datetime
    results: list[FaqResult]
    output: Path = Field(exclude=True)
    warnings: list[str] = Field(exclude=True)


class FaqEvent(Result):
    """Progress through a file: a note, an attempt at the row `ref`, or a row that is finished."""

    kind: Literal["note", "attempt", "row"]
    text: str = ""
    ref: str = ""
    done: int = 0
    total: int = 0


class FormQuestion(Result):
    """`row` counts the rows of a sheet, the lines of a text or the items of a JSON list."""

    sheet: str | None
    row: int
    ref: Any
    question: str
    answer: str


class FormPreview(Result):
    found: list[str]
    questions: list[FormQuestion]


class ApprovalReport(Result):
    source: str
    approved: int
    skipped: list[Skipped]
    warnings: list[str]


class QuoteChange(Result):
    """`new` is None when the text is gone."""

    source: str
    old: str
    new: str | None


class StaleAnswer(FormQuestion):
    status: Literal["changed", "gone", "contradicted"]
    changes: list[QuoteChange]


class RecheckReport(Result):
    current: int
    stale: list[StaleAnswer]
    unchecked: list[Skipped]
    warnings: list[str]


class DocumentInfo(Result):
    source: str
    path: str
    version: str
    passages: int
    ingested_at: datetime
    warnings: list[str]


class User(Result):
    """`role` is the highest of their `roles` by collection. An administrator has all `collections`, so none is listed.

    One who `signs_in` does so through OpenID Connect.
    """

    name: str
    role: Role
    collections: list[str]
    roles: dict[str, Role]
    signs_in: bool
    added_at: datetime

    @property
    def rights(self) -> str:
        held = {role: [name for name, own in self.roles.items() if own == role] for role in ("editor", "reader")}
        listed = "; ".join(f"{role} of {', '.join(names)}" for role, names in held.items() if names)
        return "administrator of all collections" if self.role == "admin" else listed or "with no collection"


class UserWithToken(User):
    token: str = Field(repr=False)


class Activity(Result):
    """`subject` names a document, an approved answer's question, a questionnaire's row, a collection or a user."""

    at: datetime
    person: str
    act: Act
    subject: str


class Finding(Result):
    """One line of the doctor's report. `fix` is set when something should be done."""

    name: str
    status: Literal["ok", "note", "failed"]
    detail: str
    fix: str | None = None


def whereabouts(origin: Passage | Citation) -> list[str]:
    """The source and its place, as a reader would name them."""
    place = origin.place
    numbered = {name: f"{name} {value}" for name, value in place if value}
    parts = numbered.get("page"), numbered.get("slide"), place.sheet, numbered.get("row"), numbered.get("line")
    section = (place.section or "").removeprefix(place.sheet or "").removeprefix(" > ")
    return [origin.source, *filter(None, [*parts, section])]


def usage_of(steps: Sequence[Step]) -> Usage:
    return Usage(**{name: sum(getattr(step, name) for step in steps) for name in Usage.model_fields})
