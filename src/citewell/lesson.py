"""The tutor's results. They are the same in Python and in JSON."""

from datetime import date
from typing import Literal

from citewell.domain import Citation, Claim, HistoryEntry, Passage, Result, Step, Usage

Level = Literal["beginner", "intermediate", "advanced"]
Help = Literal["definition", "concept", "procedure", "problem", "comparison", "debugging"]
CardName = Literal["explanation", "simplification", "example"]
Status = Literal["ok", "not_validated", "failed", "skipped"]
QuizOutcome = Literal["right", "wrong", "asked", "unjudged"]

WRITTEN_CARDS: tuple[CardName, ...] = "explanation", "simplification", "example"


class Card(Result):
    """One agent's entry. `message` says why it failed or was skipped. The costs cover its correction too."""

    status: Status = "ok"
    message: str | None = None
    ms: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Intent(Card):
    subject: str = ""
    level: Level = "intermediate"
    help: Help = "concept"


class Teaching(Card):
    """With `claims`, `text` is plain text. Otherwise it is Markdown. `criticism` says why it is not validated."""

    text: str = ""
    basis: Literal["documents", "model"] | None = None
    claims: list[Claim] = []
    criticism: str | None = None


class RejectedClaim(Result):
    text: str
    reason: str


class Explanation(Teaching):
    """`rejected` failed the check and is no part of `text`. `conflict` is two passages that disagree."""

    definition: str | None = None
    rejected: list[RejectedClaim] = []
    conflict: list[Passage] = []


class Simplification(Teaching):
    analogy: str = ""


class Calculation(Result):
    """`value` is what the left side really comes to."""

    text: str
    value: str
    is_right: bool


class Example(Teaching):
    calculations: list[Calculation] = []


class CardVerdict(Result):
    """Round 1 judges the drafts, and round 2 their corrections."""

    part: CardName
    round: int
    accurate: bool
    complete: bool
    criticism: str


class Validation(Card):
    """`passed` is true when all the parts that were asked for are validated."""

    passed: bool = False
    reviews: list[CardVerdict] = []


class WordRun(Result):
    kind: Literal["kept", "removed", "added"]
    text: str


class Diff(Result):
    name: str
    runs: list[WordRun]


class Lesson(Result):
    """`interpreted_as` is the question as the agents got it, if that differs.

    A follow-up names the lesson that it `follows`, the `parts` that it needed and any `step` that it points at.
    """

    id: str
    question: str
    interpreted_as: str | None = None
    follows: str | None = None
    parts: list[CardName] = [*WRITTEN_CARDS]
    step: int | None = None
    intent: Intent
    explanation: Explanation
    simplification: Simplification
    example: Example
    validation: Validation
    corrections: Literal[0, 1]
    diffs: list[Diff]
    warnings: list[str] = []
    steps: list[Step] = []
    usage: Usage = Usage()


class LessonEntry(HistoryEntry, Lesson):
    """A lesson in the history. It has an answer's fields too, so that every entry can be read alike."""


class QuizQuestion(Result):
    """With no `options`, it is open. They go by the letters A, B, C and D."""

    id: str
    text: str
    options: list[str]


class QuizResult(Result):
    """A reply that only asked something, or that could not be judged, leaves the question open and its answer out."""

    outcome: QuizOutcome
    feedback: str = ""
    answer: str | None = None
    reason: str = ""
    citations: list[Citation] = []
    due_on: date | None = None


def cards_of(lesson: Lesson) -> dict[str, Card]:
    return {name: card for name, card in lesson if isinstance(card, Card)}
