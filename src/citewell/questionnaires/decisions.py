"""The latest decision on a question stands. This says what speaks against approving a row's answer."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from citewell.domain import Citation, HistoryEntry
from citewell.evidence.applies import has_placeholder
from citewell.language.question import MAX_QUESTION_LENGTH
from citewell.language.replies import is_not_applicable
from citewell.language.rows import leans_on_row_before
from citewell.sheets.form import Row
from citewell.sheets.placing import whole_answer
from citewell.store.approvals import Approval, key_of, origin_of
from citewell.unicode import well_formed

BLANK = "no answer"

# By the key of their question.
Decisions = Mapping[str, Approval]

_LONGEST_SHOWN = 120
_UNDECIDED = re.compile(
    r"\W*(?:(?:unknown|unsure|pending|to do)\s*(?:$|[-–—.,:;(])|not sure|(?:I )?don.t know|ask legal|check with)"
    r"|[^.]*\?$",
    re.IGNORECASE,
)


class Offer(NamedTuple):
    """A row that is put up for approval, with its `question` worded to stand alone.

    `behind` has its evidence, and `reused` is the approved answer that it holds. `given_at` is when the row got its
    answer, and `typed_at` when a person last wrote it, as far as either is known.
    """

    row: Row
    question: str
    behind: HistoryEntry | None = None
    reused: Citation | None = None
    given_at: datetime | None = None
    typed_at: datetime | None = None

    @property
    def answer(self) -> str:
        return well_formed(whole_answer(self.row))

    @property
    def key(self) -> str:
        return key_of(self.question)


def why_unfinished(offer: Offer) -> str | None:
    if not any(map(str.isalnum, offer.row.answer)):
        return BLANK
    if has_placeholder(offer.answer) or _UNDECIDED.match(offer.row.answer):
        return "the answer is still open, or holds a placeholder"
    return None


def why_not_for_reuse(offer: Offer) -> str | None:
    """Such an answer may be right for its own form."""
    if offer.row.document:
        return "it is about one document, and an approved answer is reused for all"
    if is_not_applicable(offer.row.answer):
        return "N/A may not hold for the next customer"
    if len(offer.row.question) > MAX_QUESTION_LENGTH:
        return f"the question has more than {MAX_QUESTION_LENGTH:,} characters"
    if not offer.key or leans_on_row_before(offer.question):
        return "the question does not say what it is about"
    return None


def resting_on(offer: Offer, decisions: Decisions) -> dict[str, Approval]:
    """The approvals, withdrawn or not, whose answer the row gives."""
    held = {offer.key: offer.answer} | ({origin_of(offer.reused): offer.reused.quote} if offer.reused else {})
    found = ((key, decisions.get(key)) for key in held if offer.row.answer and not offer.row.document)
    return {key: each for key, each in found if each and key_of(each.answer) == key_of(held[key])}


def later_decision(offer: Offer, decisions: Decisions) -> str | None:
    """What was decided that the row does not know of."""
    own, resting = decisions.get(offer.key), resting_on(offer, decisions)
    if offer.row.document or not offer.row.answer:
        return None
    if offer.reused:
        origin = decisions.get(origin_of(offer.reused))
        is_approved_since = (
            own and own.is_in_force and offer.key in resting and (not origin or own.approved_at > origin.decided_at)
        )
        if not is_approved_since and (not origin or origin.withdrawn_at):
            return "the approved answer that it reused was withdrawn"
        if not is_approved_since and origin and origin_of(offer.reused) not in resting:
            return f"the approved answer that it reused was changed to {_shown(origin)}"
    if not own or (offer.key in resting and not own.withdrawn_at):
        return None
    if own.turns_down(offer.answer) and not (offer.typed_at and offer.typed_at > own.decided_at):
        return "this answer was withdrawn" if own.withdrawn_at else f"this answer was replaced by {_shown(own)}"
    if own.is_in_force and offer.given_at and offer.given_at < own.approved_at:
        return f"another answer was approved since: {_shown(own)}"
    return None


def _shown(approval: Approval) -> str:
    answer = " ".join(approval.answer.split())
    return f'"{answer[:_LONGEST_SHOWN]}{"…" * (len(answer) > _LONGEST_SHOWN)}"'
