"""The state of the tutor's graph, and what its nodes work with. None of it is public."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypedDict

from citewell.answerers.chat import Writer, Written
from citewell.documents.excerpt import Excerpt
from citewell.domain import Step
from citewell.evidence.validator import Validator
from citewell.lesson import (
    WRITTEN_CARDS,
    CardName,
    Example,
    Explanation,
    Intent,
    Lesson,
    Level,
    Simplification,
    Validation,
)
from citewell.models.local import LocalModels
from citewell.retrieval.search import Searcher
from citewell.store.index import Index
from citewell.tutor.agents import Agents
from citewell.tutor.following import Earlier
from citewell.tutor.notes import Notes


@dataclass(frozen=True)
class TutorTools:
    """Without `agents`, the lesson is study notes. `logs` is the folder for the traces of failures."""

    index: Index
    models: LocalModels
    searcher: Searcher
    grader: Writer | None
    agents: Agents | None
    validator: Validator | None
    logs: Path


class TutorInput(TypedDict, total=False):
    question: str
    level: Level | None
    history: Sequence[Lesson]


class TutorState(TutorInput, total=False):
    id: str
    # The question after screening, and what the documents are searched for.
    asked: str
    sought: str
    # For a follow-up: the lessons on its topic, the cards that it needs, and its words as they stand alone.
    earlier: Earlier | None
    parts: Sequence[CardName]
    restated: str | None
    passages: list[Excerpt]
    notes: Notes
    # Claims that wait for their check.
    written: Written | None
    intent: Intent
    explanation: Explanation
    simplification: Simplification
    example: Example
    validation: Validation
    # Each text as it was written, unchecked sentences included: the latest, and the one before its correction.
    drafts: Annotated[dict[CardName, str], operator.or_]
    first_drafts: dict[CardName, str]
    # Whether each retelling was made from claims that were still being checked, and whether one of them failed.
    retells_a_draft: Annotated[dict[CardName, bool], operator.or_]
    draft_had_faults: bool
    # The parts that the round of correction writes again, each with its criticism.
    to_correct: dict[CardName, str]
    lesson: Lesson
    warnings: Annotated[list[str], operator.add]
    steps: Annotated[list[Step], operator.add]


# What a node changes, and one line that says what it did.
Outcome = tuple[TutorState, str]


def explanation_in(state: TutorState) -> Explanation:
    """The one that the other cards rest on. In a follow-up that needs none, that is an earlier one."""
    earlier = state["earlier"].explanation if state["earlier"] and "explanation" not in state["parts"] else None
    return earlier or state["explanation"]


def written_cards(state: TutorState) -> list[CardName]:
    return [part for part in WRITTEN_CARDS if state[part].text and state[part].status != "failed"]
