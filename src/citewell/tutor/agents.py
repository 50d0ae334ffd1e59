"""The five agents as a chat model plays them. Each takes one typed brief and gives one typed reply."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, create_model

from citewell.answerers.chat import LongWriting, Written, write_claims
from citewell.documents.excerpt import Excerpt
from citewell.lesson import CardName, Help, Level
from citewell.services.chat import ChatModel
from citewell.services.decisions import ChatReply
from citewell.services.replies import Lowered
from citewell.unicode import well_formed

_OPENS_A_BLOCK = re.compile(r"```|\$\$|\||[-*>] |1\. ")
# In JSON that does not parse: a backslash that starts no escape, or that starts a command of LaTeX.
_BACKSLASH = re.compile(r'(\\[\\"/]|\\u[0-9a-fA-F]{4}|\\n(?!eq\b|abla\b)|\\t(?![a-z]))|\\')


def _at_most(characters: int) -> Any:
    """A bound for a server that decodes by a grammar, which keeps a small model from writing without end."""
    return Field(json_schema_extra={"maxLength": characters})


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    return text


Text = Annotated[str, AfterValidator(lambda text: well_formed(text).strip())]
_Filled = Annotated[Text, AfterValidator(_not_empty)]


class Prose(ChatReply):
    """A reply that may hold LaTeX. One that parses is never altered."""

    @classmethod
    def read(cls, reply: str) -> Self:
        try:
            return super().read(reply)
        except ValueError:
            return super().read(_BACKSLASH.sub(lambda found: found[1] or "\\\\", reply))


@dataclass(frozen=True)
class Brief:
    """What a writing agent is told. `draft` and `criticism` come in the round of correction.

    A follow-up has the `earlier` turns, and the text of any `step` that it points at.
    """

    question: str
    subject: str
    level: Level
    help: Help
    explanation: str = ""
    draft: str = ""
    criticism: str = ""
    rejected: Sequence[Mapping[str, str]] = ()
    earlier: Sequence[Mapping[str, str]] = ()
    step: str = ""


@dataclass(frozen=True)
class Submission:
    """What the validator is shown. `quotes` are those behind an explanation from the documents."""

    question: str
    level: Level
    parts: Mapping[CardName, str]
    quotes: Sequence[str] = ()
    earlier: Sequence[Mapping[str, str]] = ()
    step: str = ""


class StudentIntent(ChatReply):
    subject: Text = _at_most(100)
    level: Annotated[Level, Lowered]
    help: Annotated[Help, Lowered]


class FollowUp(StudentIntent, Prose):
    question: Text = _at_most(1000)
    needs: Annotated[Literal["explanation", "simplification", "example", "lesson"], Lowered]


class OwnExplanation(Prose):
    text: Text


class Retelling(Prose):
    analogy: Text = _at_most(100)
    text: _Filled = _at_most(1900)


class WorkedExample(Prose):
    problem: _Filled = _at_most(800)
    steps: list[Text] = Field(json_schema_extra={"maxItems": 12})
    result: Text = _at_most(600)

    @property
    def markdown(self) -> str:
        steps = (re.sub(r"^(?:Step \d+[.:)]|\d+[.)])\s+", "", step) for step in self.steps if step)
        labelled = [("Problem", self.problem), *((f"Step {n}", step) for n, step in enumerate(steps, 1))]
        return "\n\n".join(
            f"**{label}.**" + ("\n\n" if _OPENS_A_BLOCK.match(text) else " ") + text
            for label, text in [*labelled, ("Result", self.result)]
            if text
        )


class CardJudging(ChatReply):
    """The criticism comes first, so that the verdicts can follow from it."""

    criticism: Text = Field("", json_schema_extra={"maxLength": 500})
    accurate: bool
    complete: bool


@dataclass(frozen=True)
class Agents:
    author: ChatModel
    grader: ChatModel
    judge: ChatModel
    prompts: Mapping[str, str]

    def find_intent(self, question: str) -> StudentIntent:
        return self.grader.decide(StudentIntent, self.prompts["intent"], {"question": question})

    def follow(self, question: str, level: Level, earlier: Sequence[Mapping[str, str]]) -> FollowUp:
        told = {"earlier": earlier, "level": level, "question": question}
        return self.grader.decide(FollowUp, self.prompts["follow"], told)

    def explain_from(self, passages: Sequence[Excerpt], brief: Brief) -> Written:
        return write_claims(self.author, self._prompt("explain_cited", brief), passages, _given(brief), LongWriting)

    def explain(self, brief: Brief) -> OwnExplanation:
        return self.author.decide(OwnExplanation, self._prompt("explain", brief), _given(brief))

    def simplify(self, brief: Brief) -> Retelling:
        return self.author.decide(Retelling, self._prompt("simplify", brief), _given(brief))

    def exemplify(self, brief: Brief) -> WorkedExample:
        return self.author.decide(WorkedExample, self._prompt("example", brief), _given(brief))

    def validate(self, submission: Submission, judged: Sequence[CardName]) -> dict[CardName, CardJudging]:
        """The reply has a field for each part, so that none can go unjudged."""
        fields: dict[str, Any] = dict.fromkeys(judged, (CardJudging, ...))
        kind = create_model("LessonVerdict", __base__=Prose, **fields)
        verdicts = self.judge.decide(kind, self.prompts["validate"], _given(submission))
        return {part: getattr(verdicts, part) for part in judged}

    def _prompt(self, name: str, brief: Brief) -> str:
        return "\n\n".join(self.prompts[each] for each in (name, *["following"] * bool(brief.earlier)))


def _given(brief: Brief | Submission) -> dict[str, Any]:
    return {name: value for name, value in asdict(brief).items() if value}
