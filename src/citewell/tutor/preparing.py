"""The tutor's first steps: screen, then intent and retrieve side by side."""

import uuid
from dataclasses import dataclass

from citewell import remedies
from citewell.documents.orders import orders_warnings
from citewell.errors import ServiceError
from citewell.evidence.relevance import is_beyond_the_models, relevant
from citewell.language.question import MAX_QUESTION_LENGTH, parse_question
from citewell.language.words import counted
from citewell.lesson import Example, Explanation, Intent, Simplification, Validation
from citewell.tutor.notes import read_intent, take_notes, without_request
from citewell.tutor.screening import screen
from citewell.tutor.state import Outcome, TutorState, TutorTools

_PASSAGES_FOUND, _PASSAGES_GRADED = 12, 8
_NOTHING_ASKED = "Screening left nothing to explain. Ask about a topic."
_NO_EXPLANATION = "There is no explanation to work from."


@dataclass(frozen=True)
class PreparingNodes:
    tools: TutorTools

    def screen(self, state: TutorState) -> Outcome:
        asked, warnings = screen(state["question"])
        why_not = _NO_EXPLANATION if asked else _NOTHING_ASKED

        def skipped(addition: str) -> str:
            return (
                why_not
                if self.tools.agents or not asked
                else f"A chat model would {addition}. {remedies.CHOOSE_MODEL()}"
            )

        update: TutorState = {
            "id": uuid.uuid4().hex,
            "asked": asked,
            "passages": [],
            "written": None,
            "intent": Intent(status="skipped", message=why_not),
            "explanation": Explanation(status="skipped", message=why_not),
            "simplification": Simplification(status="skipped", message=skipped("retell this with a physical analogy")),
            "example": Example(status="skipped", message=skipped("work an example through, step by step")),
            "validation": Validation(status="skipped", message=skipped("judge its lesson, and correct it once")),
            "to_correct": {},
            "first_drafts": {},
            "warnings": warnings,
        }
        if asked:
            update["reading"] = reading = parse_question(without_request(asked)[:MAX_QUESTION_LENGTH])
            # It stands if there is no chat model, or if that fails.
            guess = read_intent(asked, reading)
            update["intent"] = guess.model_copy(update={"level": state.get("level") or guess.level})
        return update, f"{counted(len(warnings), 'thing')} taken out" if warnings else "nothing to take out"

    def intent(self, state: TutorState) -> Outcome:
        intent = state["intent"]
        if self.tools.agents:
            found = self.tools.agents.find_intent(state["asked"])
            # Every later agent is shown the subject, so it is screened as the question was.
            subject = screen(found.subject[:100]).text if any(map(str.isalnum, found.subject[:100])) else ""
            intent = Intent(subject=subject or intent.subject, level=state.get("level") or found.level, help=found.help)
        return {"intent": intent}, f"{intent.subject}; {intent.level}; {intent.help}"

    def retrieve(self, state: TutorState) -> Outcome:
        question, index, grader = state["reading"], self.tools.index, self.tools.grader
        if not index.has_documents():
            return {}, "the collection is empty"
        with index.snapshot() as snapshot:
            found = self.tools.searcher.search(snapshot, question.text, _PASSAGES_FOUND)
            unread = snapshot.warnings()
        if is_beyond_the_models(question, found):
            return {"warnings": ["The documents were not used: the English models cannot judge this text."]}, "none"
        passages, warnings = relevant(question, found, found)[:_PASSAGES_GRADED], []
        if not grader:
            notes = take_notes(question, found)
            detail = "passages on the topic" if notes.definition or notes.explanation else "no passage on the topic"
            return {"notes": notes, "warnings": orders_warnings(passage for passage in passages) + unread}, detail
        if passages:
            self.tools.models.checker.encoder.open_ahead()
            try:
                graded = grader.grade(state["asked"], passages, {"collection": index.coverage()})
                grades = graded.grading
                # A textbook's topic that the documents only touch is better taught whole.
                covers = grades.enough or grades.route == "documents"
                passages = [each for each in passages if graded.grades.get(each.key) and covers]
                warnings += ["The documents may cover only a part of this."] if passages and not grades.enough else []
            except ServiceError as exc:  # the explanation's writer can still tell whether they cover it
                warnings.append(f"The passages could not be graded. {exc}")
        warnings += orders_warnings(passage for passage in passages) if passages else unread
        return {"passages": passages, "warnings": warnings}, f"{counted(len(passages), 'passage')} on the topic"
