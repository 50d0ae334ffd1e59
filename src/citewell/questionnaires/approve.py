"""Takes reviewed answers into the collection."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from citewell.answerers.approved import ApprovedAnswers, known_now
from citewell.domain import ApprovalReport, Skipped
from citewell.errors import DocumentError
from citewell.evidence.wording_now import change_to
from citewell.language.words import words
from citewell.questionnaires.context import standing_alone
from citewell.questionnaires.decisions import (
    BLANK,
    Offer,
    later_decision,
    resting_on,
    why_not_for_reuse,
    why_unfinished,
)
from citewell.questionnaires.provenance import Provenance
from citewell.sheets.form import Form, Row
from citewell.sheets.placing import whole_answer
from citewell.store.approvals import SOURCE_MARK, Approval, key_of, origin_of, quotes_behind, reused_in
from citewell.store.history import History
from citewell.unicode import well_formed

_SHORT_ANSWER = 4


@dataclass(frozen=True)
class Approver:
    approved: ApprovedAnswers
    history: History
    catch_up: Callable[[], None]

    def approve_file(self, form: Form, *, overrule: bool) -> ApprovalReport:
        self.catch_up()
        path, decisions = well_formed(str(form.path.resolve())), self.approved.approvals.decisions()
        provenance, saved_at = (
            Provenance(self.history, form.rows),
            datetime.fromtimestamp(form.path.stat().st_mtime, UTC),
        )
        offers, skipped, warnings = list[Offer](), list[Skipped](), [*form.warnings]
        for row, question in zip(form.rows, standing_alone(form), strict=True):
            offer = _offer_in_a_file(row, question, provenance, decisions.get(key_of(question)), path, saved_at)
            reason = why_unfinished(offer) or why_not_for_reuse(offer)
            if not (reason or overrule) and (later := later_decision(offer, decisions)):
                reason = f"{later}. To approve it all the same, add --overrule"
            if not reason and offer.behind and (source := self.changed_source(offer)):
                # After a later run, a short answer that equals the old one may be the reviewer's own.
                if not overrule and (
                    provenance.is_latest(offer.behind) or _holds(row, offer.behind.text, _SHORT_ANSWER)
                ):
                    reason = f"its quote in {source} has changed or gone. Run faq again"
                else:
                    offer = offer._replace(behind=None)
                    warnings.append(f"{row.label} is taken as your own answer, since {source} no longer has its quote.")
            skipped += [Skipped(row.label, reason)] if reason else []
            offers += [] if reason else [offer]
        report = self.take(offers, form.path.name, path)
        skipped += report.skipped
        if not report.approved:
            first = next((f"{each.source}: {each.reason}" for each in skipped if each.reason != BLANK), None)
            cause = first or "Fill in some, or name their column with --answer-column"
            raise DocumentError(f"{form.path} has no answer to approve. {cause}.")
        warnings += [*report.warnings, *self._withdraw_corrected(offers, provenance)]
        return report.model_copy(update={"skipped": skipped, "warnings": warnings})

    def changed_source(self, offer: Offer) -> str | None:
        """A document that no longer has a quote behind the answer."""
        quotes = quotes_behind(offer.behind) if self._link(offer) else []
        return next((each.source for each in quotes if change_to(self.approved.shelf, each)), None)

    def take(self, offers: Sequence[Offer], name: str, path: str) -> ApprovalReport:
        """Approves them all, but for a question that they answer in two ways."""
        source, now, decisions = well_formed(name) + SOURCE_MARK, datetime.now(UTC), self.approved.approvals.decisions()
        by_question, taken, skipped, warnings = defaultdict(list), [], [], []
        for offer in offers:
            by_question[offer.key].append(offer)
        for key, same in by_question.items():
            offer, row = same[0], same[0].row
            if len({key_of(each.answer) for each in same}) > 1:
                labels = ", ".join(each.row.label for each in same)
                skipped.append(Skipped(labels, "the same question has different answers. Keep one"))
                continue
            if (earlier := decisions.get(key)) and earlier.is_in_force and key not in resting_on(offer, decisions):
                warnings.append(f"{row.label} replaces the answer from {earlier.source}.")
            place = source, path, row.sheet, row.number
            taken.append(Approval(offer.question, offer.answer, *place, self._link(offer), now))
        self.put(taken)
        return ApprovalReport(source=source, approved=len(taken), skipped=skipped, warnings=warnings)

    def put(self, approvals: Sequence[Approval]) -> None:
        if approvals:
            vectors = self.approved.models.embedder.embed([each.question for each in approvals])
            self.approved.approvals.put(known_now(approvals, self.approved.index), vectors)

    def _link(self, offer: Offer) -> str | None:
        behind = offer.behind
        return behind.id if behind and behind.collection == self.approved.approvals.collection else None

    def _withdraw_corrected(self, offers: Sequence[Offer], provenance: Provenance) -> list[str]:
        """A reused answer that the reviewer has replaced would go on being given to the question that it came from."""
        approvals, warnings = self.approved.approvals, []
        decisions = approvals.decisions()
        for offer in (each for each in offers if not each.reused and each.key in resting_on(each, decisions)):
            given = reused_in(provenance.latest(offer.row))
            origin = decisions.get(origin_of(given)) if given and not _holds(offer.row, given.quote) else None
            if given and origin and origin.is_in_force and origin.answer == given.quote:
                approvals.withdraw(origin.question)
                warnings.append(f'{offer.row.label} corrects the answer to "{origin.question}", which is withdrawn.')
        return warnings


def _offer_in_a_file(
    row: Row, question: str, provenance: Provenance, decision: Approval | None, path: str, saved_at: datetime
) -> Offer:
    behind, written = provenance.behind(row), provenance.written(row)
    written = written if written and written.kind == "row" else None  # what was only asked is in no file
    reused = reused_in(behind) if behind and behind.kind == "row" and (written or _holds(row, behind.text)) else None
    if decision and decision.is_in_force and decision.path == path:  # the file that was approved has changed since
        return Offer(row, question, behind, typed_at=datetime.now(UTC))
    # Saving an old file again does not make its answers new.
    is_new = not (written or (decision and decision.came_from(path)))
    return Offer(row, question, behind, reused, written.asked_at if written else None, saved_at if is_new else None)


def _holds(row: Row, text: str, fewest_words: int = 0) -> bool:
    return len(words(text)) > fewest_words and f" {key_of(text)} " in f" {key_of(whole_answer(row))} "
