"""What a follow-up carries on from, and which agents it needs where its words alone tell."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citewell.language.words import word_set
from citewell.lesson import WRITTEN_CARDS, CardName, Explanation, Intent, Lesson
from citewell.store.purging import PURGED

MOST_TURNS = 100

_ROOM, _LONGEST_CARD = 9_000, 3_000  # characters
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"
_STEP = re.compile(rf"\bstep ?#?(\d{{1,2}})\b|\b(\d{{1,2}})(?:st|nd|rd|th) step|\b({'|'.join(_ORDINALS)}) step", re.I)
_POLITE = word_set("please pls ok okay can could you i me give show tell go get have make it a an bit little some")
_BRIEF = 8  # words
_RETRY = "try again"


class Move(NamedTuple):
    """`request` is what the agents are asked, in place of the student's few words."""

    parts: Sequence[CardName]
    request: str


_MOVES = {
    "simpler": Move(["simplification"], "Retell it more simply than before, with another analogy."),
    "deeper": Move(["explanation"], "Go deeper: give the reasons, conditions and details that were left out so far."),
    "another example": Move(["example"], "Work through another example, which differs from those so far."),
}
_SAID_FOR = {
    "deeper": ("more", "why", "on", "more detail", "more details", "further"),
    "another example": ("example", "more examples", "one more example", "another", "another one"),
}


@dataclass(frozen=True)
class Earlier:
    """The lessons on the present topic, oldest first."""

    lessons: Sequence[Lesson]

    @classmethod
    def of(cls, history: Sequence[Lesson]) -> "Earlier":
        """A request that found no notes starts no new topic."""
        history = [each for each in history if not _found_nothing(each)] or history
        start = max((at for at, each in enumerate(history) if len(each.parts) == len(WRITTEN_CARDS)), default=0)
        return cls(history[start:])

    @property
    def question(self) -> str:
        """The latest that asked for an explanation, as it stands alone."""
        asked = [each.interpreted_as or each.question for each in self.lessons if "explanation" in each.parts]
        return next((each for each in reversed(asked) if not is_a_click(each)), self.lessons[0].question)

    @property
    def intent(self) -> Intent:
        return Intent(**self.lessons[-1].intent.model_dump(include={"subject", "level", "help"}))

    @property
    def explanation(self) -> Explanation | None:
        """The latest that can be built on."""
        cards = (each.explanation for each in reversed(self.lessons))
        return next((each for each in cards if each.status == "ok" and each.text not in ("", PURGED)), None)

    @property
    def told(self) -> list[dict[str, str]]:
        """The first turn, and as many of the latest as there is room for."""
        first, *later = [
            {"question": each.question}
            | {part: text[:_LONGEST_CARD] for part in WRITTEN_CARDS if (text := getattr(each, part).text)}
            for each in self.lessons
        ]
        while len(later) > 1 and len(json.dumps([first, later])) > _ROOM:
            later.pop(0)
        return [first, *later]

    def step_in(self, question: str) -> tuple[int | None, str]:
        """The number and the text of the step that it points at, in the latest example that has one of that number."""
        if number := step_named(question):
            step = re.compile(rf"^\*\*Step {number}\.\*\*(.*?)(?=^\*\*(?:Step \d+|Result)\.|\Z)", re.M | re.S)
            for lesson in reversed(self.lessons):
                if found := step.search(lesson.example.text):
                    return number, found[1].strip()
        return None, ""

    def move_in(self, question: str) -> Move | None:
        if _bare(question) == _RETRY:
            return self._retry()
        if self.step_in(question)[0] and len(question.split()) <= _BRIEF:
            return Move(["example"], question)
        return _MOVES.get(_bare(question))

    def _retry(self) -> Move:
        """What failed or rests on that, or else all that the last turn wrote."""
        last = self.lessons[-1]
        failed = [part for part in last.parts if getattr(last, part).status == "failed"]
        asked = next((each for each in reversed(self.lessons) if _bare(each.question) != _RETRY), last)
        request = (
            move.request if (move := _MOVES.get(_bare(asked.question))) else asked.interpreted_as or asked.question
        )
        is_partial = failed and "explanation" not in failed and last.validation.status != "failed"
        return Move(failed if is_partial else last.parts, request)


def is_a_click(question: str) -> bool:
    return _bare(question) in (*_MOVES, _RETRY)


def step_named(question: str) -> int | None:
    named = _STEP.search(question)
    return named and (_ORDINALS.index(named[3].lower()) + 1 if named[3] else int(named[1] or named[2]))


def _found_nothing(lesson: Lesson) -> bool:
    return len(lesson.parts) == len(WRITTEN_CARDS) and lesson.explanation.status == "skipped"


def _bare(question: str) -> str:
    """A move's own name, for words that ask for nothing else."""
    said = " ".join(word for word in re.findall(r"\w+", question.lower()) if word not in _POLITE)
    return next((move for move, others in _SAID_FOR.items() if said in others), said)
