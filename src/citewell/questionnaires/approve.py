"""Takes the answers of a reviewed file into the collection."""

import re
from collections import defaultdict
from datetime import UTC, datetime

from citewell.answerers.approved import known_now
from citewell.domain import ApprovalReport, Skipped
from citewell.errors import DocumentError
from citewell.evidence.applies import has_placeholder
from citewell.evidence.wording_now import change_to
from citewell.language.question import MAX_QUESTION_LENGTH
from citewell.language.replies import is_not_applicable
from citewell.language.rows import leans_on_row_before, with_row_before
from citewell.language.words import words
from citewell.models.runtime import Embed
from citewell.questionnaires.context import contexts_of
from citewell.questionnaires.provenance import Provenance
from citewell.sheets.form import Form, Row
from citewell.sheets.placing import whole_answer
from citewell.store.approvals import SOURCE_MARK, Approval, Approvals, key_of, quotes_behind
from citewell.store.history import History
from citewell.store.index import Index
from citewell.store.shelf import Shelf
from citewell.unicode import well_formed

BLANK = "no answer"

_SHORT_ANSWER = 4
_UNDECIDED = re.compile(
    r"\W*(?:(?:unknown|unsure|pending|to do)\s*(?:$|[-–—.,:;(])|not sure|(?:I )?don.t know|ask legal|check with)"
    r"|[^.]*\?$",
    re.IGNORECASE,
)


def approve(
    form: Form, path: str, approvals: Approvals, history: History, index: Index, shelf: Shelf, embed: Embed
) -> ApprovalReport:
    source, now = well_formed(form.path.name) + SOURCE_MARK, datetime.now(UTC)
    provenance, path = Provenance(history, form.rows), well_formed(path)
    by_question: dict[str, list[tuple[Row, Approval]]] = defaultdict(list)
    skipped, warnings = [], [*form.warnings]
    for row, question in zip(form.rows, standing_alone(form), strict=True):
        if reason := _why_not(row, question):
            skipped.append(Skipped(row.label, reason))
            continue
        behind = provenance.behind(row)
        link = behind.id if behind and behind.collection == approvals.collection else None
        if behind and link and (changed := [each.source for each in quotes_behind(behind) if change_to(shelf, each)]):
            # After a later run, a short answer that equals the old one may be the reviewer's own.
            if provenance.is_latest(behind) or _holds_its_sentences(row, behind.text):
                skipped.append(Skipped(row.label, f"its quote in {changed[0]} has changed or gone. Run faq again"))
                continue
            link = None
            warnings.append(f"{row.label} is taken as your own answer, since {changed[0]} no longer has its quote.")
        approval = Approval(question, well_formed(whole_answer(row)), source, path, row.sheet, row.number, link, now)
        by_question[key_of(question)].append((row, approval))
    taken = []
    for (row, approval), *repeats in by_question.values():
        if any(key_of(other.answer) != key_of(approval.answer) for _, other in repeats):
            labels = ", ".join([row.label, *(other.label for other, _ in repeats)])
            skipped.append(Skipped(labels, "the same question has different answers. Keep one"))
            continue
        if (earlier := approvals.to_question(approval.question)) and earlier.answer != approval.answer:
            warnings.append(f"{row.label} replaces the answer from {earlier.source}.")
        taken.append(approval)
    if not taken:
        first = next((each for each in skipped if each.reason != BLANK), None)
        cause = (
            f"{first.source}: {first.reason}" if first else "Fill in some, or name their column with --answer-column"
        )
        raise DocumentError(f"{form.path} has no answer to approve. {cause}.")
    approvals.put(known_now(taken, index), embed([approval.question for approval in taken]))
    return ApprovalReport(source=source, approved=len(taken), skipped=skipped, warnings=warnings)


def approved_positions(form: Form, approvals: Approvals) -> set[int]:
    """The rows whose answer, as it stands, is the approved one."""
    approved = approvals.answers()
    return {
        at
        for at, (row, question) in enumerate(zip(form.rows, standing_alone(form), strict=True))
        if not row.document and approved.get(key_of(question)) == well_formed(whole_answer(row))
    }


def standing_alone(form: Form) -> list[str]:
    """Each row's question, as it is approved."""
    return [
        well_formed(" ".join(with_row_before(row.question, context.question if context else None).split()))
        for row, context in zip(form.rows, contexts_of(form.rows), strict=True)
    ]


def _holds_its_sentences(row: Row, text: str) -> bool:
    return len(words(text)) > _SHORT_ANSWER and key_of(text) in key_of(whole_answer(row))


def _why_not(row: Row, question: str) -> str | None:
    if not any(map(str.isalnum, row.answer)):
        return BLANK
    if row.document:
        return "it is about one document, and an approved answer is reused for all"
    if is_not_applicable(row.answer):
        return "N/A may not hold for the next customer"
    if has_placeholder(whole_answer(row)) or _UNDECIDED.match(row.answer):
        return "the answer is still open, or holds a placeholder"
    if len(row.question) > MAX_QUESTION_LENGTH:
        return f"the question has more than {MAX_QUESTION_LENGTH:,} characters"
    return (
        "the question does not say what it is about" if not key_of(question) or leans_on_row_before(question) else None
    )
