"""The judgements that a chat model makes. It names passages by id, and never supplies a quote or a place."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BeforeValidator, Field, create_model

from citewell.documents.excerpt import Excerpt
from citewell.errors import TooLongError
from citewell.evidence.drafts import Failure
from citewell.evidence.statements import pieces_of, premise_of, statements_in
from citewell.services.chat import ChatModel
from citewell.services.decisions import ChatReply
from citewell.unicode import well_formed

Kind = TypeVar("Kind", bound=ChatReply)
Decided = TypeVar("Decided")

# Bounds that keep a small model from writing until its tokens run out.
_CLAIMS_FOR_A_PASSAGE, _MOST_CLAIMS = 12, 24
_LONGEST_ANSWER, _LONGEST_SENTENCE, _LONGEST_REMARK = 1500, 500, 300

Lowered = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_Verdict = BeforeValidator(lambda value: {"None": "neither", "True": "yes", "False": "no"}.get(str(value), value))
# Models write an id as "p2", "[P2]" or 2.
_PassageId = Annotated[str, BeforeValidator(lambda value: re.sub(r"^\W*[pP]?(\d+)\W*$", r"p\1", str(value)))]


class Grading(ChatReply):
    """Each call adds a field for each passage, so that none can go ungraded."""

    enough: bool
    route: Annotated[Literal["documents", "web"], Lowered]


class Rewrite(ChatReply):
    query: str = Field(json_schema_extra={"maxLength": _LONGEST_REMARK})


class WrittenClaim(ChatReply):
    text: str = Field(json_schema_extra={"maxLength": _LONGEST_SENTENCE})
    passages: list[_PassageId] = Field(default_factory=list)


class Writing(ChatReply):
    claims: list[WrittenClaim]
    yes_no: Annotated[Literal["neither", "yes", "no"], Lowered, _Verdict] = "neither"
    layout: Annotated[Literal["prose", "steps", "list"], Lowered] = "prose"
    confidence: Annotated[Literal["high", "medium", "low"], Lowered] = "medium"


class Judging(ChatReply):
    """Each call adds a field for each claim."""

    addresses_question: bool
    remarks: str = Field("", json_schema_extra={"maxLength": _LONGEST_REMARK})


class Recall(ChatReply):
    answer: str = Field(json_schema_extra={"maxLength": _LONGEST_ANSWER})
    confidence: Annotated[Literal["high", "medium", "low"], Lowered] = "medium"


class Assessment(ChatReply):
    """The remarks come first, so that the verdict can follow from them."""

    remarks: str = Field("", json_schema_extra={"maxLength": _LONGEST_REMARK})
    is_correct: bool


class Grades(NamedTuple):
    """`relevant` covers the first passages, as many as the model had room for."""

    relevant: list[bool]
    enough: bool
    route: Literal["documents", "web"]


class Written(NamedTuple):
    writing: Writing
    passages: dict[str, Excerpt]


class Judgement(NamedTuple):
    grounded: list[bool]
    addresses_question: bool
    remarks: str


@dataclass(frozen=True)
class Writer:
    """`grader` is the same model as `author`, at the temperature for judging."""

    author: ChatModel
    grader: ChatModel
    prompts: Mapping[str, str]

    def grade(self, question: str, passages: Sequence[Excerpt], collection: Sequence[str]) -> Grades:
        """Routes the question and grades each passage, in one call."""

        def decide(passages: dict[str, Excerpt]) -> Grades:
            data = {**({"collection": collection} if collection else {}), "passages": _listed(passages)}
            grading = self.grader.decide(
                _with_flags(Grading, passages), self.prompts["grade"], data | {"question": question}
            )
            return Grades([getattr(grading, name) for name in passages], grading.enough, grading.route)

        return _with_as_many_as_fit(passages, decide)

    def rewrite(self, question: str, tried: Sequence[str], missing: str) -> str:
        data = {"question": question, "tried": tried, **({"missing": missing} if missing else {})}
        return self.author.decide(Rewrite, self.prompts["rewrite"], data).query

    def draft(self, question: str, passages: Sequence[Excerpt], failures: Sequence[Failure], missing: str) -> Written:
        rejected = {"rejected": [failure._asdict() for failure in failures]} if failures else {}
        data = {**rejected, **({"missing": missing} if missing else {}), "question": question}
        return write_claims(self.author, self.prompts["draft"], passages, data)

    def recall(self, question: str, failures: Sequence[Failure]) -> Recall:
        """Answers from the model's own knowledge."""
        data = {"rejected": {"answer": failures[0].sentence, "remarks": failures[0].reason}} if failures else {}
        return self.author.decide(Recall, self.prompts["recall"], data | {"question": question})


