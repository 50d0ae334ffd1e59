"""The approved answers, as a person looks after them."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from citewell.answerers.approved import Doubt
from citewell.domain import Citation, QuoteChange, Result
from citewell.errors import ChangedMeanwhileError, NotFoundError, UsageError
from citewell.evidence.wording_now import change_to
from citewell.outputs import digest
from citewell.questionnaires.approve import Approver
from citewell.questionnaires.decisions import Offer, why_not_for_reuse, why_unfinished
from citewell.questionnaires.edits import stands_behind
from citewell.sheets.form import Row
from citewell.store.approvals import Approval, Use, digest_of, key_of
from citewell.unicode import well_formed

_CHECKING_S = 1.0


class Flag(Result):
    """Why an answer is in doubt. Unless it `is_still_reused`, it waits for a person to confirm or change it."""

    cause: str
    is_still_reused: bool
    change: QuoteChange | None


class ApprovedAnswer(Result):
    """`flag` is only known once it `is_checked` against today's documents."""

    id: str
    version: str
    question: str
    answer: str
    source: str
    approved_at: datetime
    approved_by: str
    withdrawn_at: datetime | None
    withdrawn_by: str | None
    citations: list[Citation]
    uses: list[Use]
    is_checked: bool
    flag: Flag | None


@dataclass
class Library:
    approver: Approver
    # For the documents as they were last seen, by approval.
    _doubts: dict[Hashable, dict[Approval, Doubt | None]] = field(default_factory=dict)

    def answers(self, words: str = "") -> list[ApprovedAnswer]:
        """Newest first."""
        approved, wanted = self.approver.approved, words.casefold().split()
        self.approver.catch_up()
        everything = sorted(approved.approvals.all(withdrawn_too=True), key=lambda each: each.decided_at, reverse=True)
        found = [each for each in everything if all(x in f"{each.question} {each.answer}".casefold() for x in wanted)]
        doubts = self.doubts_on(found)
        uses = approved.approvals.uses()
        sources = {cited.source for each in found for cited in each.citations}
        edited = {source for source in sources if approved.index.outdated({source})}
        return [_described(each, uses.get(key_of(each.question), []), doubts, edited) for each in found]

    def doubts_on(self, approvals: Sequence[Approval]) -> dict[Approval, Doubt | None]:
        """The models take a while over each, so one call checks as many as it can in a second."""
        approved = self.approver.approved
        documents = frozenset((each.source, each.version, each.ingested_at) for each in approved.shelf.describe())
        doubts = self._doubts.get(documents, {})
        self._doubts, deadline = {documents: doubts}, time.monotonic() + _CHECKING_S
        for approval in (each for each in approvals if each.is_in_force and each not in doubts):
            doubts[approval] = approved.doubt_on(approved.approvals.to_question(approval.question) or approval)
            if time.monotonic() > deadline:
                break
        return doubts

    def change(self, answer_id: str, typed: str, seen: str | None = None) -> None:
        """Approves it anew, so what the documents say today no longer counts against it."""
        old, text = self._with_id(answer_id, seen), well_formed(typed).strip()
        offer = Offer(Row(old.row, old.question, answer=text), old.question)
        if reason := why_unfinished(offer) or why_not_for_reuse(offer):
            raise UsageError(f"That cannot be approved: {reason}. Write another answer, or withdraw this one.")
        self.approver.catch_up()
        has_its_quotes = not (old.is_misread or any(change_to(self.approver.approved.shelf, x) for x in old.citations))
        link = (
            old.answer_id if has_its_quotes and stands_behind(old.citations, old.question, text, old.answer) else None
        )
        place = old.source, old.path, old.sheet, old.row
        self.approver.put([Approval(old.question, text, *place, link, datetime.now(UTC))])

    def withdraw(self, answer_id: str, seen: str | None = None) -> None:
        self.approver.approved.approvals.withdraw(self._with_id(answer_id, seen).question)

    def restore(self, answer_id: str, seen: str | None = None) -> None:
        self.approver.approved.approvals.restore(self._with_id(answer_id, seen).question)

    def forget(self, answer_id: str, seen: str | None = None) -> None:
        self.approver.approved.approvals.delete(self._with_id(answer_id, seen).question)

    def _with_id(self, answer_id: str, seen: str | None) -> Approval:
        for approval in self.approver.approved.approvals.all(withdrawn_too=True):
            if id_of(approval) == answer_id:
                if seen not in (None, _version_of(approval)):
                    act = "withdrawn" if approval.withdrawn_at else "changed"
                    raise ChangedMeanwhileError(f"This answer was {act} in the meantime. Look at it again.")
                return approval
        raise NotFoundError("There is no such approved answer. It may have been deleted.")


def id_of(approval: Approval) -> str:
    return digest_of(approval.question)


def _version_of(approval: Approval) -> str:
    return digest(repr([approval.answer, bool(approval.withdrawn_at)]))[:16]


def _described(
    approval: Approval, uses: list[Use], doubts: dict[Approval, Doubt | None], edited: set[str]
) -> ApprovedAnswer:
    doubt = doubts.get(approval)
    flag = doubt and Flag(cause=doubt.cause, is_still_reused=doubt.news == "differs", change=doubt.change)
    if not flag and (source := next((each.source for each in approval.citations if each.source in edited), None)):
        flag = Flag(cause=f"{source} has changed on disk, and was not read again", is_still_reused=True, change=None)
    if approval.is_misread:
        flag = Flag(cause="it rests on text that an earlier release misread", is_still_reused=False, change=None)
    return ApprovedAnswer(
        **{name: getattr(approval, name) for name in ("question", "answer", "source", "approved_at", "withdrawn_at")},
        id=id_of(approval),
        version=_version_of(approval),
        approved_by=approval.approved_by,
        withdrawn_by=approval.withdrawer,
        citations=[*approval.citations],
        uses=uses,
        is_checked=approval in doubts or not approval.is_in_force,
        flag=flag or None,
    )
