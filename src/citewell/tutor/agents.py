"""The five agents as a chat model plays them. Each takes one typed brief and gives one typed reply."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from citewell.answerers.chat import LongWriting, Written, write_claims
from citewell.documents.excerpt import Excerpt
from citewell.lesson import CardName, Help, Level
from citewell.services.chat import ChatModel
from citewell.services.decisions import ChatReply
from citewell.services.replies import Lowered
from citewell.unicode import well_formed

# In JSON, a backslash that the model forgot to double turns \frac or \times into a control character.
_LOST_BACKSLASH = re.compile(r"[\f\b]|\t(?=imes\b|ext\w*\{|heta\b|au\b|frac\{)|\r(?=ight|ho\b)|\n(?=eq\b|u\b|abla\b)")
_ESCAPES = {"\f": r"\f", "\b": r"\b", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


def _mended(text: str) -> str:
    return well_formed(_LOST_BACKSLASH.sub(lambda lost: _ESCAPES[lost[0]], text)).strip()


def _at_most(characters: int) -> Any:
    """A bound for a server that decodes by a grammar, which keeps a small model from writing without end."""
    return Field(json_schema_extra={"maxLength": characters})


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    return text


_Text = Annotated[str, AfterValidator(_mended)]
_Filled = Annotated[_Text, AfterValidator(_not_empty)]


@dataclass(frozen=True)
class Brief:
    """What a writing agent is told. `draft` and `criticism` come in the round of correction."""

    question: str
    subject: str
    level: Level
    help: Help
    explanation: str = ""
    draft: str = ""
    criticism: str = ""
    rejected: Sequence[Mapping[str, str]] = ()


@dataclass(frozen=True)
class Submission:
    """What the validator is shown. `quotes` are those behind an explanation from the documents."""

    question: str
    level: Level
    parts: Mapping[CardName, str]
    quotes: Sequence[str] = ()


class StudentIntent(ChatReply):
    subject: _Text = _at_most(100)
    level: Annotated[Level, Lowered]
    help: Annotated[Help, Lowered]


class OwnExplanation(ChatReply):
    text: _Text


class Retelling(ChatReply):
    analogy: _Text = _at_most(100)
    text: _Filled = _at_most(1900)


class WorkedExample(ChatReply):
    problem: _Filled = _at_most(800)
    steps: list[_Text] = Field(json_schema_extra={"maxItems": 12})
    result: _Text = _at_most(600)

    @property
    def markdown(self) -> str:
        steps = (re.sub(r"^(?:Step \d+[.:)]|\d+[.)])\s+", "", step) for step in self.steps if step)
        labelled = [("Problem", self.problem), *((f"Step {n}", step) for n, step in enumerate(steps, 1))]
        return "\n\n".join(
            f"**{label}.**" + ("\n\n" if text.startswith(("```", "$$", "|", "- ")) else " ") + text
            for label, text in [*labelled, ("Result", self.result)]
            if text
        )


class CardJudging(ChatReply):
    """The criticism comes first, so that the verdicts can follow from it."""

    criticism: _Text = Field("", json_schema_extra={"maxLength": 500})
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

    def explain_from(self, passages: Sequence[Excerpt], brief: Brief) -> Written:
        return write_claims(self.author, self.prompts["explain_cited"], passages, _given(brief), LongWriting)

    def explain(self, brief: Brief) -> OwnExplanation:
        return self.author.decide(OwnExplanation, self.prompts["explain"], _given(brief))

    def simplify(self, brief: Brief) -> Retelling:
        return self.author.decide(Retelling, self.prompts["simplify"], _given(brief))

    def exemplify(self, brief: Brief) -> WorkedExample:
        return self.author.decide(WorkedExample, self.prompts["example"], _given(brief))

    def validate(self, submission: Submission, judged: Sequence[CardName]) -> dict[CardName, CardJudging]:
        """The reply has a field for each part, so that none can go unjudged."""
        fields: dict[str, Any] = dict.fromkeys(judged, (CardJudging, ...))
        kind = create_model("LessonVerdict", __base__=ChatReply, **fields)
        verdicts = self.judge.decide(kind, self.prompts["validate"], _given(submission))
        return {part: getattr(verdicts, part) for part in judged}


def _given(brief: Brief | Submission) -> dict[str, Any]:
    return {name: value for name, value in asdict(brief).items() if value}
