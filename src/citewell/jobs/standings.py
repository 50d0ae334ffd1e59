"""Where each row of an uploaded questionnaire stands: what was decided on it, and what speaks against it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from citewell.domain import Claim, HistoryEntry
from citewell.errors import NotFoundError
from citewell.outputs import digest
from citewell.questionnaires.approve import Approver
from citewell.questionnaires.decisions import (
    Decisions,
    Offer,
    later_decision,
    resting_on,
    why_not_for_reuse,
)
from citewell.questionnaires.library import Library, id_of
from citewell.questionnaires.provenance import Provenance
from citewell.questionnaires.review import Review
from citewell.questionnaires.review_rows import ReviewRow, Standing, described, version_of
from citewell.store.approvals import Approval, Approvals, origin_of, quotes_behind, reused_in
from citewell.store.job_rows import FORM_ALONE, StoredRow
from citewell.store.jobs import Job


@dataclass(frozen=True)
class Standings:
    """As the store had it when this was made. `questions` are those of the rows, worded to stand alone."""

    job: Job
    review: Review
    stored: Sequence[StoredRow]
    questions: Sequence[str]
    closest: Callable[[HistoryEntry], list[Claim]]
    library: Library

    def rows(self, positions: Sequence[int] | None = None) -> list[ReviewRow]:
        self._check_positions(positions or ())
        offers = {at: self._offer(at) for at in (range(len(self.stored)) if positions is None else positions)}
        flags = self._flags(offers)
        return [
            described(self.review, at, self._standing(at, offer, flags[at]), self._closest(at))
            for at, offer in offers.items()
        ]

    def _flags(self, offers: Mapping[int, Offer]) -> dict[int, str | None]:
        """What has been decided, or has changed in the documents, since each row got its answer."""
        resting = {at: [*resting_on(offer, self._decisions).values()] for at, offer in offers.items()}
        doubts = self.library.doubts_on([each for own in resting.values() for each in own])

        def flag(at: int, offer: Offer) -> str | None:
            if later := later_decision(offer, self._decisions):
                return later
            if not resting[at]:
                source = self._changed_source(offer)
                return source and f"its quote in {source} has changed or gone"
            doubt = doubts.get(resting[at][0])
            if not doubt or doubt.news == "differs":
                return None
            return doubt.cause + (f'. It says: "{doubt.change.new}"' if doubt.change and doubt.change.new else "")

        return {at: flag(at, offer) for at, offer in offers.items()}

    def _standing(self, at: int, offer: Offer, flag: str | None) -> Standing:
        is_seen = self.stored[at].accepted == version_of(self.review.cells(at))
        keys = [offer.key, *([origin_of(offer.reused)] if offer.reused else [])] if flag else []
        standing = (each for key in keys if (each := self._decisions.get(key)) and each.is_in_force)
        newer = next((each for each in standing if each not in resting_on(offer, self._decisions).values()), None)
        own = self._decisions.get(offer.key)
        # What was approved for another form is still to be reviewed in this one.
        is_approved = self._is_approved(offer) and not flag and (is_seen or self._was_approved_here(own))
        is_accepted = is_seen and not flag and bool(self._why_not_for_reuse(at, offer))
        stored = self.stored[at]
        by, since = (
            (stored.accepted_by, stored.accepted_at) if is_seen or not own else (own.approved_by, own.approved_at)
        )
        return Standing(
            version=self._version(at),
            is_approved=is_approved,
            is_accepted=is_accepted,
            approved_by=by if is_approved or is_accepted else None,
            approved_at=since if is_approved or is_accepted else None,
            edited_by=stored.edited_by,
            edited_at=stored.edited_at,
            assignee=stored.assignee,
            flag=flag,
            newer=newer.answer if newer else None,
            withdrew=[*map(id_of, self._withdrawn_by(at))],
        )

    def _version(self, at: int) -> str:
        approver = self._approver_of(at)
        return version_of(self.review.cells(at)) + (f".{digest(approver)[:8]}" if approver else "")

    def _approver_of(self, at: int) -> str | None:
        stored = self.stored[at]
        return stored.accepted_by if stored.accepted == version_of(self.review.cells(at)) else None

    def _is_approved(self, offer: Offer) -> bool:
        own = resting_on(offer, self._decisions).get(offer.key)
        return bool(own and own.is_in_force)

    def _was_approved_here(self, approval: Approval | None) -> bool:
        return bool(approval and approval.path == self._path and approval.approved_at > self.job.created_at)

    def _why_not_for_reuse(self, at: int, offer: Offer) -> str | None:
        return "it is worded for this form alone" if self._is_for_this_form(at) else why_not_for_reuse(offer)

    def _is_for_this_form(self, at: int) -> bool:
        return FORM_ALONE in (self.stored[at].edit or {})

    def _changed_source(self, offer: Offer) -> str | None:
        is_current = all(self._versions.get(each.source) == each.version for each in quotes_behind(offer.behind))
        return None if is_current else self.approver.changed_source(offer)

    def _withdrawn_by(self, at: int) -> list[Approval]:
        return [each for each in self._withdrawn if each.withdrawn_by == self._mark(at, "edit")]

    def _offer(self, at: int, review: Review | None = None) -> Offer:
        review = review or self.review
        row, question, run = review.said(at), self.questions[at], self._run(at)
        if at not in review.edits or review.cells(at) == replace(review, edits={}).cells(at):
            if run and review.found(at).status == "answered":
                return Offer(row, question, run, reused_in(run), run.asked_at)
        elif entry := review.entries.get(at):
            behind = entry if entry.status == "answered" and entry.claims else None
            return Offer(row, question, behind, None, entry.asked_at, entry.asked_at)
        # The file came with this answer, which an earlier run may have written.
        written = self._provenance.written(row) if row.answer else None
        behind = written or (self._provenance.behind(row) if row.answer else None)
        given_at = written.asked_at if written else self.job.created_at
        return Offer(row, question, behind, reused_in(written), given_at, None if written else given_at)

    def _run(self, at: int) -> HistoryEntry | None:
        answer = self.review.outcomes[at].answer if at in self.review.outcomes else None
        return answer if isinstance(answer, HistoryEntry) else None

    def _closest(self, at: int) -> list[Claim]:
        return self.closest(run) if (run := self._run(at)) else []

    def _mark(self, at: int, act: str) -> str:
        return f"{act} of {self.job.id}:{at}"

    def _check_positions(self, positions: Collection[int]) -> None:
        if any(not 0 <= at < len(self.stored) for at in positions):
            raise NotFoundError(f"There is no such row. Give a position from 0 to {len(self.stored) - 1}.")

    @property
    def approver(self) -> Approver:
        return self.library.approver

    @property
    def _path(self) -> str:
        return f"uploads/{self.review.form.path.name}"

    @cached_property
    def _versions(self) -> dict[str, str]:
        return {each.source: each.version for each in self.approver.approved.shelf.describe()}

    @property
    def _approvals(self) -> Approvals:
        return self.approver.approved.approvals

    @cached_property
    def _decisions(self) -> Decisions:
        return self._approvals.decisions()

    @cached_property
    def _withdrawn(self) -> list[Approval]:
        return [each for each in self._decisions.values() if each.withdrawn_by]

    @cached_property
    def _provenance(self) -> Provenance:
        rows = [row for at, row in enumerate(self.review.form.rows) if row.answer or at in self.review.edits]
        return Provenance(self.approver.history, rows)
