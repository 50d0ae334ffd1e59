"""With a chat model: it writes the questions, the validator checks them, and it judges a reply by its meaning."""

import random
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field

from citewell.domain import Claim
from citewell.services.decisions import ChatReply
from citewell.services.replies import Lowered, at_most, with_fields
from citewell.store.quizzes import Item
from citewell.tutor.agents import Agents, Prose, Text


class PosedQuestion(ChatReply):
    claim: Text = Field("", json_schema_extra={"maxLength": 10})
    question: Text = Field(json_schema_extra={"maxLength": 500})
    answer: Text = Field(json_schema_extra={"maxLength": 200})
    wrong_options: list[Text] = at_most(3)
    reason: Text = Field(json_schema_extra={"maxLength": 500})


class Quizzing(Prose):
    questions: list[PosedQuestion] = Field(json_schema_extra={"maxItems": 5})


class QuizCheck(ChatReply):
    """Each call adds a field for each question."""


class ReplyJudging(Prose):
    """The feedback comes first, so that the outcome can follow from it."""

    feedback: Text = Field("", json_schema_extra={"maxLength": 500})
    outcome: Annotated[Literal["right", "wrong", "asked"], Lowered]


def questions_on(agents: Agents, lesson: Mapping[str, str], claims: Sequence[Claim]) -> list[Item]:
    """Only those that the validator passes. Where there are `claims`, each rests on another."""
    named = {f"c{number}": claim for number, claim in enumerate(claims, 1)}
    told = {"lesson": lesson} | ({"claims": {name: each.text for name, each in named.items()}} if named else {})
    posed: dict[str, PosedQuestion] = {}
    for each in agents.author.decide(Quizzing, agents.prompts["quiz"], told).questions:
        if each.question and each.answer and (not named or each.claim in named):
            posed.setdefault(each.claim if named else each.question.casefold(), each)
    items = {f"q{at}": _item(each, named.get(each.claim)) for at, each in enumerate(posed.values(), 1)}
    if not items:
        return []
    shown = {name: _shown(item) for name, item in items.items()}
    verdicts = agents.judge.decide(with_fields(QuizCheck, items), agents.prompts["quiz_check"], shown)
    return [item for name, item in items.items() if getattr(verdicts, name)]


def judged(agents: Agents, item: Item, reply: str) -> ReplyJudging:
    lettered = {"options": dict(zip("ABCDEF", item.options, strict=False))} if item.options else {}
    told = {"question": item.text, **lettered, "answer": item.answer, "reply": reply}
    return agents.grader.decide(ReplyJudging, agents.prompts["quiz_reply"], told)


def _item(posed: PosedQuestion, claim: Claim | None) -> Item:
    options = [*dict.fromkeys(filter(None, [posed.answer, *posed.wrong_options[:3]]))]
    random.Random(posed.question).shuffle(options)
    options.sort(key=lambda each: each.lower().endswith("of the above"))
    return Item(
        text=posed.question,
        answer=posed.answer,
        options=options if len(options) > 1 else [],
        reason=posed.reason,
        citations=claim.citations if claim else [],
    )


def _shown(item: Item) -> dict[str, object]:
    wrong, quote = [each for each in item.options if each != item.answer], " ".join(x.quote for x in item.citations)
    told = {"question": item.text, "answer": item.answer, "wrong_options": wrong, "reason": item.reason, "quote": quote}
    return {name: value for name, value in told.items() if value}
