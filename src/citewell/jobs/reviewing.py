"""What a person does to the rows of an uploaded questionnaire."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from citewell.domain import ApprovalReport, Citation, Skipped
from citewell.errors import ChangedMeanwhileError, UsageError
from citewell.jobs.standings import Standings
from citewell.people import acting
from citewell.questionnaires.decisions import (
    Offer,
    resting_on,
    why_unfinished,
)
from citewell.questionnaires.edits import Edit, entry_for, fitted
from citewell.questionnaires.review_rows import evidence_of, version_of
from citewell.store.job_rows import FORM_ALONE, JobRows, edited_meanwhile


@dataclass(frozen=True)
class Reviewing(Standings):
    job_rows: JobRows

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

    def withdraw(self, at: int, seen: str | None = None, *, only_here: bool = False) -> None:
        """With `only_here`, an answer that was approved elsewhere stays so, and the row is merely open again."""
        self._check_positions([at])
        if seen and not self._has_the_cells(at, seen):
            raise edited_meanwhile(self.stored[at].edited_by)
        self._check_approval_seen(at, seen)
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
            is_seen = self._has_the_cells(at, seen.get(at, version))
            reason = why_unfinished(offer) if is_seen else "it has changed since you saw it"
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
        if at in self.review.edits and seen and not self._has_the_cells(at, seen):
            raise edited_meanwhile(editor)
        if at in self.review.edits and not seen and editor != acting().name:
            raise ChangedMeanwhileError(f"{editor} has edited this row. Read it, and send its `version` as `seen`.")
        self._check_approval_seen(at, seen)

    def _check_approval_seen(self, at: int, seen: str | None) -> None:
        approver = self._approver_of(at)
        if seen and approver not in (None, acting().name) and seen != self._version(at):
            raise ChangedMeanwhileError(f"This row was approved by {approver} in the meantime. Look at it again.")

    def _has_the_cells(self, at: int, seen: str) -> bool:
        return seen.partition(".")[0] == version_of(self.review.cells(at))

    def _label(self, at: int) -> str:
        row = self.review.form.rows[at]
        return ", ".join(filter(None, [self.job.name, row.sheet, f"row {row.number}", row.document]))

    def _withdrew_it(self, at: int, offer: Offer) -> bool:
        own = self._decisions.get(offer.key)
        return bool(own and own.withdrawn_by == self._mark(at, "withdrawal") and not self._changed_source(offer))

    def _quotes(self, at: int, edit: Edit) -> list[Citation]:
        """Only what the row was offered, so that a quote is always a slice of stored text."""
        held = evidence_of(self.review, at)
        if edit.evidence is None:
            return held
        offered = [*held, *self.review.found(at).citations, *(x for each in self._closest(at) for x in each.citations)]
        by_place = {(each.version, each.start, each.end): each for each in offered}
        places = dict.fromkeys((each.version, each.start, each.end) for each in edit.evidence)
        return [by_place[place] for place in places if place in by_place]
