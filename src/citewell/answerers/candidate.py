"""An answerer turns a `Task` into scored candidates. None reaches the user but through the check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from citewell.answerers.chat import Brief, Material, Writer
from citewell.confidence.scores import Signals
from citewell.confidence.thresholds import Group
from citewell.documents.excerpt import Excerpt
from citewell.domain import Citation, Claim, YesNo
from citewell.evidence.applies import Inquiry
from citewell.evidence.drafts import Draft, Failure
from citewell.evidence.relevance import worth_reading
from citewell.evidence.statements import citations_of
from citewell.language.question import Question
from citewell.language.replies import verdict_of
from citewell.models.local import LocalModels

# The score of a candidate when the evidence points two ways.
TOSS_UP = 0.5

# Where an answer's words come from: the documents, a clause that was looked up, a chat model with passages, or without.
Mode = Literal["extract", "clause", "written", "closed_book"]


@dataclass(frozen=True)
class Task:
    """`passages` are relevant and new, and `earlier` were read in an earlier attempt. Both come best first.

    `asked` is the question in the user's words. A writer reads the `material`, and `failures` and `missing` say what
    was wrong with its last try.
    """

    mode: Mode
    asked: str
    inquiry: Inquiry
    passages: Sequence[Excerpt]
    models: LocalModels
    earlier: Sequence[Excerpt] = ()
    writer: Writer | None = None
    material: Material = field(default_factory=Material)
    failures: Sequence[Failure] = ()
    missing: str = ""
    brief: Brief | None = None
    is_narrowed: bool = False

    @property
    def question(self) -> Question:
        return self.inquiry.question

    @property
    def to_read(self) -> Sequence[Excerpt]:
        """A later search seldom brings the answer, so it gets less of the large models' time."""
        return self.passages[:1] if self.earlier else worth_reading(self.passages)

    def objection_to(self, candidate: "Candidate") -> str | None:
        inquiry = replace(self.inquiry, value=candidate.value)
        return next(filter(None, map(inquiry.objection, candidate.quotes)), None)


class QuotedClaim(NamedTuple):
    """Unless `citations` are given, they are those of the quotes."""

    text: str
    quotes: Sequence[Excerpt] = ()
    citations: Sequence[Citation] = ()

    def as_claim(self) -> Claim:
        return Claim(text=self.text, citations=[*self.citations] or citations_of(self.quotes))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A possible answer. `score` is the chance that it is right: 0 if not worth a check, None if none can be given."""

    kind: str
    claims: Sequence[QuotedClaim]
    score: float | None = 0
    group: Group = "other"
    yes_no: YesNo | None = None
    # The bare fact within its text, by which it is compared with others.
    value: str = ""
    signals: Signals = field(default_factory=dict)
    # What is asked that its quotes leave out.
    gaps: Sequence[str] = ()
    warnings: Sequence[str] = ()
    # A chat model's sentences. They become `claims` as the check finds support for them, or else `failures`.
    draft: Draft | None = None
    failures: Sequence[Failure] = ()
    layout: Literal["prose", "steps", "list"] = "prose"
    # A line about it: its writer's at first, and the check's once it is accepted.
    remark: str = ""

    @property
    def quotes(self) -> list[Excerpt]:
        return [quote for claim in self.claims for quote in claim.quotes]

    @property
    def quote(self) -> Excerpt:
        return self.quotes[0]

    @property
    def text(self) -> str:
        mark = {"prose": "", "list": "- ", "steps": "{}. "}[self.layout if len(self.claims) > 1 else "prose"]
        lines = [mark.format(number) + claim.text for number, claim in enumerate(self.claims, 1)]
        verdict = [f"{self.yes_no.capitalize()}."] if self.yes_no and not (lines and verdict_of(lines[0])) else []
        return ("\n" if mark else " ").join(verdict + lines)


def extract(
    kind: str, quote: Excerpt, text: str, signals: Signals, value: str = "", yes_no: YesNo | None = None
) -> Candidate:
    """A candidate in the documents' own words."""
    return Candidate(kind, [QuotedClaim(text, [quote])], value=value, yes_no=yes_no, signals=signals)


Answerer = Callable[[Task], Sequence[Candidate]]

ANSWERERS: dict[Answerer, Mode] = {}


def answerer(mode: Mode) -> Callable[[Answerer], Answerer]:
    """The function is asked whenever a task has this mode. It gives no candidates if the question is not its kind."""

    def register(propose: Answerer) -> Answerer:
        ANSWERERS[propose] = mode
        return propose

    return register


def candidates_for(task: Task) -> list[Candidate]:
    return [each for propose, mode in ANSWERERS.items() if mode == task.mode for each in propose(task)]
