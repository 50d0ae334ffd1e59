"""Check yourself: questions on a lesson, the judging of a reply, and the return of what was missed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from citewell.errors import ModelError, NotFoundError, ServiceError, UsageError
from citewell.language.words import WH_WORDS, with_is, words
from citewell.lesson import Lesson, QuizOutcome, QuizQuestion, QuizResult
from citewell.models.local import Checker
from citewell.quiz import gaps, written
from citewell.store.quizzes import Item, Quizzes
from citewell.tutor.agents import Agents
from citewell.tutor.following import Earlier
from citewell.unicode import well_formed

MOST_QUESTIONS, LONGEST_REPLY = 5, 2_000

_LETTERS = "abcdef"
_LETTER = re.compile(r"(?:(?:it.?s|option|answer|letter)[: ]+)*\(?([a-f])[).:]*(?:[ )]+(?P<text>.+))?", re.I | re.S)
_ASKS = re.compile(r"^(?:please )?(?:define|explain|(?:can|could) (?:you|i))\b|\bmean(?:ing of\b|s?\W*$)", re.I)
_TERM = re.compile(r"^(?:what(?:.s| is| are| does| do)?|define|explain)? ?(?:the )?(?:word |meaning of )?| means?$")


@dataclass(frozen=True)
class Quizzer:
    """`define` gives the documents' definition of a term, if they have one."""

    quizzes: Quizzes
    agents: Agents | None
    checker: Checker
    define: Callable[[str], str | None]

    def on(self, lessons: Sequence[Lesson]) -> list[QuizQuestion]:
        """On the last of a conversation's lessons, and those before it on its topic. They are written once."""
        last = lessons[-1].id
        if not (items := self.quizzes.of(last)):
            new = self._written(Earlier.of(lessons))[:MOST_QUESTIONS]
            items = self.quizzes.change(last, lambda stored: stored or new)
        return [_posed(last, at, item) for at, item in enumerate(items)]

    def due(self) -> list[QuizQuestion]:
        today, found = date.today(), self.quizzes.due(date.today()).items()
        listed = ((id, at, item) for id, items in found for at, item in enumerate(items))
        return [_posed(id, at, item) for id, at, item in listed if item.due_on and item.due_on <= today]

    def reply(self, question_id: str, reply: str) -> QuizResult:
        """A miss is due tomorrow, and stays so until it is answered rightly on or after that day."""
        lesson_id, _, number = well_formed(question_id).rpartition("-")
        by_number = {str(at + 1): item for at, item in enumerate(self.quizzes.of(lesson_id))}
        if not (item := by_number.get(number)):
            raise NotFoundError("There is no such question. Its lesson may have been deleted.")
        if not (reply := well_formed(reply).strip()) or len(reply) > LONGEST_REPLY:
            raise UsageError(f"A reply has 1 to {LONGEST_REPLY:,} characters. Type yours.")
        try:
            outcome, feedback = self._judged(item, reply)
        except (ServiceError, ModelError) as exc:
            return QuizResult(outcome="unjudged", feedback=f"Your reply could not be judged, and does not count. {exc}")
        if outcome not in ("right", "wrong"):
            return QuizResult(outcome=outcome, feedback=feedback)
        today = date.today()
        still_due = item.due_on if item.due_on and item.due_on > today else None
        item.due_on = today + timedelta(days=1) if outcome == "wrong" else still_due
        at = int(number) - 1
        self.quizzes.change(lesson_id, lambda stored: [*stored[:at], item, *stored[at + 1 :]])
        return QuizResult(outcome=outcome, feedback=feedback, **item.model_dump(exclude={"text", "options"}))

    def _written(self, earlier: Earlier) -> list[Item]:
        cards = [getattr(lesson, part) for lesson in earlier.lessons for part in ("explanation", "example")]
        sound = [card for card in cards if card.status == "ok" and card.text]
        claims = [claim for card in sound for claim in card.claims]
        if not earlier.explanation or not (self.agents or claims):
            cause = "no validated explanation" if not earlier.explanation else "no quotes, and there is no chat model"
            raise UsageError(f"There is nothing to ask about, since the lesson has {cause}. Ask for it again.")
        if self.agents:
            told = {"question": earlier.question, "level": earlier.intent.level}
            told |= {} if claims else {"text": "\n\n".join(card.text for card in sound[-4:])}
            items = written.questions_on(self.agents, told, claims)
        else:
            items = gaps.gaps_in(claims, earlier.intent.subject, self.checker)
        if not items:
            raise UsageError("No sound question could be made from this lesson. Go deeper, and try again.")
        return items

    def _judged(self, item: Item, reply: str) -> tuple[QuizOutcome, str]:
        if len(chosen := _options_named(item, reply)) > 1:
            return "unjudged", "That is one option's letter and another's text. Give both the letter and the text."
        if chosen or _bare(reply) == _bare(item.answer):
            return "right" if not chosen or item.answer in chosen else "wrong", ""
        if self.agents:
            judging = written.judged(self.agents, item, reply)
            return judging.outcome, judging.feedback if judging.outcome != "right" else ""
        if "hint" in words(reply := with_is(reply))[-3:] and gaps.GAP in item.text:
            return "asked", f'It starts with "{item.answer[0]}".'
        if _ASKS.search(reply) or (WH_WORDS & {*words(reply)[:1]} and len(words(reply)) > 1):
            return "asked", self._meaning(item, reply)
        if gaps.GAP not in item.text:
            return "unjudged", "With no chat model, only an option's letter or the very answer can be judged."
        return "right" if gaps.fills(item, reply, self.checker) else "wrong", ""

    def _meaning(self, item: Item, asked: str) -> str:
        if not (definition := self.define(_TERM.sub("", " ".join(words(asked))))):
            return "Your documents do not define that. The question is still open."
        return re.sub(re.escape(item.answer), gaps.GAP, definition, flags=re.IGNORECASE)


def _posed(lesson_id: str, at: int, item: Item) -> QuizQuestion:
    return QuizQuestion(id=f"{lesson_id}-{at + 1}", text=item.text, options=item.options)


def _bare(text: str) -> str:
    return " ".join(text.replace("`", "").replace("$", "").split()).removesuffix(".")


def _options_named(item: Item, reply: str) -> set[str]:
    """By a letter, by its text, or by both. Letter case counts only where options differ in nothing else."""

    def with_text(text: str) -> set[str]:
        exact = {each for each in item.options if _bare(each) == _bare(text)}
        return exact or {each for each in item.options if _bare(each).casefold() == _bare(text).casefold()}

    found = _LETTER.fullmatch(reply)
    lettered = {*item.options[(at := _LETTERS.index(found[1].lower())) : at + 1]} if found else set()
    if found and found["text"]:
        return lettered & with_text(found["text"]) or with_text(reply)
    return lettered | with_text(reply)
