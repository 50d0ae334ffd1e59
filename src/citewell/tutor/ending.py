"""The tutor's last step: each card's standing and cost, the diffs, and the entry in the history."""

from collections.abc import Mapping, Sequence
from typing import Any

from citewell.documents.excerpt import Excerpt
from citewell.domain import Answer, Lead, Step, usage_of
from citewell.errors import StoreError
from citewell.lesson import WRITTEN_CARDS, Diff, Lesson, Status, Teaching
from citewell.settings import DEFAULT_MAX_ERROR
from citewell.store.history import History
from citewell.tutor.diffs import diff
from citewell.tutor.following import is_a_click
from citewell.tutor.state import Outcome, TutorState
from citewell.tutor.validating import why_not_validated
from citewell.unicode import well_formed

_WITHHELD = "It was made from sentences that failed their check against the documents, so it is not shown."
# The card that each step works for.
CARD_OF = {
    "intent": "intent",
    "follow": "intent",
    "retrieve": "explanation",
    "explain": "explanation",
    "check": "explanation",
    "simplify": "simplification",
    "example": "example",
    "validate": "validation",
}


def finish(state: TutorState) -> Outcome:
    cards: dict[str, Any] = {name: card for name, card in state.items() if name in CARD_OF.values()}
    for part in WRITTEN_CARDS:
        if part not in state["parts"]:
            cards[part] = type(state[part])(status="skipped")
        elif state["retells_a_draft"].get(part) and state.get("draft_had_faults"):
            status: Status = "failed" if state[part].status == "failed" else "skipped"
            cards[part] = type(state[part])(status=status, message=state[part].message or _WITHHELD)
        elif part in state["drafts"]:
            criticism = why_not_validated(state, part)
            status = "failed" if state[part].status == "failed" else "not_validated" if criticism else "ok"
            cards[part] = state[part].model_copy(update={"status": status, "criticism": criticism})
    passed = state["validation"].status == "ok" and all(cards[part].status == "ok" for part in state["parts"])
    cards["validation"] = state["validation"].model_copy(update={"passed": passed})
    typed, earlier = well_formed(state["question"]), state["earlier"]
    read_as = state["restated"] or ("" if is_a_click(typed) else state["asked"])
    lesson = Lesson(
        id=state["id"],
        question=typed,
        interpreted_as=None if read_as in ("", typed.strip()) else read_as,
        follows=state["history"][-1].id if state.get("history") else None,
        parts=[*state["parts"]],
        step=earlier.step_in(state["asked"])[0] if earlier else None,
        corrections=1 if state["to_correct"] else 0,
        diffs=_diffs(state, cards),
        warnings=[*dict.fromkeys(state["warnings"])],
        **{name: card.model_copy(update=_cost(state["steps"], name)) for name, card in cards.items()},
    )
    faulty = [
        f"{name} {card.status.replace('_', ' ')}"
        for name, card in cards.items()
        if card.status in ("failed", "not_validated")
    ]
    return {"lesson": lesson}, ", ".join(faulty) or ("validated" if passed else "done")


def filed(lesson: Lesson, state: TutorState, last: Step, history: History) -> Lesson:
    steps = [*state["steps"], last]
    lesson = lesson.model_copy(update={"steps": steps, "usage": usage_of(steps)})
    try:
        history.add_lesson(_as_answer(lesson, state["passages"]), lesson)
    except StoreError as exc:
        return lesson.model_copy(update={"warnings": [*lesson.warnings, f"Not saved in the history. {exc}"]})
    return lesson


def _cost(steps: Sequence[Step], card: str) -> dict[str, int]:
    own = [step for step in steps if CARD_OF.get(step.name) == card]
    return {"ms": sum(step.ms for step in own), **usage_of(own).model_dump()}


def _diffs(state: TutorState, cards: Mapping[str, Any]) -> list[Diff]:
    first, latest = state["first_drafts"], state["drafts"]
    texts = cards["explanation"].text, cards["simplification"].text
    return [
        *([diff("explanation to simplification", *texts)] if all(texts) else []),
        *(
            diff(f"{part}: draft to correction", first[part], latest[part])
            for part in state["to_correct"]
            if cards[part].status not in ("failed", "skipped")
        ),
    ]


def _as_answer(lesson: Lesson, passages: Sequence[Excerpt]) -> Answer:
    """The lesson as the history lists it: it counts as an answer only if its first part is validated."""
    explanation: Teaching = getattr(lesson, lesson.parts[0])
    is_sound = explanation.status == "ok"
    return Answer(
        **lesson.model_dump(include={"id", "question", "interpreted_as", "warnings", "steps", "usage"}),
        status="answered" if is_sound else "no_answer",
        text=explanation.text if is_sound else explanation.message or f"The {lesson.parts[0]} is not validated.",
        confidence="LOW" if not is_sound else "MEDIUM" if lesson.corrections else "HIGH",
        max_error=DEFAULT_MAX_ERROR,
        basis=explanation.basis or "documents",
        reason=None if is_sound else "not_found" if explanation.status == "skipped" else "unsupported",
        attempts=1 + lesson.corrections,
        claims=[*lesson.explanation.claims, *lesson.example.claims],
        # All that the model was shown, by which a purge finds this lesson.
        leads=[Lead(**passage.as_passage().model_dump()) for passage in passages],
    )
