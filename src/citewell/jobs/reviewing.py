"""The review of one uploaded questionnaire: its rows, and what a person does to them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from citewell.domain import ApprovalReport, Citation, Claim, HistoryEntry, Skipped
from citewell.errors import ChangedMeanwhileError, NotFoundError, UsageError
from citewell.people import acting
from citewell.questionnaires.approve import Approver
from citewell.questionnaires.decisions import (
    Decisions,
    Offer,
    later_decision,
    resting_on,
    why_not_for_reuse,
    why_unfinished,
)
from citewell.questionnaires.edits import Edit, entry_for, fitted
from citewell.questionnaires.library import Library, id_of
from citewell.questionnaires.provenance import Provenance
from citewell.questionnaires.review import Review
from citewell.questionnaires.review_rows import ReviewRow, Standing, described, evidence_of, version_of
from citewell.store.approvals import Approval, Approvals, origin_of, quotes_behind, reused_in
from citewell.store.job_rows import FORM_ALONE, JobRows, StoredRow, edited_meanwhile
from citewell.store.jobs import Job


@dataclass(frozen=True)
class Reviewing:
    """As the store had it when this was made. `questions` are those of the rows, worded to stand alone."""

    job: Job
    review: Review
    stored: Sequence[StoredRow]
    questions: Sequence[str]
    closest: Callable[[HistoryEntry], list[Claim]]
    job_rows: JobRows
    library: Library

    def rows(self, positions: Sequence[int] | None = None) -> list[ReviewRow]:
        self._check_positions(positions or ())
        offers = {at: self._offer(at) for at in (range(len(self.stored)) if positions is None else positions)}
        flags = self._flags(offers)
        return [
            described(self.review, at, self._standing(at, offer, flags[at]), self._closest(at))
            for at, offer in offers.items()
        ]

    def edit(self, at: int, edit: Edit | None, seen: str | None) -> None:
        """None gives the row its own answer back. An approved answer that the row gave does not outlive a change."""
        self._check_positions([at])
        review, others = self.review, {key: each for key, each in self.review.edits.items() if key != at}
        if edit is None:
            self._check_seen(at, seen)
            after, entry = replace(review, edits=others), None
        else:
            new = fitted(review.form.rows[at], edit, has_cells=review.has_cells)
            if review.edits.get(at) != new:
                self._check_seen(at, seen)
            after, found, quotes = replace(review, edits=others | {at: new}), review.found(at), self._quotes(at, edit)
            entry = entry_for(after.said(at), quotes, found.text if quotes == found.citations else "")
        cells = after.edits[at].model_dump(include={"answer", "notes"}) if edit else None
        if cells and self._is_for_this_form(at):
            cells[FORM_ALONE] = "yes"
        self.job_rows.edit(self.stored[at], cells, entry, self._label(at))
        was, now = (resting_on(self._offer(at, each), self._decisions) for each in (review, after))
        for key in was.keys() - now.keys():
            self._approvals.withdraw(was[key].question, by=self._mark(at, "edit"))
        for approval in (each for each in now.values() if each.withdrawn_by == self._mark(at, "edit")):
            self._approvals.restore(approval.question)

    def keep_to_this_form(self, at: int) -> None:
        """The edit is for one customer. What it withdrew stands again, and it is itself never reused."""
        self._check_positions([at])
        if not self.stored[at].edit:
            raise UsageError("This row has no edit. Change its answer first.")
        self.job_rows.keep_to_its_form(self.stored[at])
        for approval in self._withdrawn_by(at):
            self._approvals.restore(approval.question)

    def withdraw(self, at: int, *, only_here: bool = False) -> None:
        """With `only_here`, an answer that was approved elsewhere stays so, and the row is merely open again."""
        self._check_positions([at])
        self.job_rows.accept({at: None})
        resting = resting_on(offer := self._offer(at), self._decisions)
        # Where the row has an approval of its own, that which it reused stays.
        for approval in [resting[offer.key]] if offer.key in resting else resting.values():
            is_own = self._was_approved_here(approval)
            if only_here and is_own and not approval.replaced:  # it is as if it had never been approved
                self._approvals.delete(approval.question)
            elif is_own or not only_here:
                self._approvals.withdraw(approval.question, by=self._mark(at, "withdrawal"))

    def approve(self, chosen: Collection[int] | None, seen: Mapping[int, str], *, overrule: bool) -> ApprovalReport:
        """With none `chosen`, every row that has an answer. One whose version is not the one `seen` is left out."""
        self._check_positions(chosen or ())
        offers = {at: self._offer(at) for at in (range(len(self.stored)) if chosen is None else sorted(chosen))}
        if not any(offer.row.answer for offer in offers.values()):
            raise UsageError("There is no answer to approve. Write one first.")
        self.approver.catch_up()
        taken, skipped, accepted, already, flags = [], [], {}, 0, self._flags(offers)
        for at, offer in offers.items():
            version = version_of(self.review.cells(at))
            reason = why_unfinished(offer) if seen.get(at, version) == version else "it has changed since you saw it"
            if not (reason or overrule or (chosen is not None and self._withdrew_it(at, offer))):
                reason = flags[at]
            if not reason:
                accepted[at], reason = version, self._why_not_for_reuse(at, offer)
            if reason:
                skipped.append(Skipped(offer.row.label, reason))
            elif self._is_approved(offer) and not overrule:  # approving it again would make an old decision look new
                already += 1
            else:
                taken.append(offer._replace(behind=None) if self._changed_source(offer) else offer)
        report = self.approver.take(taken, self.review.form.path.name, self._path)
        self.job_rows.accept(accepted)
        return report.model_copy(update={"approved": report.approved + already, "skipped": skipped + report.skipped})

    def assign(self, chosen: Collection[int], assignee: str | None) -> None:
        self._check_positions(chosen)
        self.job_rows.assign({at: self._label(at) for at in chosen}, assignee)

    def _check_seen(self, at: int, seen: str | None) -> None:
        """Only a person's own edit may be replaced with no word of what they saw."""
        editor = self.stored[at].edited_by
        if at in self.review.edits and seen != version_of(self.review.cells(at)):
            if seen:
                raise edited_meanwhile(editor)
            if editor != acting().name:
                raise ChangedMeanwhileError(f"{editor} has edited this row. Read it, and send its `version` as `seen`.")

    def _label(self, at: int) -> str:
        row = self.review.form.rows[at]
        return ", ".join(filter(None, [self.job.name, row.sheet, f"row {row.number}", row.document]))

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

    def _withdrew_it(self, at: int, offer: Offer) -> bool:
        own = self._decisions.get(offer.key)
        return bool(own and own.withdrawn_by == self._mark(at, "withdrawal") and not self._changed_source(offer))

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

    def _quotes(self, at: int, edit: Edit) -> list[Citation]:
        """Only what the row was offered, so that a quote is always a slice of stored text."""
        held = evidence_of(self.review, at)
        if edit.evidence is None:
            return held
        offered = [*held, *self.review.found(at).citations, *(x for each in self._closest(at) for x in each.citations)]
        by_place = {(each.version, each.start, each.end): each for each in offered}
        places = dict.fromkeys((each.version, each.start, each.end) for each in edit.evidence)
        return [by_place[place] for place in places if place in by_place]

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
