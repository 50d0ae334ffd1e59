"""The tutor's first steps: screen, then intent and retrieve side by side, or for a follow-up, follow."""

import re
import uuid
from dataclasses import dataclass

from citewell import remedies
from citewell.documents.orders import orders_warnings
from citewell.errors import ServiceError
from citewell.evidence.relevance import is_beyond_the_models, relevant
from citewell.language.question import MAX_QUESTION_LENGTH, parse_question
from citewell.language.words import counted, with_is, words
from citewell.lesson import WRITTEN_CARDS, Example, Explanation, Intent, Simplification, Validation
from citewell.retrieval.rewrite import in_collection_words, with_changes
from citewell.store.index import Snapshot
from citewell.tutor.agents import StudentIntent
from citewell.tutor.following import Earlier, step_named
from citewell.tutor.notes import read_intent, take_notes
from citewell.tutor.screening import screen
from citewell.tutor.state import Outcome, TutorState, TutorTools
from citewell.tutor.topics import topic_of

_PASSAGES_FOUND, _PASSAGES_GRADED = 12, 8
_NOTHING_ASKED = "Screening left nothing to explain. Ask about a topic."
_REFERS_BACK = re.compile(r"\b(?:it|its|they|their|that|this)\b", re.IGNORECASE)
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
            "sought": asked,
            "earlier": Earlier.of(state["history"]) if state.get("history") else None,
            "parts": WRITTEN_CARDS,
            "restated": None,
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
            # It stands if there is no chat model, or if that fails.
            guess = read_intent(asked, parse_question(asked[:MAX_QUESTION_LENGTH]))
            update["intent"] = guess.model_copy(update={"level": state.get("level") or guess.level})
        return update, f"{counted(len(warnings), 'thing')} taken out" if warnings else "nothing to take out"

    def intent(self, state: TutorState) -> Outcome:
        if not self.tools.agents:  # the search names the subject
            return {}, f"{state['intent'].level}; {state['intent'].help}"
        intent = _screened(self.tools.agents.find_intent(state["asked"]), state)
        return {"intent": intent}, f"{intent.subject}; {intent.level}; {intent.help}"

    def follow(self, state: TutorState) -> Outcome:
        """Chooses the agents. A click needs no call for that."""
        earlier, asked, agents = state["earlier"], state["asked"], self.tools.agents
        assert earlier
        intent = earlier.intent.model_copy(update={"level": state.get("level") or earlier.intent.level})
        update: TutorState = {"intent": intent}
        if (number := step_named(asked)) and not earlier.step_in(asked)[0]:
            update["warnings"] = [f"No example so far has a step {number}."]
        if move := earlier.move_in(asked):
            parts, sought = move.parts, earlier.question
            update["asked"] = move.request
        elif agents:
            found = agents.follow(asked, intent.level, earlier.told)
            parts = WRITTEN_CARDS if found.needs == "lesson" else [found.needs]
            sought = (screen(found.question[:MAX_QUESTION_LENGTH]).text if words(found.question) else "") or asked
            update |= {"intent": _screened(found, state), "restated": sought}
        else:
            parts, sought = WRITTEN_CARDS, _REFERS_BACK.sub(lambda _: intent.subject, asked, count=1)
            update["restated"] = sought
        if "explanation" not in parts and not earlier.explanation:  # there is nothing sound to build on
            parts = WRITTEN_CARDS
            update |= {"asked": earlier.question} if move else {}
        if len(parts) == len(WRITTEN_CARDS):
            update |= {
                "earlier": None,
                "restated": sought,
                "asked": update.get("asked", asked) if "\n" in asked else sought,
            }
        update |= {"parts": parts, "sought": sought}
        return update, f"needs: {', '.join(parts)}"

    def retrieve(self, state: TutorState) -> Outcome:
        index, grader = self.tools.index, self.tools.grader
        if not index.has_documents():
            return {}, "the collection is empty"
        with index.snapshot() as snapshot:
            sought, unread = self._respelled(state["sought"][:MAX_QUESTION_LENGTH], snapshot), snapshot.warnings()
            question = parse_question(sought)
            topic = None if grader else topic_of(sought, snapshot, self.tools.searcher, self.tools.models)
            found = topic.passages if topic else []
            found = found or self.tools.searcher.search(snapshot, question.text, _PASSAGES_FOUND)
        if is_beyond_the_models(question, found):
            return {"warnings": ["The documents were not used: the English models cannot judge this text."]}, "none"
        passages, warnings = relevant(question, found, found)[:_PASSAGES_GRADED], []
        if topic:
            lessons = state["earlier"].lessons if state["earlier"] else []
            claims = [claim for each in lessons for claim in (*each.explanation.claims, *each.example.claims)]
            notes = take_notes(question, topic, [each for claim in claims for each in claim.citations])
            heading = next((each.headings[-1] for each in topic.passages if each.headings), "")
            intent = state["intent"].model_copy(update={"subject": topic.name or heading or state["intent"].subject})
            update: TutorState = {
                "notes": notes,
                "intent": intent,
                "warnings": orders_warnings(topic.passages) + unread,
            }
            return update, "passages on the topic" if topic.passages else "no passage on the topic"
        assert grader
        if passages:
            self.tools.models.checker.encoder.open_ahead()
            try:
                graded = grader.grade(state["sought"], passages, {"collection": index.coverage()})
                grades = graded.grading
                # A textbook's topic that the documents only touch is better taught whole.
                covers = grades.enough or grades.route == "documents"
                passages = [each for each in passages if graded.grades.get(each.key) and covers]
                warnings += ["The documents may cover only a part of this."] if passages and not grades.enough else []
            except ServiceError as exc:  # the explanation's writer can still tell whether they cover it
                warnings.append(f"The passages could not be graded. {exc}")
        warnings += orders_warnings(passage for passage in passages) if passages else unread
        return {"passages": passages, "warnings": warnings}, f"{counted(len(passages), 'passage')} on the topic"

    def _respelled(self, sought: str, snapshot: Snapshot) -> str:
        sought = with_is(sought)
        changes = in_collection_words(sought, snapshot, self.tools.models.reranker.knows)
        return with_changes(sought, changes) if changes else sought


def _screened(found: StudentIntent, state: TutorState) -> Intent:
    """Every later agent is shown the subject, so it is screened as the question was."""
    subject = screen(found.subject[:100]).text if any(map(str.isalnum, found.subject[:100])) else ""
    return Intent(subject=subject or state["intent"].subject, level=state.get("level") or found.level, help=found.help)
