"""What the writing model is asked. It names sentences by id, and never supplies a quote or a place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field, create_model

from citewell.calculating.requests import Calculation, tables_in
from citewell.documents.excerpt import Excerpt, PassageKey
from citewell.documents.numbered import NumberedText, as_it_reads, by_document
from citewell.domain import Answer
from citewell.evidence.drafts import Failure
from citewell.language.limits import Limit
from citewell.services.chat import ChatModel
from citewell.services.decisions import ChatReply
from citewell.services.replies import Line, Lowered, SentenceId, at_most, with_as_many_as_fit, with_fields

MOST_LOOKS = 4
# Bounds that keep a small model from writing until its tokens run out.
_MOST_CLAIMS, _MOST_CLAIMS_ON_A_WHOLE, _MOST_CITED = 12, 60, 12
_LONGEST_ANSWER, _LONGEST_SENTENCE = 1500, 700
_TURNS_TOLD, _LONGEST_TURN = 4, 500

_Verdict = BeforeValidator(lambda value: {"None": "neither", "True": "yes", "False": "no"}.get(str(value), value))


class Restating(ChatReply):
    question: str = Field(json_schema_extra={"maxLength": _LONGEST_SENTENCE})


class Look(ChatReply):
    """`what` is a query, a passage's id, or a document's name."""

    how: Annotated[Literal["search", "section", "document", "changes"], Lowered]
    what: Line


class Grading(ChatReply):
    """Each call adds a field for each passage."""

    enough: bool
    looks: list[Look] = at_most(MOST_LOOKS)
    calculate: bool = False
    route: Annotated[Literal["documents", "web"], Lowered] = "documents"


class Rewrite(ChatReply):
    query: Line


class Skimming(ChatReply):
    sentences: list[SentenceId] = at_most(200)
    complete: bool


class WrittenClaim(ChatReply):
    text: str = Field(json_schema_extra={"maxLength": _LONGEST_SENTENCE})
    sentences: list[SentenceId] = at_most(_MOST_CITED)


class Writing(ChatReply):
    claims: list[WrittenClaim] = Field(json_schema_extra={"maxItems": _MOST_CLAIMS})
    yes_no: Annotated[Literal["neither", "yes", "no"], Lowered, _Verdict] = "neither"
    missing: Line = ""
    conflict: list[SentenceId] = at_most(2)
    layout: Annotated[Literal["prose", "steps", "list"], Lowered] = "prose"


class LongWriting(Writing):
    claims: list[WrittenClaim] = Field(json_schema_extra={"maxItems": _MOST_CLAIMS_ON_A_WHOLE})


class Calculations(ChatReply):
    calculations: list[Calculation] = at_most(8)


class CalculatedWriting(LongWriting, Calculations):
    """The calculations come first, since the claims use their results."""


class Recall(ChatReply):
    answer: str = Field(json_schema_extra={"maxLength": _LONGEST_ANSWER})
    confidence: Annotated[Literal["high", "medium", "low"], Lowered] = "medium"


class Graded(NamedTuple):
    """`passages` are those that the model had room for, by their ids."""

    grading: Grading
    passages: dict[str, Excerpt]

    @property
    def grades(self) -> dict[PassageKey, bool]:
        return {each.key: getattr(self.grading, name) for name, each in self.passages.items()}


class Material(NamedTuple):
    """What the writer reads, the most needed first.

    Where documents were asked for whole, `extent` says what is shown of them, and `unread` what could not be read.
    """

    excerpts: Sequence[Excerpt] = ()
    extent: str = ""
    unread: str = ""
    may_calculate: bool = False


class Brief(NamedTuple):
    """How an answer that goes into a form is to be written."""

    style: str = ""
    limit: Limit | None = None


class Written(NamedTuple):
    writing: Writing
    text: NumberedText


@dataclass(frozen=True)
class Writer:
    """`grader` is the same model as `author`, at the temperature for judging."""

    author: ChatModel
    grader: ChatModel
    prompts: Mapping[str, str]

    def restate(self, question: str, history: Sequence[Answer]) -> str:
        earlier = [{"question": turn.question, "answer": turn.text[:_LONGEST_TURN]} for turn in history[-_TURNS_TOLD:]]
        data = {"earlier": earlier, "question": question}
        return self.grader.decide(Restating, self.prompts["restate"], data).question

    def grade(self, question: str, passages: Sequence[Excerpt], told: Mapping[str, Any]) -> Graded:
        """Grades each passage, and says where else to look, in one call."""

        def decide(given: Sequence[Excerpt]) -> Graded:
            versions = [each.version for each in given]
            ordered = sorted(given, key=lambda each: (versions.index(each.version), each.start))
            named = {f"p{number}": passage for number, passage in enumerate(ordered, 1)}
            data = {**told, "passages": [_listed(*each) for each in named.items()], "question": question}
            return Graded(self.grader.decide(with_fields(Grading, named), self.prompts["grade"], data), named)

        return with_as_many_as_fit(passages, decide)

    def rewrite(self, question: str, tried: Sequence[str], missing: str) -> str:
        data = {"question": question, "tried": tried, **({"missing": missing} if missing else {})}
        return self.author.decide(Rewrite, self.prompts["rewrite"], data).query

    def skim(self, question: str, text: NumberedText, most: int) -> Skimming:
        data = {"documents": text.documents, "most": most, "question": question}
        return self.grader.decide(Skimming, self.prompts["skim"], data)

    def draft(
        self, question: str, material: Material, failures: Sequence[Failure], missing: str, brief: Brief | None
    ) -> Written:
        rejected = [failure._asdict() for failure in failures]
        told = {"extent": material.extent, "rejected": rejected, "missing": missing, "today": str(date.today())}
        told |= {"style": brief.style, "limit": str(brief.limit or "")} if brief else {}
        data = {name: value for name, value in told.items() if value} | {"question": question}
        author = replace(self.author, room=2) if material.extent else self.author
        names = ["draft", *["row"] * bool(brief), *["calculate"] * material.may_calculate]
        kind = CalculatedWriting if material.may_calculate else LongWriting if material.extent else Writing
        return write_claims(author, "\n\n".join(self.prompts[name] for name in names), material.excerpts, data, kind)

    def recall(self, question: str, failures: Sequence[Failure]) -> Recall:
        """Answers from the model's own knowledge."""
        data = {"rejected": {"answer": failures[0].sentence, "remarks": failures[0].reason}} if failures else {}
        return self.author.decide(Recall, self.prompts["recall"], data | {"question": question})


