"""A row as its reviewer sees it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal

from citewell.documents.excerpt import Excerpt
from citewell.documents.outline import Outline
from citewell.domain import Basis, Citation, Claim, Confidence, Lead, Result
from citewell.evidence.notes import as_a_note
from citewell.language.limits import Limit
from citewell.language.replies import without_verdict
from citewell.language.words import as_sentence
from citewell.outputs import digest
from citewell.questionnaires.review import Review
from citewell.sheets.evidence import Status
from citewell.sheets.form import Row
from citewell.sheets.placing import choices_of, takes_only_a_verdict
from citewell.sheets.wording import asks_yes_or_no
from citewell.store.approvals import key_of
from citewell.unicode import well_formed

_MOST_OFFERED = 3


class Standing(Result):
    """What people have decided.

    A row that `is_accepted` is right for this form but is not reused, as an N/A. `flag` is a later decision that
    speaks against its answer, and `newer` what is approved instead. `withdrew` are the ids of approved
    answers that its edit has withdrawn. `version` changes with its cells, and with who has approved them.
    """

    version: str
    is_approved: bool
    is_accepted: bool
    approved_by: str | None
    approved_at: datetime | None
    edited_by: str | None
    edited_at: datetime | None
    assignee: str | None
    flag: str | None
    newer: str | None
    withdrew: list[str]


class ReviewRow(Standing):
    """`answer` and `notes` are what the row's cells will hold.

    `choices` are all that its answer may be, if listed. A gap says what is `known` and what is `missing`.
    The `closest` sentences can be made its evidence, and go into the notes where it `explains_in_notes`.
    """

    position: int
    sheet: str | None
    document: str | None
    topic: str
    label: str
    question: str
    status: Status | Literal["waiting", "edited"]
    answer: str
    notes: str
    choices: list[str]
    takes_notes: bool
    explains_in_notes: bool
    takes_a_number: bool
    limit: Limit | None
    is_edited: bool
    confidence: Confidence | None
    score: float | None
    max_error: float | None
    calibrated: bool
    basis: Basis | None
    remarks: str
    known: str
    missing: list[str]
    citations: list[Citation]
    closest: list[Claim]
    leads: list[Lead]


def version_of(row: Row) -> str:
    return digest(repr([row.answer, row.notes]))[:16]


def evidence_of(review: Review, at: int) -> list[Citation]:
    """An edit that has none of its own is still reviewed beside what the run found."""
    claims = review.entries[at].claims if at in review.entries else []
    return [cited for claim in claims for cited in claim.citations] or review.found(at).citations


def closest_in(leads: Sequence[Lead], outline_of: Callable[[str], Outline | None]) -> list[Claim]:
    """Each lead's sentence as it reads alone. One whose document has changed since is left out."""
    sentences: dict[str, Claim] = {}
    for lead in leads:
        end = lead.end - len(lead.parted()[2])
        start, outline = end - len(lead.quote), outline_of(lead.version)
        if outline and lead.quote and outline.text[start:end] == lead.quote:
            quote = Excerpt(outline, lead.source, start, end, lead.version, lead.chunk, lead.url)
            cited = [each.model_copy(update={"relevance": lead.relevance}) for each in quote.citations()]
            sentences.setdefault(
                key_of(quote.plain), Claim(text=as_a_note(quote.plain.rstrip(".;,: ") + "."), citations=cited)
            )
    return [*sentences.values()][:_MOST_OFFERED]


def described(review: Review, at: int, standing: Standing, closest: list[Claim]) -> ReviewRow:
    row, result, found = review.cells(at), review.result(at), review.found(at)
    own, answer = result.answer if result.status == "answered" else None, found.answer
    is_waiting = result.status == "error" and at not in review.outcomes
    takes_a_number = bool(row.answer_slot and row.answer_slot.takes_a_number)
    is_brief = takes_only_a_verdict(row) or choices_of(row) or takes_a_number
    claims = answer.claims if answer and not result.text else []
    return ReviewRow(
        **dict(standing),
        position=at,
        sheet=row.sheet,
        document=row.document or None,
        topic=well_formed(found.topic),
        label=well_formed(row.label),
        question=well_formed(row.question),
        status="waiting" if is_waiting else "edited" if at in review.edits and result.text else result.status,
        answer=well_formed(row.answer),
        notes=row.notes,
        choices=choices_of(row),
        takes_notes=row.notes_slot is not None,
        explains_in_notes=bool(row.notes_slot and (is_brief or asks_yes_or_no(row.question))),
        takes_a_number=takes_a_number,
        limit=row.limit,
        is_edited=at in review.edits,
        confidence=own.confidence if own else None,
        score=own.score if own else None,
        max_error=own.max_error if own else None,
        calibrated=bool(own and own.calibrated),
        basis=own.basis if own else None,
        remarks=result.remarks,
        known=" ".join(as_sentence(without_verdict(claim.text)) for claim in claims),
        missing=answer.missing if answer and not result.text else [],
        citations=evidence_of(review, at),
        closest=closest,
        leads=answer.leads if answer else [],
    )
