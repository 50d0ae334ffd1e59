"""A chat model that settles what is a matter of judgement. It is told the local doubts, and is itself tested."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby
from typing import Annotated, Any, NamedTuple

from citewell.documents.excerpt import Excerpt
from citewell.documents.numbered import NumberedText
from citewell.domain import Label
from citewell.errors import TooLongError
from citewell.evidence.statements import Statement, pieces_of
from citewell.services.chat import ChatModel
from citewell.services.decisions import ChatReply
from citewell.services.replies import Line, Lowered, SentenceId, at_most, with_fields

# A validator is not reading if it approves both a claim and this denial of it, finds the decoy answered, or names
# sentences that do not exist.
DENIAL, _DECOY = "It is false that: ", "Who tuned the lighthouse keeper's piano?"
_REMEMBERED, _CAUGHT_TOO_OFTEN = 10, 2
CARELESS = "The validator approved what is plainly wrong, so only the local checks count. Name a larger one."


class Judging(ChatReply):
    """Each call adds a field for each claim."""

    conflict: list[SentenceId] = at_most(2)
    addresses_question: bool
    addresses_other: bool = False
    missing: Line = ""
    remarks: Line = ""


class Assessment(ChatReply):
    """The remarks come first, so that the verdict can follow from them."""

    remarks: Line = ""
    is_correct: bool


class Finding(ChatReply):
    sentences: list[SentenceId] = at_most(12)
    label: Annotated[Label, Lowered]
    reason: Line = ""


class Verifying(ChatReply):
    """Each call adds a `Finding` for each claim."""


class Comparing(ChatReply):
    """Each call adds a field for each earlier question."""


class ToJudge(NamedTuple):
    claim: str
    quotes: Sequence[Excerpt]
    doubt: str | None = None


class Judgement(NamedTuple):
    grounded: Sequence[bool]
    addresses_question: bool
    remarks: str
    missing: str = ""
    conflict: Sequence[Excerpt] = ()
    is_careless: bool = False


@dataclass(frozen=True)
class Validator:
    model: ChatModel
    prompts: Mapping[str, str]
    # For each of its last judgements, whether it was careless.
    record: deque[bool] = field(default_factory=lambda: deque(maxlen=_REMEMBERED), compare=False)

    def judge(
        self, question: str, claims: Sequence[ToJudge], around: Sequence[Excerpt], told: Mapping[str, Any]
    ) -> Judgement:
        """It reads the quotes and, if there is room, the text `around` them. `told` is more about the answer."""
        if self.is_discredited:
            return Judgement([False] * len(claims), False, CARELESS, is_careless=True)
        quotes = [quote for claim in claims for quote in claim.quotes]
        try:
            return self._judge(question, claims, NumberedText([*around, *quotes]), told)
        except TooLongError:
            return self._judge(question, claims, NumberedText(quotes), told)

    def assess(self, question: str, answer: str) -> Judgement:
        """An answer with no quotes is judged from the model's own knowledge."""
        assessment = self.model.decide(Assessment, self.prompts["assess"], {"answer": answer, "question": question})
        return Judgement([assessment.is_correct], True, assessment.remarks)

    def verify(self, claims: Sequence[str], statements: Mapping[str, Statement]) -> list[Finding]:
        """One finding for each claim, or none if it was careless. `statements` go by their ids."""
        tested = {f"c{number}": claim for number, claim in enumerate([*claims, DENIAL + claims[0]], 1)}
        sources = [
            {
                "source": source,
                "text": " ".join(pieces_of([replace(each, text=f"[{name}] {each.text}") for name, each in own])),
            }
            for source, own in groupby(statements.items(), key=lambda pair: pair[1].quote.source)
        ]
        kind = with_fields(Verifying, tested, Finding)
        author = replace(self.model, room=4)
        verifying = author.decide(kind, self.prompts["verify"], {"sources": sources, "claims": tested})
        *findings, of_the_denial = (getattr(verifying, name) for name in tested)
        return [] if findings[0].label == of_the_denial.label == "supported" else findings

    def ask_the_same(self, question: str, others: Sequence[str]) -> list[bool]:
        """For each of the others, whether its answer serves the question too. Empty if it was careless."""
        if self.is_discredited:
            return []
        earlier = {f"q{number}": other for number, other in enumerate([*others, _DECOY], 1)}
        data = {"earlier": earlier, "question": question}
        comparing = self.model.decide(with_fields(Comparing, earlier), self.prompts["same"], data)
        *verdicts, takes_the_decoy = (getattr(comparing, name) for name in earlier)
        return [] if takes_the_decoy else verdicts

    def _judge(
        self, question: str, claims: Sequence[ToJudge], text: NumberedText, told: Mapping[str, Any]
    ) -> Judgement:
        tested = [*claims, ToJudge(DENIAL + claims[0].claim, claims[0].quotes)]
        listed = {
            f"c{number}": _given(claim=claim, sentences=text.ids_of(quotes), doubt=doubt)
            for number, (claim, quotes, doubt) in enumerate(tested, 1)
        }
        data = _given(documents=text.documents, today=str(date.today()), question=question, claims=listed, **told)
        judging = self.model.decide(with_fields(Judging, listed), self.prompts["judge"], data | {"other": _DECOY})
        *grounded, approves_denial = (getattr(judging, name) for name in listed)
        names_no_sentence = len(judging.conflict) > 1 and not {*judging.conflict} & text.sentences.keys()
        self.record.append(
            is_careless := (grounded[0] and approves_denial) or judging.addresses_other or names_no_sentence
        )
        return Judgement(
            grounded,
            judging.addresses_question,
            judging.remarks,
            judging.missing,
            conflict_in(text, judging.conflict),
            is_careless or self.is_discredited,
        )

    @property
    def is_discredited(self) -> bool:
        """One that has often been caught passes its tests only by chance."""
        return self.record.count(True) >= _CAUGHT_TOO_OFTEN


def conflict_in(text: NumberedText, ids: Sequence[str]) -> list[Excerpt]:
    """It takes two sentences that exist."""
    named = [text.sentences[name] for name in dict.fromkeys(ids) if name in text.sentences]
    return named[:2] if len(named) > 1 else []


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