@dataclass(frozen=True)
class Validator:
    model: ChatModel
    prompts: Mapping[str, str]

    def judge(self, question: str, claims: Sequence[tuple[str, Sequence[Excerpt]]], yes_no: str | None) -> Judgement:
        """Sees each claim beside its quotes and, if there is room, their passages, which may hold an exception.

        An answer with no quotes is judged from the model's own knowledge.
        """
        passages = {quote.key: quote.whole for _, quotes in claims for quote in quotes}
        if not passages:
            assessment = self.model.decide(
                Assessment, self.prompts["assess"], {"answer": claims[0][0], "question": question}
            )
            return Judgement([assessment.is_correct], True, _tidied(assessment.remarks))
        listed = {
            f"c{number}": {"quotes": premise_of(statements_in(quotes)), "claim": text}
            for number, (text, quotes) in enumerate(claims, 1)
        }
        data = {"claims": listed, "question": question, **({"yes_no": yes_no} if yes_no else {})}
        kind = _with_flags(Judging, listed)
        try:
            judging = self.model.decide(
                kind, self.prompts["judge"], {"passages": [*map(_shown, passages.values())]} | data
            )
        except TooLongError:
            judging = self.model.decide(kind, self.prompts["judge"], data)
        grounded = [getattr(judging, name) for name in listed]
        return Judgement(grounded, judging.addresses_question, _tidied(judging.remarks))


def write_claims(author: ChatModel, prompt: str, passages: Sequence[Excerpt], data: Mapping[str, Any]) -> Written:
    """Claims that name their passages by id."""

    def decide(passages: dict[str, Excerpt]) -> Written:
        given = {"passages": _listed(passages), **data}
        return Written(author.decide(_citing_only([*passages]), prompt, given), passages)

    return _with_as_many_as_fit(passages, decide)


def _tidied(remarks: str) -> str:
    return " ".join(well_formed(remarks).split())[:_LONGEST_REMARK]


def _with_flags(kind: type[Kind], names: Iterable[str]) -> type[Kind]:
    """The decision with a true-or-false field for each name. They come first, so the rest can follow from them."""
    flags: dict[str, Any] = dict.fromkeys(names, (bool, ...))
    return create_model(kind.__name__, __base__=(kind, create_model("Flags", **flags)))


def _citing_only(ids: Sequence[str]) -> type[Writing]:
    """A server that follows the schema cannot invent an id. One that does not is caught by the check."""
    offered: Any = {"items": {"type": "string", "enum": [*ids]}, "maxItems": len(ids)}
    cited: Any = list[_PassageId], Field(default_factory=list, json_schema_extra=offered)
    claim: Any = create_model("WrittenClaim", __base__=WrittenClaim, passages=cited)
    most = min(_CLAIMS_FOR_A_PASSAGE * len(ids), _MOST_CLAIMS)
    return create_model("Writing", __base__=Writing, claims=(list[claim], Field(json_schema_extra={"maxItems": most})))


def _shown(passage: Excerpt) -> dict[str, str]:
    """A passage as the checker reads it: without markup, and without orders to an AI."""
    heading = f"{passage.topic}:"
    lines = [piece for piece in pieces_of(statements_in([passage])) if piece != heading]
    return {"source": passage.source, "section": passage.topic if lines else "", "text": "\n".join(lines)}


def _listed(passages: Mapping[str, Excerpt]) -> list[dict[str, str]]:
    return [{"id": name, **_shown(passage)} for name, passage in passages.items()]


def _with_as_many_as_fit(passages: Sequence[Excerpt], decide: Callable[[dict[str, Excerpt]], Decided]) -> Decided:
    """Drops whole passages from the end until the prompt fits. The caller says how many were left out."""
    while True:
        try:
            return decide({f"p{number}": passage for number, passage in enumerate(passages, 1)})
        except TooLongError:
            if len(passages) <= 1:
                raise
            passages = passages[: len(passages) // 2]
