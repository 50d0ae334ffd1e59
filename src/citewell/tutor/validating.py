"""The tutor's steps that judge: validate, and the one round of correction."""

from dataclasses import dataclass, replace

from citewell.language.words import as_sentence, counted
from citewell.lesson import WRITTEN_CARDS, CardName, CardVerdict, Validation
from citewell.tutor.agents import CardJudging, Submission
from citewell.tutor.state import Outcome, TutorState, TutorTools, explanation_in, written_cards

_FOLLOW = "The explanation was corrected. Follow it, and drop whatever it no longer says."
_RETELLS_A_REJECTED_DRAFT = "It rests on an explanation that did not pass its checks."


@dataclass(frozen=True)
class ValidatingNodes:
    tools: TutorTools

    def validate(self, state: TutorState) -> Outcome:
        assert self.tools.agents
        judged, round_number = to_judge(state), 2 if state["to_correct"] else 1
        quotes = [citation.quote for claim in explanation_in(state).claims for citation in claim.citations]
        texts = {part: state[part].text for part in written_cards(state)}
        submission = Submission(state["asked"], state["intent"].level, texts, [*dict.fromkeys(quotes)])
        if earlier := state["earlier"]:
            submission = replace(submission, earlier=earlier.told, step=earlier.step_in(state["asked"])[1])
        verdicts = self.tools.agents.validate(submission, judged)
        reviews = [_verdict(state, part, round_number, verdict) for part, verdict in verdicts.items()]
        failing = ", ".join(review.part for review in reviews if not (review.accurate and review.complete))
        validation = Validation(reviews=[*state["validation"].reviews, *reviews])
        return {"validation": validation}, f"turned down: {failing}" if failing else "all passed"

    def correct(self, state: TutorState) -> Outcome:
        criticisms = to_correct(state)
        if "explanation" in criticisms:
            criticisms |= {part: f"{criticisms.get(part, '')} {_FOLLOW}".strip() for part in _retellings(state)}
        update: TutorState = {"to_correct": criticisms, "first_drafts": dict(state["drafts"])}
        return update, f"one round, for: {', '.join(criticisms)}"


def to_judge(state: TutorState) -> list[CardName]:
    """In the second round, only what was written anew. The same text gets no second chance."""
    return [part for part in written_cards(state) if not state["to_correct"] or _was_changed(state, part)]


def to_correct(state: TutorState) -> dict[CardName, str]:
    """Empty once there has been a correction."""
    if state["to_correct"]:
        return {}
    drafted = [part for part in WRITTEN_CARDS if part in state["drafts"] and state[part].status != "failed"]
    return {part: criticism for part in drafted if (criticism := criticism_of(state, part))}


def criticism_of(state: TutorState, part: CardName) -> str:
    """All that the checks in code and the validator hold against the part as it now stands."""
    if review := _verdict_on(state, part):
        return "" if review.accurate and review.complete else review.criticism
    return " ".join(_faults_found_by_code(state, part))


def why_not_validated(state: TutorState, part: CardName) -> str | None:
    """A check that could not run has failed."""
    explanation = state["explanation"]
    reasons = [criticism_of(state, part)]
    if part == "explanation" and explanation.conflict:
        reasons.append("Two passages disagree.")
    if part != "explanation" and _has_unsound_explanation(state):
        reasons.append(_RETELLS_A_REJECTED_DRAFT)
    if state[part].text and not _verdict_on(state, part):
        reasons.append("The validator could not judge it.")
    return " ".join(filter(None, reasons)) or None


def _faults_found_by_code(state: TutorState, part: CardName) -> list[str]:
    if part == "explanation" and (rejected := state["explanation"].rejected):
        return [f"{counted(len(rejected), 'sentence')} failed the check against the documents."]
    wrong = [each for each in state["example"].calculations if part == "example" and not each.is_right]
    return [f"The arithmetic is wrong in {each.text}: the left side comes to {each.value}." for each in wrong]


def _verdict(state: TutorState, part: CardName, round_number: int, verdict: CardJudging) -> CardVerdict:
    """No model can overrule a check in code."""
    faults = _faults_found_by_code(state, part)
    own = as_sentence(verdict.criticism or f"It is not {'complete' if verdict.accurate else 'accurate'}")
    return CardVerdict(
        part=part,
        round=round_number,
        accurate=verdict.accurate and not faults,
        complete=verdict.complete,
        criticism=" ".join(faults if verdict.accurate and verdict.complete else [*faults, own]),
    )


def _verdict_on(state: TutorState, part: CardName) -> CardVerdict | None:
    wanted = part, 2 if _was_changed(state, part) else 1
    return next((review for review in state["validation"].reviews if (review.part, review.round) == wanted), None)


def _was_changed(state: TutorState, part: CardName) -> bool:
    """A retelling that stayed the same is still new beside a corrected explanation."""
    first = state["first_drafts"]
    return part in state["to_correct"] and any(
        first.get(each) != state["drafts"].get(each) for each in (part, WRITTEN_CARDS[0])
    )


def _has_unsound_explanation(state: TutorState) -> bool:
    explanation, review = explanation_in(state), _verdict_on(state, "explanation")
    is_inaccurate = explanation.rejected or (review and not review.accurate)
    return bool(is_inaccurate or explanation.status == "failed" or not explanation.text)


def _retellings(state: TutorState) -> list[CardName]:
    return [part for part in written_cards(state) if part != "explanation"]