def write_claims(
    author: ChatModel, prompt: str, excerpts: Sequence[Excerpt], data: Mapping[str, Any], kind: type[Writing]
) -> Written:
    def decide(given: Sequence[Excerpt]) -> Written:
        text = NumberedText(given)
        tables = tables_in(text) if kind is CalculatedWriting else {}
        read = {"documents": text.documents, **({"tables": tables} if tables else {})}
        bounded = _writing_on(count) if kind is Writing and (count := len(text.sentences)) < _MOST_CLAIMS else kind
        return Written(author.decide(bounded, prompt, {**read, **data}), text)

    return with_as_many_as_fit(excerpts, decide)


@cache
def _writing_on(sentences: int) -> type[Writing]:
    """A small model fills every list to its bound, so a short text gets short ones."""
    claim = create_model(
        "WrittenClaim", __base__=WrittenClaim, sentences=(list[SentenceId], at_most(max(sentences, 1)))
    )
    bound = Field(json_schema_extra={"maxItems": sentences + 1})
    return create_model("Writing", __base__=Writing, claims=(list[claim], bound))  # type: ignore[valid-type]


def _listed(name: str, passage: Excerpt) -> dict[str, str]:
    return {"id": name, "source": passage.source, "text": "".join(map(as_it_reads, by_document([passage])))}
