"""The results that citewell returns. They are the same in Python and in JSON."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

Reason = Literal["not_found", "unsupported", "conflict", "partial", "language"]
Label = Literal["supported", "contradicted", "not_found"]
YesNo = Literal["yes", "no"]


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Place(_Result):
    """Where text stands in its document. A field that the format does not have is None."""

    page: int | None = None
    section: str | None = None
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None


class Passage(_Result):
    """A stretch of a document. `text` starts with the lead-ins that its list items hang from."""

    source: str
    version: str
    chunk: int
    relevance: float
    place: Place
    text: str
    start: int
    end: int


class Citation(_Result):
    """`quote` is exactly the stored text of that `version` from `start` to `end`."""

    source: str
    version: str
    chunk: int
    relevance: float
    place: Place
    quote: str
    start: int
    end: int


class Claim(_Result):
    text: str
    citations: list[Citation]


class CheckedClaim(Claim):
    """The citations support the claim or contradict it. `reason` says why it is not supported."""

    label: Label
    score: float
    reason: str | None = None


class Verdict(_Result):
    """`score` is that of the weakest claim."""

    supported: bool
    score: float
    claims: list[CheckedClaim]
    warnings: list[str] = []


class Step(_Result):
    """The calls and tokens are those of chat models."""

    name: str
    detail: str
    ms: int
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Usage(_Result):
    """Calls to chat models. Local models cost nothing and are not counted."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Answer(_Result):
    id: str
    question: str
    interpreted_as: str | None = None
    status: Literal["answered", "no_answer"]
    text: str
    yes_no: YesNo | None = None
    confidence: Literal["HIGH", "MEDIUM", "LOW"]
    score: float | None = None
    max_error: float
    calibrated: bool = False
    basis: Literal["documents", "approved", "web", "model"] = "documents"
    reason: Reason | None = None
    attempts: int
    claims: list[Claim] = []
    leads: list[Passage] = []
    warnings: list[str] = []
    steps: list[Step] = []
    usage: Usage = Usage()


class HistoryEntry(Answer):
    asked_at: datetime
    collection: str


class Skipped(NamedTuple):
    source: str
    reason: str


class IngestReport(_Result):
    added: list[str] = []
    updated: list[str] = []
    removed: list[str] = []
    unchanged: list[str] = []
    skipped: list[Skipped] = []
    warnings: list[str] = []


class DocumentInfo(_Result):
    source: str
    path: str
    version: str
    passages: int
    ingested_at: datetime
    warnings: list[str]


class Finding(_Result):
    """One line of the doctor's report. `fix` is set when something should be done."""

    name: str
    status: Literal["ok", "note", "failed"]
    detail: str
    fix: str | None = None
